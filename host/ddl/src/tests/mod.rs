//! Scripts of the engines that no test can run, and scripts that are broken.

mod checking;

use super::*;
use ivd_catalog::model::{Column, Table};

const MSSQL: &str = include_str!("../../../../tests/fixtures/schemas/shop.mssql.sql");
const ORACLE: &str = include_str!("../../../../tests/fixtures/schemas/shop.oracle.sql");

fn try_read(dialect: &str, script: impl AsRef<[u8]>) -> Result<Schema, String> {
    let dialect = Dialect::named(dialect).ok_or("no such dialect")?;
    let options = Options { dialect, encoding: None, default_schema: None };
    read("a.sql", [Ok(("a.sql".to_owned(), script.as_ref()))], &options)
}

#[track_caller]
fn schema(dialect: &str, script: impl AsRef<[u8]>) -> Schema {
    try_read(dialect, script).expect("a script that makes a table")
}

/// Each table as its name and its columns with their types.
fn outline(schema: &Schema) -> Vec<String> {
    let column = |it: &Column| {
        let data_type = it.data_type.iter().map(|it| format!(" {it}")).collect::<String>();
        format!("{}{data_type}{}", it.name, if it.nullable == Some(false) { "!" } else { "" })
    };
    let table = |it: &Table| {
        format!("{}({})", it.name, it.columns.iter().map(column).collect::<Vec<_>>().join(", "))
    };
    schema.catalog.tables.iter().map(table).collect()
}

/// Each constraint of every table, with what it does not vouch for.
fn keys(schema: &Schema) -> Vec<String> {
    let all = schema.catalog.tables.iter().flat_map(|table| &table.constraints);
    let lines = all.map(|key| {
        let columns = key.columns.iter().map(|it| &it.name);
        let rest = key.referenced_table.iter().chain(&key.check_clause);
        let parts = [&key.name, &key.kind].into_iter().chain(columns).chain(rest);
        let parts = parts.chain(key.extra.iter().map(|field| &field.name));
        parts.cloned().collect::<Vec<_>>().join(" ").trim().to_owned()
    });
    lines.collect()
}

fn routines(schema: &Schema) -> Vec<String> {
    let lines = schema.catalog.routines.iter().map(|routine| {
        let parameters = routine.parameters.iter().map(|it| {
            let name = it.name.as_deref().unwrap_or("-");
            format!("{:?} {name} {}", it.direction, it.data_type)
        });
        let returns = routine.returns.as_deref().unwrap_or_default();
        format!("{}({}){returns}", routine.name, parameters.collect::<Vec<_>>().join(", "))
    });
    lines.collect()
}

#[test]
fn management_studios_script_is_read_whole() {
    let shop = schema("mssql", MSSQL);
    assert_eq!(shop.problems, [""; 0]);
    assert_eq!(
        outline(&shop),
        [
            "Müşteri(No int!, Ünvan nvarchar(50)!, Not]lar nvarchar(max))",
            "Order(ID int!, Buyer int, State char(1)!, Note varchar(80))",
            "Sales.Order Line(OrderID int!, No smallint!, Qty decimal(18,2), Twice)",
            "Open(ID int, Name nvarchar(50))",
        ]
    );
    assert_eq!(
        keys(&shop),
        [
            "PK_Müşteri PRIMARY KEY No",
            "PRIMARY KEY ID",
            "FK_Buyer FOREIGN KEY Buyer Müşteri VALIDATED ENFORCED",
            "CK_State CHECK [State]='O' OR [State]='C'",
            "PRIMARY KEY OrderID No",
            "FK_Line FOREIGN KEY OrderID Order",
        ]
    );
    assert_eq!(
        routines(&shop),
        [
            "Close(Input @ID int, Input @Why nvarchar(80), Both @Lines int)",
            "Lines(Input @ID int, Output No smallint, Output Qty decimal(18,2))TABLE",
        ]
    );
    let Catalog { tables, indexes, triggers, .. } = &shop.catalog;
    assert_eq!(tables[1].columns[2].description.as_deref(), Some("O is open"));
    assert_eq!(tables[3].description, None);
    assert_eq!(indexes[0].predicate.as_deref(), Some("[Note] IS NOT NULL"));
    assert_eq!(triggers[0].fires, "AFTER INSERT OR UPDATE");
    assert!(!format!("{:?}", shop.catalog).contains("row-secret"));
}

