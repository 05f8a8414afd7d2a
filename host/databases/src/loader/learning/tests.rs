use super::*;
use ivd_catalog::model::{Column, Parameter, Routine, TABLE, Trigger, VIEW};
use std::path::Path;

const TABLES: [(&str, &str); 4] = [
    ("client", "id firm name boss"),
    ("sale", "id firm buyer code total"),
    ("line", "firm sale item"),
    ("part", "item code"),
];

fn catalog(engine: &str) -> Catalog {
    let mut catalog =
        Catalog { engine: engine.into(), dialect: engine.into(), ..Catalog::default() };
    let spell = |name: &str| if engine == "firebird" { name.to_uppercase() } else { name.into() };
    for (name, columns) in TABLES {
        let mut table = catalog.new_table(None, &spell(name), TABLE);
        let column = |name| {
            let data_type = if ["name", "code"].contains(&name) { "varchar(9)" } else { "integer" };
            Column { name: spell(name), data_type: Some(data_type.into()), ..Column::default() }
        };
        table.columns = columns.split(' ').map(column).collect();
        catalog.tables.push(table);
    }
    catalog
}

fn with_routine(engine: &str, source: &str) -> Catalog {
    let mut catalog = catalog(engine);
    let parameters = vec![Parameter { name: Some("boss".into()), ..Parameter::default() }];
    let source = Some(source.to_owned());
    catalog.routines.push(Routine { name: "f".into(), source, parameters, ..Routine::default() });
    catalog
}

fn learn(learner: &mut Learner, catalog: &Catalog) -> (Supplement, Vec<String>) {
    let mut supplement = Supplement::default();
    learner.refresh();
    let warnings = learner.apply(catalog, &mut supplement).unwrap();
    (supplement, warnings)
}

fn spell(supplement: &Supplement) -> String {
    let joins =
        supplement.learned_joins.iter().map(|LearnedJoin { table, other, columns, .. }| {
            let pairs = columns.iter().map(|(a, b)| format!("{table}.{a}={other}.{b}"));
            pairs.collect::<Vec<_>>().join("&").to_lowercase()
        });
    joins.collect::<Vec<_>>().join(" ")
}

fn joins(catalog: &Catalog) -> String {
    spell(&learn(&mut Learner::new(&Options::default()), catalog).0)
}

fn learner_of(folder: &Path, files: &[(&str, &[u8])]) -> Learner {
    for (name, content) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), content).unwrap();
    }
    Learner::new(&Options { saved_sql: vec![folder.to_owned()], ..Options::default() })
}

const BUYER: &str = "client.id=sale.buyer";

#[test]
fn a_join_is_found_however_it_is_written() {
    for sql in [
        "SELECT 1 FROM sale s JOIN client c ON c.id = s.buyer AND c.name = 'x'",
        "SELECT 1 FROM client, sale WHERE (total > 1 AND (buyer = client.id))",
        "WITH best (who) AS (SELECT buyer FROM sale GROUP BY buyer) SELECT 1 FROM best LEFT JOIN client ON id = who",
        "SELECT 1 FROM (SELECT id AS k FROM client) c JOIN (SELECT * FROM sale) s ON s.buyer = c.k",
        "SELECT 1 FROM client c WHERE NOT EXISTS (SELECT 1 FROM sale WHERE buyer = c.id)",
        "SELECT (SELECT name FROM client WHERE id = buyer) FROM sale",
        "SELECT 1 FROM client WHERE id IN (SELECT buyer FROM sale)",
        "(SELECT 1 FROM part) UNION SELECT 1 FROM sale JOIN client c ON buyer::bigint = c.id",
        "UPDATE sale SET total = 0 FROM client c WHERE c.id = buyer",
        "DELETE FROM sale USING client c WHERE c.id = buyer",
        "MERGE INTO client c USING sale s ON c.id = s.buyer WHEN MATCHED THEN DELETE",
    ] {
        assert_eq!(joins(&with_routine("postgresql", sql)), BUYER, "{sql}");
    }
}

#[test]
fn the_columns_of_one_join_stay_together() {
    for (sql, expected) in [
        ("line JOIN part USING (item)", "line.item=part.item"),
        ("line NATURAL JOIN part", "line.item=part.item"),
        (
            "sale, client c WHERE buyer = c.id AND total = c.id",
            "client.id=sale.buyer client.id=sale.total",
        ),
        ("client a JOIN client b ON a.id = b.boss", "client.boss=client.id"),
        (
            "sale JOIN client a ON a.id = buyer JOIN client b ON b.name::text = code::text",
            "client.id=sale.buyer client.name=sale.code",
        ),
        (
            "client c JOIN sale s ON s.firm = c.firm AND buyer = c.id JOIN line l ON l.sale = s.id AND l.firm = c.firm",
            "client.firm=sale.firm&client.id=sale.buyer line.sale=sale.id",
        ),
    ] {
        assert_eq!(joins(&with_routine("postgresql", &format!("SELECT 1 FROM {sql}"))), expected);
    }
}

