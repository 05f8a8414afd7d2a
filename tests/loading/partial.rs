//! A reload of what has changed gives what a whole load gives.

use super::*;
use crate::engines::kit::*;
use ivd_testbed::databases::postgres::BRAND;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// `s` comes first in the search path, so that a name there hides one in `public`.
const SCHEMA: &str = "
    CREATE SCHEMA s; CREATE SCHEMA x0; SET search_path = public;
    CREATE TYPE e0 AS ENUM ('l0', 'l1'); CREATE DOMAIN d0 AS e0; CREATE TYPE k0 AS (c0 int);
    CREATE SEQUENCE q0; CREATE DOMAIN d1 AS bigint DEFAULT nextval('q0');
    CREATE FUNCTION f0() RETURNS int IMMUTABLE RETURN 1;
    CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
    CREATE TABLE t0 (c0 int PRIMARY KEY, c1 int DEFAULT nextval('q0'), c2 d0);
    CREATE TABLE t1 (c0 serial PRIMARY KEY, c1 int REFERENCES t0, c2 e0 DEFAULT 'l0');
    CREATE TABLE t2 (c0 int PRIMARY KEY REFERENCES t1, c1 int CHECK (c1 > f0()), c3 d1);
    CREATE TABLE x0.t3 (c0 int PRIMARY KEY, c1 k0, c2 t2[]);
    CREATE TABLE whole (c0 int PRIMARY KEY, c1 int) PARTITION BY LIST (c0);
    CREATE TABLE t4 PARTITION OF whole FOR VALUES IN (0);
    CREATE TABLE watcher (a int REFERENCES t4, b int REFERENCES x0.t3, c regclass DEFAULT 't1');
    CREATE FUNCTION f1() RETURNS t1 LANGUAGE sql AS 'SELECT NULL';
    CREATE VIEW v0 AS SELECT t0.c1, t1.c2 FROM t0 JOIN t1 USING (c0);
    CREATE VIEW v1 AS SELECT c1, (f1()).c2, (NULL::k0).c0 FROM v0;
    CREATE INDEX i0 ON t2 ((c1 + f0())); CREATE TRIGGER g0 BEFORE UPDATE OF c1 ON t1 FOR EACH ROW EXECUTE FUNCTION fire();
    CREATE CONSTRAINT TRIGGER g1 AFTER INSERT ON watcher FROM t2 FOR EACH ROW EXECUTE FUNCTION fire();
    SELECT format('CREATE TABLE idle%s (a int PRIMARY KEY)', n) FROM generate_series(1, 30) n \\gexec
";

