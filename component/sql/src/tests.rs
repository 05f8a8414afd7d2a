//! Name resolution on a catalog in memory. The end-to-end tests compare with the real engines.

use crate::{Dialect, Problem, Server, Severity, SnapshotSchema, check};
use Engine::*;
use ivd_catalog::model::{Column, Constraint, FOREIGN_KEY, KeyColumn, PRIMARY_KEY, TABLE, VIEW};
use ivd_catalog::{Catalog, Snapshot};

/// Each table with its columns. The first is its key, and `a>t.b` refers to `t.b`.
const TABLES: &[(&str, &str)] = &[
    ("client", "id name city"),
    ("sale", "id client_id>client.id total"),
    ("invoice", "id payer_id>client.id"),
    ("item", "id title"),
    ("line", "sale_id>sale.id item_id>item.id amount"),
    ("ns_client", "id name city secret"),
];

#[derive(Clone, Copy)]
pub enum Engine {
    Firebird,
    Firebird1,
    Postgres,
    MySql,
    MariaDb,
    Sqlite,
}

impl Engine {
    pub fn dialect(self) -> Dialect {
        let name =
            ["firebird", "firebird-1", "postgresql", "mysql", "mysql", "sqlite"][self as usize];
        let engine = if matches!(self, MariaDb) { "mariadb" } else { name };
        let settings = vec![("lower_case_table_names", "0")];
        let server =
            Server { dialect: name, engine, version: None, default_schema: None, settings };
        Dialect::of(&server).unwrap()
    }

    /// The shop, with its names as the engine folds them.
    fn shop(self) -> Snapshot {
        let name = |it: &str| {
            if matches!(self, Firebird | Firebird1) { it.to_uppercase() } else { it.to_owned() }
        };
        let key = |kind: &str, column: &str, target: Option<(&str, &str)>| Constraint {
            kind: kind.to_owned(),
            columns: vec![KeyColumn::new(name(column), target.map(|it| name(it.1)))],
            referenced_table: target.map(|it| name(it.0)),
            ..Constraint::default()
        };
        let mut catalog = Catalog::default();
        for (table, columns) in TABLES {
            let kind = if *table == "client" { VIEW } else { TABLE };
            let mut table = catalog.new_table(None, &name(table), kind);
            for text in columns.split(' ') {
                let (column, target) = text.split_once('>').unwrap_or((text, ""));
                let data_type = Some("INTEGER".to_owned());
                table.columns.push(Column { name: name(column), data_type, ..Column::default() });
                table
                    .constraints
                    .extend(target.split_once('.').map(|it| key(FOREIGN_KEY, column, Some(it))));
            }
            table.constraints.push(key(PRIMARY_KEY, &table.columns[0].name, None));
            catalog.tables.push(table);
        }
        Snapshot::build(catalog).unwrap()
    }
}

fn problems(engine: Engine, sql: &str) -> Vec<Problem> {
    static SHOPS: std::sync::LazyLock<[Snapshot; 2]> =
        std::sync::LazyLock::new(|| [Firebird, Sqlite].map(Engine::shop));
    let shop = &SHOPS[usize::from(!matches!(engine, Firebird | Firebird1))];
    check(sql, Some(&engine.dialect()), &SnapshotSchema::new(shop, "ns_")).problems.sorted()
}

#[track_caller]
fn assert_clean(engine: Engine, sql: &str) {
    let found = problems(engine, sql);
    assert!(found.is_empty(), "{sql}: {found:?}");
}

#[track_caller]
fn assert_one(engine: Engine, sql: &str, severity: Severity, part: &str) {
    let found = problems(engine, sql);
    let is_it = |it: &Problem| it.severity == severity && it.message.contains(part);
    assert!(matches!(found.as_slice(), [only] if is_it(only)), "{sql}: {found:?}");
}