#[test]
fn what_only_looks_like_a_join_is_none() {
    for sql in [
        "sale s, client c WHERE c.id = buyer OR total = 1",
        "sale s JOIN client c ON c.id < buyer AND c.id = buyer + 1",
        "sale s JOIN client c ON c.id::text = code",
        "sale WHERE id = buyer AND code = 'client.id = sale.buyer' -- JOIN client ON client.id = buyer",
        "sale a JOIN sale b ON a.buyer = b.buyer",
        "sale, client WHERE buyer = boss",
        "sale, (SELECT max(id) AS id FROM client) c WHERE buyer = c.id",
        "sale s JOIN nowhere c ON c.id = buyer",
    ] {
        assert_eq!(
            joins(&with_routine("postgresql", &format!("SELECT 1 FROM {sql}"))),
            "",
            "{sql}"
        );
    }
}

#[test]
fn a_statement_is_found_inside_each_engines_procedures() {
    let from = "FROM sale s JOIN client c ON c.id = s.buyer";
    for (engine, body) in [
        (
            "postgresql",
            "CREATE FUNCTION f() AS $$ BEGIN SELECT total INTO STRICT r.a FROM WHERE s.id = v; END $$",
        ),
        (
            "postgresql",
            "AS $f$ BEGIN FOR r IN SELECT CASE WHEN v THEN 1 END FROM LOOP NULL; END LOOP; END $f$",
        ),
        ("postgresql", "AS $$ BEGIN IF v THEN PERFORM 1 FROM; END IF; END $$"),
        (
            "postgresql",
            "AS $$ BEGIN not a query; EXECUTE 'SELECT 1 FROM WHERE name = ''x'''; END $$",
        ),
        (
            "postgresql",
            "CREATE FUNCTION f() RETURNS timestamp with time zone RETURN (SELECT now() FROM)",
        ),
        (
            "mysql",
            "BEGIN DECLARE k CURSOR FOR SELECT `total` FROM; SET v = REPLACE(v, 'a', 'b'); END",
        ),
        ("mysql", "BEGIN WHILE v DO INSERT INTO part SELECT 1, code FROM LIMIT 1; END WHILE; END"),
        (
            "firebird",
            "BEGIN FOR SELECT FIRST :n total FROM WHERE s.id = :v INTO :a, :b DO SUSPEND; END",
        ),
        ("firebird", "BEGIN IF (EXISTS (SELECT 1 FROM)) THEN EXIT; END"),
    ] {
        assert_eq!(joins(&with_routine(engine, &body.replace("FROM", from))), BUYER, "{body}");
    }
}

#[test]
fn a_triggers_row_is_one_side_of_a_join() {
    let update = "UPDATE client SET name = NEW.code WHERE id = NEW.buyer AND firm = OLD.firm;";
    let mut in_function = with_routine("postgresql", &format!("AS $$ BEGIN {update} END $$"));
    let mut in_body = catalog("sqlite");
    for (catalog, action) in [
        (&mut in_function, "EXECUTE FUNCTION f()"),
        (&mut in_body, &*format!("BEGIN {update} END")),
    ] {
        let source = Some(format!("CREATE TRIGGER t AFTER UPDATE ON sale FOR EACH ROW {action}"));
        catalog.triggers.push(Trigger { table: Some("sale".into()), source, ..Trigger::default() });
        assert_eq!(joins(catalog), "client.firm=sale.firm&client.id=sale.buyer");
    }
}

#[test]
fn a_view_counts_once_and_each_saved_query_by_itself() {
    let query = "SELECT 1 FROM sale JOIN client c ON c.id = buyer";
    let mut catalog = catalog("sqlite");
    let mut view = catalog.new_table(None, "both", VIEW);
    view.source = Some(format!("{query} UNION {query}"));
    catalog.tables.push(view);
    let (folder, file) =
        (tempfile::tempdir().unwrap(), format!("{query}\n{query}; SELECT 1 FROM part"));
    let (learned, _) =
        learn(&mut learner_of(folder.path(), &[("a.sql", file.as_bytes())]), &catalog);
    assert_eq!(learned.learned_joins[0].uses, 3);
    let uses: Vec<_> = learned.table_uses.iter().map(|it| (&*it.table, it.uses)).collect();
    assert_eq!(uses, [("client", 3), ("part", 1), ("sale", 3)]);
}