#[test]
fn oracles_export_is_read_whole() {
    let shop = schema("oracle", ORACLE);
    assert_eq!(shop.problems, [""; 0]);
    assert_eq!(
        outline(&shop),
        [
            "CUSTOMER(ID NUMBER(*,0)!, NAME VARCHAR2(60 CHAR)!, HOME ADDRESS, SEEN TIMESTAMP(6) WITH \
             LOCAL TIME ZONE, GRACE INTERVAL DAY(2) TO SECOND(6), SHOUT VARCHAR2(60))",
            "ORDERS(ID NUMBER(9,0)!, CUSTOMER# NUMBER, STATE CHAR(1 BYTE)!, MADE DATE, MEMO CLOB)",
            "OPEN_ORDERS(ID NUMBER(9,0), WHO VARCHAR2(60 CHAR))",
        ]
    );
    assert_eq!(
        keys(&shop),
        [
            "CUSTOMER_PK PRIMARY KEY ID",
            "ORDERS_PK PRIMARY KEY ID",
            "STATE_CK CHECK state IN ('O', 'C')",
            "ORDERS_FK FOREIGN KEY CUSTOMER# CUSTOMER ENFORCED",
        ]
    );
    assert_eq!(
        routines(&shop),
        [
            "BILLING.CLOSE_ORDER(Input P_ID orders.id%TYPE, Both P_LINES NUMBER)",
            "BILLING.TOTAL(Input P_ID NUMBER)NUMBER",
        ]
    );
    let Catalog { tables, indexes, triggers, default_schema, .. } = &shop.catalog;
    assert_eq!(default_schema.as_deref(), Some("SHOP"));
    assert_eq!(tables[1].columns[2].description.as_deref(), Some("O's open; C is closed"));
    assert_eq!(indexes[0].columns, ["STATE", "TRUNC(\"MADE\")"]);
    assert_eq!((triggers[0].table.as_deref(), triggers[0].enabled), (Some("ORDERS"), false));
    assert!(!format!("{:?}", shop.catalog).contains("row-secret"));
}

#[test]
fn line_ends_and_the_case_of_keywords_change_nothing() {
    for (dialect, script) in [("mssql", MSSQL), ("oracle", ORACLE)] {
        let lower = ["CREATE", "ALTER TABLE", "NOT NULL,", "GO\n", "REFERENCES", "PROMPT"]
            .iter()
            .fold(script.to_owned(), |text, it| text.replace(it, &it.to_lowercase()));
        let clean = schema(dialect, script);
        for variant in [script.replace('\n', "\r\n"), script.replace('\n', " \n"), lower] {
            let read = schema(dialect, variant);
            assert_eq!((outline(&read), keys(&read)), (outline(&clean), keys(&clean)));
            assert_eq!(read.problems, [""; 0]);
        }
    }
}

#[test]
fn a_script_that_people_wrote_is_followed_in_order() {
    let script = "DROP TABLE IF EXISTS a CASCADE;
        CREATE TABLE gone (x int); DROP TABLE gone; CREATE TEMP TABLE scratch (x int);
        CREATE SCHEMA Hr
        CREATE TABLE Staff (id serial PRIMARY KEY);
        CREATE TABLE a (id int, old text UNIQUE, boss int REFERENCES hr.staff ON DELETE SET NULL);
        ALTER TABLE a DROP COLUMN old, ADD COLUMN IF NOT EXISTS n numeric(4, 1) DEFAULT 0 NOT NULL,
            ALTER id TYPE bigint USING id::bigint;
        CREATE TABLE b (LIKE a, more bool)
        INSERT INTO b VALUES (1);";
    let read = schema("postgresql", script);
    assert_eq!(read.problems, [""; 0]);
    assert_eq!(
        outline(&read),
        [
            "hr.staff(id serial!)",
            "a(id bigint, boss int, n numeric(4,1)!)",
            "b(id bigint, boss int, n numeric(4,1)!, more bool)",
        ]
    );
    assert_eq!(keys(&read), ["PRIMARY KEY id", "FOREIGN KEY boss hr.staff"]);
}