#[test]
fn a_mistake_is_told_once_with_the_name_that_was_meant() {
    for (sql, told) in [
        ("SELECT a, b FROM cleint c WHERE c.x = 1", "Did you mean client?"),
        ("SELECT nmae FROM client ORDER BY nmae", "no column nmae in client. Did you mean name?"),
        ("SELECT s.name FROM sale s CROSS JOIN client c", "Did you mean c.name?"),
        ("SELECT id FROM sale s CROSS JOIN client c", "Did you mean s.id or c.id?"),
        ("SELECT client.id FROM client c", "goes by that alone. Did you mean c?"),
        ("WITH recent AS (SELECT 1) SELECT * FROM recnet", "Did you mean recent?"),
        ("SELECT total * 2 AS twice FROM sale WHERE twice > 1", "repeat the expression"),
        ("EXPLAIN (ANALYZE, FORMAT JSON) SELECT nope FROM client", "no column nope"),
        ("SELECT 1 FROM client WHERE city = \"Bursa\"", "single quotes"),
    ] {
        assert_one(Postgres, sql, Severity::Error, told);
    }
}

#[test]
fn a_problem_has_its_place_in_the_text_also_after_firebirds_own_syntax() {
    let found = problems(Firebird, "SELECT FIRST 5 SKIP 2 id,\n  'ğ', nmae FROM client");
    assert_eq!((found[0].line, found[0].position), (2, 8));
    assert_eq!(found[0].suggestions, ["NAME"]);
}

#[test]
fn each_engine_matches_names_by_its_own_rules() {
    assert_one(Firebird, "SELECT \"name\" FROM client", Severity::Error, "NAME");
    assert_one(Postgres, "SELECT 1 FROM \"Client\"", Severity::Error, "letter case");
    assert_one(MySql, "SELECT NAME FROM Client", Severity::Error, "letter case");
    assert_clean(Sqlite, "SELECT \"NAME\", rowid FROM [Client]");
    assert_one(Sqlite, "SELECT \"Bursa\" FROM client", Severity::Warning, "takes it for a text");
    assert_clean(Firebird1, "SELECT \"Bursa\" FROM client");
}

#[test]
fn a_storage_table_gets_a_warning_and_its_own_columns_are_never_suggested() {
    assert_one(Sqlite, "SELECT name FROM ns_client", Severity::Warning, "Did you mean client?");
    let found = problems(Sqlite, "SELECT secrte FROM ns_client");
    assert!(found[0].severity == Severity::Error && found[0].suggestions.is_empty());
}

#[test]
fn a_join_against_the_keys_gets_a_warning() {
    for (sql, told) in [
        ("sale s JOIN client c ON s.id = c.id", "Did you mean s.client_id = c.id?"),
        ("sale JOIN client USING (id)", "Did you mean sale.client_id = client.id?"),
        ("sale s, item i WHERE i.id = s.client_id", "sale.client_id refers to client"),
        ("line l JOIN invoice i ON l.item_id = i.payer_id", "ivd__join_path"),
    ] {
        assert_one(Postgres, &format!("SELECT 1 FROM {sql}"), Severity::Warning, told);
    }
}

#[test]
fn a_join_that_the_keys_allow_or_say_nothing_of_passes() {
    for sql in [
        "sale s JOIN client c ON c.id = s.client_id AND s.id = c.id",
        "sale s JOIN invoice i ON s.client_id = i.payer_id",
        "sale a JOIN sale b ON a.client_id = b.client_id",
        "client c JOIN item i ON c.name = i.title",
        "client c JOIN (SELECT id FROM sale) s ON s.id = c.id",
    ] {
        assert_clean(Postgres, &format!("SELECT 1 FROM {sql}"));
    }
}

#[test]
fn what_cannot_be_judged_is_unchecked() {
    for (engine, sql) in [
        (Postgres, "SELECT relname, c.oid FROM pg_catalog.pg_class c"),
        (Postgres, "SELECT key, value FROM json_each('{}')"),
        (Postgres, "CREATE TEMP TABLE t (a int); SELECT a FROM t"),
        (Postgres, "SELECT id INTO t FROM client; SELECT id FROM t"),
        (Firebird, "SELECT rdb$relation_name FROM rdb$relations"),
        (Firebird, "EXECUTE BLOCK AS BEGIN DELETE FROM client; END"),
        (MySql, "SELECT a FROM other.t"),
        (Postgres, "SELECT name AS U&\"n\" FROM client"),
    ] {
        assert_one(engine, sql, Severity::Unchecked, "");
    }
}