/// Each `#` is a digit, and each `%` a schema.
const CHANGES: &[&str] = &[
    "CREATE TABLE %.t# (c0 serial PRIMARY KEY, c1 int REFERENCES %.t#, c2 text)",
    "CREATE TABLE %.t# (c4 int) INHERITS (%.t#)",
    "CREATE TABLE %.t# PARTITION OF whole FOR VALUES IN (#)",
    "CREATE TABLE s.e# ()",
    "CREATE TABLE s.t# (c0 int PRIMARY KEY)",
    "DROP TABLE %.t#",
    "ALTER TABLE whole DETACH PARTITION %.t#",
    "ALTER TABLE whole RENAME c# TO c#",
    "ALTER TABLE %.t# RENAME TO t#",
    "ALTER TABLE %.t# SET SCHEMA %",
    "ALTER TABLE %.t# RENAME c# TO c#",
    "ALTER TABLE %.t# RENAME c0 TO c#",
    "ALTER TABLE %.t# ADD c# int DEFAULT f#()",
    "ALTER TABLE %.t# ADD c# int GENERATED ALWAYS AS (c# + 1) STORED",
    "ALTER TABLE %.t# DROP c#",
    "ALTER TABLE %.t# ALTER c# TYPE bigint",
    "ALTER TABLE %.t# ALTER c# SET DEFAULT #",
    "ALTER TABLE %.t# ALTER c# SET DEFAULT nextval('%.q#')",
    "ALTER TABLE %.t# ALTER c# DROP DEFAULT",
    "ALTER TABLE %.t# ALTER c# SET NOT NULL",
    "ALTER TABLE %.t# ADD CONSTRAINT n# FOREIGN KEY (c#) REFERENCES %.t# NOT VALID",
    "ALTER TABLE %.t# ADD CONSTRAINT n# CHECK (c# > #)",
    "ALTER TABLE %.t# ADD UNIQUE (c#)",
    "ALTER TABLE %.t# VALIDATE CONSTRAINT n#",
    "ALTER TABLE %.t# RENAME CONSTRAINT n# TO n#",
    "ALTER TABLE %.t# DROP CONSTRAINT n#",
    "ALTER TABLE %.t# DISABLE TRIGGER g#",
    "CREATE INDEX i# ON %.t# (c#) WHERE c# > f#()",
    "ALTER INDEX %.i# RENAME TO i#",
    "DROP INDEX %.i#",
    "CREATE TRIGGER g# AFTER UPDATE OF c# ON %.t# FOR EACH ROW EXECUTE FUNCTION fire()",
    "DROP TRIGGER g# ON %.t#",
    "CREATE OR REPLACE VIEW %.v# AS SELECT c# FROM %.t#",
    "CREATE MATERIALIZED VIEW %.v# AS SELECT * FROM %.v#",
    "ALTER TABLE %.v# RENAME TO v#",
    "ALTER TABLE %.v# RENAME c# TO c#",
    "ALTER TYPE %.e# ADD VALUE 'l#'",
    "ALTER TYPE %.e# RENAME VALUE 'l#' TO 'l#'",
    "ALTER TYPE %.e# RENAME TO e#",
    "ALTER TYPE k0 RENAME ATTRIBUTE c# TO c#",
    "ALTER DOMAIN d# SET NOT NULL",
    "CREATE SEQUENCE s.q#",
    "ALTER SEQUENCE %.q# RENAME TO q#",
    "CREATE FUNCTION %.f#() RETURNS int IMMUTABLE RETURN #",
    "ALTER FUNCTION %.f# RENAME TO f#",
    "ALTER SCHEMA x# RENAME TO x#",
    "COMMENT ON TABLE %.t# IS 'about #'",
    "COMMENT ON COLUMN %.t#.c# IS 'about #'",
    "COMMENT ON COLUMN %.t#.c# IS 'tagged @ui.width #'",
    "COMMENT ON COLUMN %.t#.c0 IS NULL",
    "COMMENT ON INDEX %.i# IS 'about #'",
    "COMMENT ON TRIGGER g# ON %.t# IS 'about #'",
    "GRANT SELECT (c#) ON %.t# TO PUBLIC",
    "REVOKE ALL ON %.t# FROM PUBLIC",
];

/// Runs the first filling of `change` that the server takes, and gives that.
fn apply(database: &dyn Database, change: &str, random: &mut TestRng) -> String {
    let mut fill = || {
        let letters = change.chars().map(|letter| match letter {
            '#' => random.random_range(0..6).to_string(),
            '%' => ["public", "public", "s", "x0"][random.random_range(0..4)].to_owned(),
            _ => letter.to_string(),
        });
        format!("$${}$$", letters.collect::<String>())
    };
    let fillings: Vec<_> = (0..300).map(|_| fill()).collect();
    let script = format!(
        "SET search_path = s, public;
         CREATE FUNCTION pg_temp.first(changes text[]) RETURNS text LANGUAGE plpgsql AS $body$
         DECLARE change text;
         BEGIN
             FOREACH change IN ARRAY changes LOOP
                 BEGIN EXECUTE change; RETURN change; EXCEPTION WHEN others THEN END;
             END LOOP;
             RETURN '';
         END $body$;
         SELECT pg_temp.first(ARRAY[{}]);",
        fillings.join(", ")
    );
    database.execute(&script).unwrap().trim().to_owned()
}