#[test]
fn a_broken_statement_has_its_line_and_marks_only_its_table() {
    for (broken, why) in [
        ("CREATE TABLE t (a int b int);", "a comma is missing"),
        ("CREATE TABLE t (a int, b);", "a column lacks its type"),
        ("CREATE TABLE t (a int, b varchar(9;", "its brackets are not paired"),
        ("CREATE TABLE t;", "a table lacks its columns"),
        ("CREATE TABLE t (a int); ALTER TABLE t ADD PRIMARY KEY;", "a name is missing"),
        ("CREATE TABLE t (a int); ALTER TABLE t RENAME a TO b;", "a rename is not followed"),
        (
            "CREATE TABLE t (a int); COMMENT ON TABLE t IS 'it's row-secret's';",
            "a quote may be missing",
        ),
    ] {
        let read = schema(
            "postgresql",
            format!("CREATE TABLE s (a int);\n\n{broken}\nCREATE TABLE u (a int);"),
        );
        let [problem] = read.problems.as_slice() else { unreachable!("{:?}", read.problems) };
        assert!(problem.starts_with("a.sql, line 3:") && problem.contains(why), "{problem}");
        let noted: Vec<_> = read.catalog.tables.iter().map(|it| it.note.is_some()).collect();
        assert_eq!(noted, [false, true, false], "{broken}");
        assert!(!format!("{problem}{:?}", read.catalog).contains("row-secret"));
    }
}

#[test]
fn a_script_that_ends_inside_a_quote_vouches_for_no_table() {
    let read = schema(
        "mysql",
        "CREATE TABLE t (a int);\nINSERT INTO t VALUES ('row-secret);\nALTER TABLE t ADD b int;",
    );
    assert!(read.problems[0].contains("line 2") && !read.problems[0].contains("row-secret"));
    assert!(read.catalog.tables[0].note.is_some());
}

#[test]
fn rows_may_be_any_bytes_and_longer_than_any_statement() {
    let rows = b"(_binary '\xff\0\\';'),".repeat(split::MAX_STATEMENT_BYTES / 16);
    let start = b"-- A dump of a database that has some pictures in one of its tables.\nINSERT INTO t VALUES ";
    let read = schema("mysql", [start, &rows[..], b"(1);\nCREATE TABLE t (a blob);"].concat());
    assert_eq!((outline(&read), read.problems), (vec!["t(a blob)".to_owned()], Vec::new()));
}

#[test]
fn what_is_no_script_of_the_dialect_is_refused_with_its_remedy() {
    for (dialect, script, remedy) in [
        ("oracle", MSSQL.as_bytes(), "give dialect=mssql"),
        ("firebird", ORACLE.as_bytes(), "give dialect=oracle"),
        ("postgresql", b"CREATE TABLE `t` (a int) ENGINE=InnoDB;", "give dialect=mysql"),
        ("mysql", b"SET SQL DIALECT 3;\nCREATE TABLE T (A INTEGER);", "give dialect=firebird"),
        ("postgresql", b"PGDMP\x01", "pg_restore"),
        ("mysql", b"\x1f\x8b\x08", "unpack it"),
        ("mssql", b"G\0O\0", "encoding=utf-16le"),
        ("mssql", b"", "makes no table"),
    ] {
        let error = try_read(dialect, script).err().unwrap_or_default();
        assert!(error.contains(remedy), "{error}");
    }
}

#[test]
fn a_word_that_may_start_rows_or_a_statement_does_not_where_it_is_a_part_of_one() {
    let script = "CREATE TABLE run (stdin text); INSERT INTO run (stdin) VALUES ('');
        CREATE TABLE next (id int);";
    assert_eq!(outline(&schema("postgresql", script)), ["run(stdin text)", "next(id int)"]);
    let script = "GRANT SELECT ON x TO clerk WITH GRANT OPTION CREATE TABLE t (id int)\nGO
        CREATE VIEW v AS SELECT b.id FROM t a INNER MERGE JOIN t b ON a.id = b.id";
    assert_eq!(outline(&schema("mssql", script)), ["t(id int)", "v(id int)"]);
}