#[test]
fn a_sure_mistake_of_syntax_is_an_error() {
    for (engine, sql, told) in [
        (Sqlite, "SELECT name, FROM client", "missing after"),
        (Sqlite, "SELECT name FROM client WHERE", "missing after"),
        (Sqlite, "SELECT count(name FROM client", "never closed"),
        (Sqlite, "SELECT 'it's' FROM client", "never closed"),
        (Sqlite, "SELEC 1", "Write SELECT"),
        (Sqlite, "-- only this", "no statement"),
        (Postgres, "SELECT TOP 5 name FROM client", "LIMIT"),
        (Firebird, "SELECT name FROM client LIMIT 5", "FIRST"),
    ] {
        assert_one(engine, sql, Severity::Error, told);
    }
}

#[test]
fn a_function_exists_from_its_version_on_and_a_newer_server_may_have_more() {
    let told = |version: &str, sql: &str| {
        let (version, settings) = (Some(version), Vec::new());
        let server =
            Server { dialect: "mysql", engine: "mysql", version, default_schema: None, settings };
        let shop = MySql.shop();
        let found =
            check(sql, Dialect::of(&server).as_ref(), &SnapshotSchema::new(&shop, "")).problems;
        found.sorted().pop().map(|it| (it.severity, it.message))
    };
    let sql = "SELECT regexp_like(name, 'a') FROM client";
    assert_eq!(told("8.0.4", sql), None);
    let too_old = "There is no function regexp_like before version 8.0.4.".to_owned();
    assert_eq!(told("5.7.44-log", sql), Some((Severity::Error, too_old)));
    assert_eq!(told("9.6.0", "SELECT novel(1)").unwrap().0, Severity::Error);
    assert_eq!(told("26.7.0", "SELECT novel(1)").unwrap().0, Severity::Unchecked);
}

#[test]
fn a_mistake_in_a_cte_that_nothing_reads_is_a_warning_where_the_engine_skips_it() {
    let unread = "WITH a AS (SELECT nope FROM item), b AS (SELECT * FROM a) SELECT 1";
    assert_one(Sqlite, unread, Severity::Warning, "nothing reads this CTE");
    assert_one(Sqlite, &format!("{unread} FROM b"), Severity::Error, "no column nope");
    assert_one(Postgres, unread, Severity::Error, "no column nope");
}

#[test]
fn sqlites_text_in_double_quotes_is_told_only_where_it_may_be_a_slip() {
    assert_clean(Sqlite, "SELECT 1 FROM client WHERE city IN (\"Bursa\", \"Van\")");
    assert_one(
        Sqlite,
        "SELECT 1 FROM client WHERE city = \"nmae\"",
        Severity::Warning,
        "mean name?",
    );
}

#[test]
fn many_warnings_crowd_out_no_error() {
    let texts: Vec<_> = (0..50).map(|at| format!("\"text {at}\"")).collect();
    let found = problems(Sqlite, &format!("SELECT {}, nothing_here FROM client", texts.join(",")));
    assert_eq!((found.len(), found[0].severity), (21, Severity::Error));
}

#[test]
fn no_mix_of_words_makes_it_panic() {
    let words: Vec<_> =
        "SELECT FIRST SKIP ROWS TO PLAN JOIN MERGE ( ) ( ) , . : ? * 1 'a' id client \
        FROM AS CAST NEXT VALUE FOR UPDATE OR INSERT INTO MATCHING WITH USING ON = UNION ; EXPLAIN"
            .split_whitespace()
            .collect();
    let mut state = 1_u64;
    let mut word = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        words[(state >> 33) as usize % words.len()]
    };
    let starts = ["SELECT", "UPDATE OR", "SELECT id FROM client", ""];
    let mut judged = 0;
    for round in 0..20_000 {
        let tail: Vec<_> = (0..round % 7).map(|_| word()).collect();
        let sql = format!("{} {}", starts[round % 4], tail.join(" "));
        let found = problems([Firebird, Postgres, Firebird, MySql, Sqlite][round % 5], &sql);
        judged += usize::from(found.iter().all(|it| it.severity != Severity::Unchecked));
    }
    assert!(judged > 1_000, "only {judged} were judged");
}