fn reload(loader: &mut Loader, last: &mut Snapshot) {
    if let Some(change) = loader.probe().unwrap()
        && let Some(loaded) = loader.load(change, Some(last)).unwrap()
    {
        *last = loaded.snapshot;
    }
}

#[track_caller]
fn assert_same(partial: &Snapshot, whole: &Snapshot, history: &[String]) {
    for (partial, whole) in partial.thaw().tables.iter().zip(&whole.thaw().tables) {
        assert_eq!(partial, whole, "after {history:#?}");
    }
    assert!(partial.bytes() == whole.bytes(), "the snapshots differ after {history:#?}");
}

#[test]
fn a_partial_reload_equals_a_whole_one_after_any_ddl() {
    let seed = std::env::var("IVD_TEST_SEED").map_or(1, |it| it.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let database = BRAND.database().unwrap();
    run(&database, &format!("SET check_function_bodies = off; {SCHEMA}"));
    let new_loader =
        || loader(&format!("{}?search_path=s,public", database.url()), &Options::default());
    let mut follower = new_loader();
    let (mut snapshot, mut history) = (load(&mut follower), Vec::new());

    let mut changes = CHANGES.to_vec();
    changes.sort_by_cached_key(|_| random.random::<u32>());
    for change in changes {
        history.push(apply(&database, change, &mut random));
        reload(&mut follower, &mut snapshot);
        assert_same(&snapshot, &load(&mut new_loader()), &history);
        if random.random_ratio(1, 4) {
            let saved = follower.save().unwrap();
            follower = new_loader();
            assert!(follower.restore(&saved));
        }
    }
    let applied = history.iter().filter(|it| !it.is_empty()).count();
    assert!(applied > CHANGES.len() * 2 / 3, "{history:#?}");
}

#[test]
fn a_reload_reads_only_the_columns_of_the_tables_that_changed() {
    let database = BRAND.database().unwrap();
    let tables = ivd_testbed::generated::statements(40).map(|it| it + ";").collect::<String>();
    run(&database, &format!("CREATE EXTENSION pg_stat_statements; {tables}"));
    let columns_read = || -> usize {
        let sql = "SELECT sum(rows) FROM pg_stat_statements JOIN pg_database d ON d.oid = dbid
                   WHERE datname = current_database() AND query LIKE '%a.att' || 'identity%';";
        database.execute(sql).unwrap().trim().parse().unwrap()
    };
    let mut follower = loader(&database.url(), &Options::default());
    let mut snapshot = load(&mut follower);
    assert_eq!(columns_read(), 1000);
    for (change, columns) in [
        ("CREATE TABLE new (id serial PRIMARY KEY, a int);", 2),
        ("CREATE TYPE mood AS ENUM ('glad'); ALTER TABLE new ADD b mood;", 3),
        ("CREATE FUNCTION f() RETURNS int RETURN 1;", 0),
        ("DROP TABLE new;", 0),
    ] {
        let before = columns_read();
        run(&database, change);
        reload(&mut follower, &mut snapshot);
        assert_eq!(columns_read() - before, columns, "{change}");
    }
    assert_same(&snapshot, &load(&mut loader(&database.url(), &Options::default())), &[]);
}

#[test]
fn what_annotations_wrote_is_not_taken_for_the_databases_own() {
    let (database, file) = (BRAND.database().unwrap(), tempfile::NamedTempFile::new().unwrap());
    run(&database, "CREATE TABLE t (a int, b int); CREATE TABLE u (id int PRIMARY KEY);");
    std::fs::write(&file, "table,column,description,references\nt,a,Ours,\nt,b,,u\n").unwrap();
    let options = Options { annotations: vec![file.path().to_owned()], ..Options::default() };
    let mut follower = loader(&database.url(), &options);
    let mut snapshot = load(&mut follower);
    assert_eq!(snapshot.thaw().tables[0].columns[0].description.as_deref(), Some("Ours"));

    std::fs::write(&file, "table,column,description\nu,id,Theirs\n").unwrap();
    reload(&mut follower, &mut snapshot);
    assert_same(&snapshot, &load(&mut loader(&database.url(), &options)), &[]);
}