#[test]
fn a_views_own_storage_is_no_use_of_it_but_may_be_joined() {
    for (from, expected, tables) in [
        ("ns_deal WHERE id = 1", "", 0),
        ("ns_deal d JOIN client c ON c.id = buyer", "client.id=ns_deal.buyer", 1),
        ("ns_deal d, client c WHERE c.id = buyer", "client.id=ns_deal.buyer", 1),
        ("ns_deal WHERE buyer IN (SELECT id FROM client)", "client.id=ns_deal.buyer", 1),
    ] {
        let mut catalog = catalog("sqlite");
        let (mut storage, mut view) =
            (catalog.new_table(None, "ns_deal", TABLE), catalog.new_table(None, "deal", VIEW));
        storage.columns.clone_from(&catalog.tables[1].columns);
        view.source = Some(format!("SELECT total FROM {from}"));
        catalog.tables.extend([storage, view]);
        let (learned, _) = learn(&mut Learner::new(&Options::default()), &catalog);
        assert_eq!((spell(&learned).as_str(), learned.table_uses.len()), (expected, tables));
    }
}

#[test]
fn a_saved_query_is_an_example_where_a_comment_leads_it() {
    let file = "-- Copyright\r\n\r\n-- ======\r\n-- Who bought\r\n--   the most?\r\n-- select * from client where name = 'old'\r\n\r\n\
                SELECT buyer FROM sale WHERE id IN :ids AND code = {{ code }} LIMIT %(n)s; -- of the last\r\n\
                SELECT 1 FROM line;\r\n/**\r\n * Çeşitler\r\n\r\n * kaç? */ select count(*) from part\r\n\
                -- Outdated\r\nSELECT gone FROM part;\r\n-- No query\r\nDELETE FROM part";
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(file.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let pasted = file.replace('\n', "").replace(' ', "\u{a0}");
    for content in [file.as_bytes(), &utf16, pasted.as_bytes()] {
        let folder = tempfile::tempdir().unwrap();
        let mut learner = learner_of(folder.path(), &[("sales/Top.SQL", content)]);
        let (learned, warnings) = learn(&mut learner, &catalog("postgresql"));
        let [top, parts] = learned.saved_queries.as_slice() else {
            unreachable!("{learned:?} {warnings:?}")
        };
        assert_eq!((&*top.name, &*top.question), ("sales/Top.SQL", "Who bought the most?"));
        assert_eq!(top.tables, ["sale"]);
        assert_eq!(
            (&*parts.question, parts.sql.as_deref()),
            ("Çeşitler kaç?", Some("select count(*) from part"))
        );
        assert!(
            warnings.len() == 1 && warnings[0].contains("line 15 is no example"),
            "{warnings:?}"
        );
    }
}

#[test]
fn what_is_broken_huge_or_deep_is_named_and_spoils_nothing() {
    let chain = format!("SELECT 1 FROM sale WHERE {} 1", "id = 1 AND ".repeat(4_000));
    let files = [
        ("brackets.sql", format!("SELECT {}", "(".repeat(100_000)), "line 1 is skipped"),
        ("chain.sql", chain, "line 1 is skipped"),
        ("dump.sql", "INSERT INTO part VALUES (1, 'a');".repeat(2_000), "holds no query"),
        ("long.sql", "SELECT 1;\n".repeat(1_001), "from line 1001"),
        ("huge.sql", " ".repeat(2 << 20), "over the limit"),
        (
            "mixed.sql",
            "SELECT FROM WHERE;\nSELECT 1 FROM sale, client c WHERE c.id = buyer".into(),
            "line 1 is skipped",
        ),
        ("nothing.sql", "SELEC 1".into(), "holds no query"),
        ("nul.sql", "\0\0".into(), "binary"),
        (
            "quote.sql",
            "SELECT 1 FROM line JOIN part USING (item)\nWHERE code = 'a".into(),
            "from line 2",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut contents: Vec<_> =
        files.iter().map(|(name, text, _)| (*name, text.as_bytes())).collect();
    contents.extend([("notes.txt", &b"'"[..]), (".git/a.sql", b"'")]);
    let (learned, warnings) = learn(&mut learner_of(folder.path(), &contents), &catalog("sqlite"));
    assert_eq!((spell(&learned).as_str(), warnings.len()), (BUYER, files.len()), "{warnings:?}");
    for (name, _, why) in files {
        assert!(
            warnings.iter().any(|it| it.contains(name) && it.contains(why)),
            "{name}: {warnings:?}"
        );
    }
}

#[test]
fn a_script_is_read_again_only_when_it_or_what_it_names_changes() {
    let mut catalog = with_routine("sqlite", "SELECT 1 FROM sale JOIN client c ON c.id = buyer");
    let mut learner = Learner::new(&Options::default());
    assert_eq!(spell(&learn(&mut learner, &catalog).0), BUYER);
    // A lesson that is kept shows by what was taken out of it.
    learner.lessons.values_mut().for_each(|lesson| lesson.usages.clear());
    catalog.tables[3].columns.clear();
    assert_eq!(spell(&learn(&mut learner, &catalog).0), "");
    catalog.tables[0].columns.pop();
    assert_eq!(spell(&learn(&mut learner, &catalog).0), BUYER);
}
