//! SQL against a script's catalog, where no server can judge.

use super::{MSSQL, ORACLE, outline, schema};
use ivd_catalog::Snapshot;
use ivd_sql::{Severity, SnapshotSchema};

/// Each query with the words of its first error, `?` where it is unchecked, or nothing.
#[track_caller]
fn assert_judged(dialect: &str, script: &str, cases: &[(&str, &str)]) {
    let snapshot = Snapshot::build(schema(dialect, script).catalog).expect("a small catalog");
    let catalog = SnapshotSchema::new(&snapshot, "");
    let wrong = cases.iter().filter_map(|(sql, expected)| {
        let problems = ivd_sql::check(sql, catalog.dialect().as_ref(), &catalog).problems.sorted();
        let first = |severity| problems.iter().find(|it| it.severity == severity);
        let (error, unchecked) = (first(Severity::Error), first(Severity::Unchecked));
        let is_right = match *expected {
            "" => error.or(unchecked).is_none(),
            "?" => error.is_none() && unchecked.is_some(),
            words => error.is_some_and(|it| it.message.contains(words)),
        };
        (!is_right).then(|| format!("{sql}: {:?}", error.or(unchecked).map(|it| &it.message)))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn t_sql_is_checked_for_its_names() {
    let cases = [
        (
            "SELECT TOP (5) WITH TIES o.id, n = [Not]]lar], 'x' = 1 FROM dbo.[order] o WITH (NOLOCK) \
          INNER HASH JOIN müşteri m (NOLOCK) ON m.No = o.Buyer ORDER BY n OPTION (MAXDOP 1)",
            "",
        ),
        (
            "SELECT l.Qty, x.n FROM [Order] o CROSS APPLY (SELECT TOP 1 Qty FROM Sales.[Order Line] \
          WHERE OrderID = o.ID) l OUTER APPLY (VALUES (o.ID % 2)) x (n)",
            "",
        ),
        ("SELECT l.Qty FROM [Order] o CROSS APPLY dbo.Lines(o.ID) AS l", ""),
        (
            "SELECT CONVERT(varchar(max), ID, 120) + N'ş', TRY_CAST(Note AS decimal(9, 2)), \
          ISNULL(Buyer, @who), DATEADD(dd, 1, GETDATE()), IIF(ID > @@ROWCOUNT, 1, 0), COALESCE(ID, 0) \
          FROM [Order] ORDER BY 1 OFFSET 5 ROWS FETCH NEXT 5 ROWS ONLY",
            "",
        ),
        (
            ";WITH t AS (SELECT ID FROM [Order] UNION ALL SELECT ID + 1 FROM t) SELECT (SELECT ID, State \
          FROM [Order] FOR XML PATH(''), TYPE), COUNT(*) FROM t GROUP BY ROLLUP (ID)",
            "",
        ),
        ("INSERT INTO Müşteri VALUES (N'a', NULL)", ""),
        ("SELECT * FROM Other.dbo.Stock", "?"),
        ("SELECT name FROM sys.tables", "?"),
        ("IF 1 = 1 SELECT 1", "?"),
        ("SELECT * FROM #picked", "?"),
        ("UPDATE o SET State = 'C' FROM [Order] o", "?"),
        ("SELECT p.[1] FROM [Order] PIVOT (COUNT(ID) FOR Buyer IN ([1])) p", "?"),
        ("SELECT TOP 5 Nmae FROM [Open] WITH (NOLOCK)", "no column Nmae"),
        ("SELECT 1 FROM [Order] o CROSS APPLY (SELECT o.Byer AS b) x", "no column Byer"),
        ("SELECT CONVERT(int, Stat) FROM [Order]", "no column Stat"),
        ("SELECT * FROM Sales.Orders", "no table"),
        ("SELECT * FROM [Order] LIMIT 5", "Write SELECT TOP"),
        ("SELECT NVL(ID, 0) FROM [Order]", "ISNULL"),
    ];
    assert_judged("mssql", MSSQL, &cases);
}

#[test]
fn oracles_sql_is_checked_for_its_names() {
    let cases = [
        (
            "SELECT o.id, NVL(c.name, '-') || q'[it's]' FROM orders o, shop.customer c \
          WHERE c.id (+) = o.id AND ROWNUM < :n AND o.made > SYSDATE - INTERVAL '1' DAY",
            "",
        ),
        (
            "SELECT LEVEL, CONNECT_BY_ROOT id, c.ROWID, c.home.city FROM customer c START WITH id = 1 \
          CONNECT BY NOCYCLE PRIOR id = id ORDER SIBLINGS BY name",
            "",
        ),
        (
            "SELECT state, LISTAGG(id, ',') WITHIN GROUP (ORDER BY id), MAX(id) KEEP (DENSE_RANK LAST \
          ORDER BY made) FROM orders LEFT JOIN (SELECT 1 one FROM dual) ON one = 1 GROUP BY state \
          ORDER BY 1 NULLS LAST FETCH FIRST 10 PERCENT ROWS ONLY",
            "",
        ),
        (
            "SELECT order_seq.NEXTVAL, billing.total, CAST(1 AS NUMBER(9, 2)), DATE '2026-01-01' FROM dual \
          MINUS SELECT id, id, id, made FROM \"ORDERS\"",
            "",
        ),
        ("SELECT name FROM buyer", "?"),
        ("SELECT * FROM hr.employees", "?"),
        ("SELECT * FROM orders@remote", "?"),
        ("SELECT \"id\" FROM orders", "no column"),
        ("SELECT 1 FROM orders o, customer c WHERE c.idd (+) = o.id", "no column idd"),
        ("SELECT 1 FROM customer CONNECT BY PRIOR id = boss", "no column boss"),
        ("SELECT id FROM orders, customer", "ambiguous"),
        ("SELECT * FROM orders LIMIT 5", "FETCH FIRST"),
        ("SELECT TOP 5 id FROM orders", "FETCH FIRST"),
    ];
    assert_judged("oracle", ORACLE, &cases);
}

#[test]
fn a_script_of_postgresql_calls_no_function_or_type_wrong() {
    let cases = [
        (
            "SELECT count(*), lower(b)::text, now() - interval '1 day' FROM t WHERE a = '1' GROUP BY b",
            "",
        ),
        ("SELECT similarity(b, 'x') FROM t", "?"),
        ("SELECT c FROM t", "no column c"),
        ("SELECT b, count(*) FROM t", "GROUP BY"),
        ("SELECT lost FROM broken", "?"),
    ];
    assert_judged(
        "postgresql",
        "CREATE TABLE t (a int, b text); CREATE TABLE broken (a int lost int);",
        &cases,
    );
}

#[test]
fn a_views_star_is_followed_through_other_views() {
    let script = "CREATE VIEW outer_view AS SELECT i.*, a + 1 AS d FROM inner_view i;
        CREATE VIEW inner_view AS SELECT * FROM t; CREATE TABLE t (a int, b varchar(9));
        CREATE VIEW lost AS SELECT * FROM elsewhere; COMMENT ON COLUMN outer_view.b IS 'Bee';";
    let read = schema("postgresql", script);
    assert_eq!(outline(&read)[0], "outer_view(a int, b varchar(9), d bigint)");
    assert_eq!(read.catalog.tables[0].columns[1].description.as_deref(), Some("Bee"));
    assert!(read.catalog.tables[3].note.is_some());
}
