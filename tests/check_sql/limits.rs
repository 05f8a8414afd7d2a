//! No SQL makes the component run out of stack, memory or time.

use super::{CHECK, SHOP, check};
use crate::support::*;
use ivd_testbed::databases::{firebird, mysql, postgres};

/// What goes before and after `id` to make an expression one level deeper.
const EXPRESSIONS: &[(&str, &str)] = &[
    ("(", ")"),
    ("(SELECT ", " FROM client)"),
    ("(SELECT a FROM (SELECT ", " AS a FROM client) d)"),
    ("EXISTS (WITH t AS (SELECT ", " AS a FROM client) SELECT a FROM t)"),
    ("id IN (", ")"),
    ("NOT ", ""),
    ("- ", ""),
    ("abs(", ")"),
    ("a.f(", ")"),
    ("CAST(", " AS INT)"),
    ("CAST(", ")"),
    ("CEIL(", ", 1, 2)"),
    ("POSITION(", ")"),
    ("CASE WHEN ", " THEN 1 END"),
    ("CASE ", ""),
    ("sum(1) OVER (ORDER BY ", ")"),
    ("INTERVAL ", ""),
    ("ARRAY[", "]"),
    ("", " AND id"),
    ("", "+1"),
    ("", " IS NULL"),
    ("", " GLOB 1"),
    ("", " DIV 1"),
    ("", " CONTAINING 1"),
    ("", "::int"),
    ("", " COLLATE a"),
    ("", ".a"),
    ("", "[1]"),
    ("", " BETWEEN 1 AND 2"),
    ("max((SELECT ", " FROM client GROUP BY city))"),
    ("(SELECT 1 FROM client ORDER BY coalesce(1, ", "))"),
];

/// The same for `client` in FROM.
const TABLES: &[(&str, &str)] = &[
    ("(", ")"),
    ("(SELECT * FROM ", ") d"),
    ("(SELECT *, * FROM ", ") d"),
    ("(WITH t AS (INSERT INTO client SELECT * FROM ", " RETURNING *) SELECT * FROM t) d"),
    ("", " JOIN client"),
    ("", " NATURAL JOIN client"),
    ("client JOIN ", " ON 1 = 1"),
    ("", ",client"),
    ("", " UNION SELECT 1 FROM client"),
    ("", " WHERE id IN (SELECT id FROM client"),
];

/// On each side of each limit.
const DEPTHS: &[usize] = &[14, 20, 29, 58, 98, 330, 490, 990, 4_900, 10_000];

fn assert_survives(server: &Endpoint) {
    let expressions = EXPRESSIONS.iter().map(|it| (it, "SELECT ", "id", " FROM client"));
    let tables = TABLES.iter().map(|it| (it, "SELECT 1 FROM ", "client", ""));
    for ((before, after), head, core, tail) in expressions.chain(tables) {
        for depth in DEPTHS.iter().copied() {
            let sql = format!("{head}{}{core}{}{tail}", before.repeat(depth), after.repeat(depth));
            let reply = server.send("POST", Endpoint::tool_message(CHECK, json!({"sql": sql})));
            let expected = if sql.len() > 200_000 { "over 200000 bytes" } else { "problems" };
            assert!(reply.body.contains(expected), "{before}…{after} × {depth}: {reply:?}");
        }
    }
}

#[test]
fn deep_or_long_sql_gets_an_answer_in_every_dialect() {
    let databases = [firebird::database(), postgres::database(), mysql::database()];
    let databases = databases.map(|database| database.unwrap());
    // The time limit is lifted, since the machine may be busy. The stack's and the memory's stay.
    let site = || Site::new().config("[limits]\ncompute = '60s'\ntime = '60s'");
    assert_survives(&site().sqlite("DB", SHOP).serve());
    for database in databases {
        database.execute(SHOP).unwrap();
        assert_survives(&site().record("DB", &database.url()).serve());
    }
}

#[test]
fn sql_past_a_limit_is_unchecked_and_sql_within_it_is_checked() {
    let server = serve(SHOP);
    let nested = |depth| format!("SELECT {}nope{}", "(".repeat(depth), ")".repeat(depth));
    let chained = |length| format!("SELECT nope FROM client WHERE 1{}", " AND id".repeat(length));
    let listed = |length| format!("SELECT nope FROM client WHERE id IN (0{})", ",1".repeat(length));
    for (within, past) in [
        (nested(50), nested(10_000)),
        (chained(900), chained(5_000)),
        (listed(9_000), listed(90_000)),
    ] {
        assert_eq!(pick(&check(&server, &within)["problems"], &["SEVERITY"]), ["error"]);
        let verdict = check(&server, &past);
        assert_eq!(verdict["ok"], true);
        assert_has(&verdict["problems"][0], &["unchecked", "in parts"]);
    }
    for (sql, told) in [(chained(100_000), "over 200000 bytes"), (" ".to_owned(), "empty")] {
        let (code, message) = server.error(CHECK, json!({"sql": sql}));
        assert_eq!(code, -32602);
        assert_has(message, &["`sql`", told]);
    }
}

#[test]
fn sql_that_is_small_as_text_and_huge_as_columns_gets_an_answer() {
    let wide: Vec<_> = (0..1_900).map(|at| format!("column_number_{at} INT")).collect();
    let site = Site::new().config("[limits]\ncompute = '60s'\ntime = '60s'");
    let server = site.sqlite("DB", &format!("CREATE TABLE t0 ({})", wide.join(","))).serve();
    let doubling: Vec<_> =
        (1..60).map(|at| format!("t{at} AS (SELECT *,* FROM t{})", at - 1)).collect();
    for sql in [
        format!("WITH {} SELECT * FROM t59", doubling.join(",")),
        format!("SELECT *{} FROM t0", ",*".repeat(9_000)),
        format!("SELECT 1 FROM t0{}", ",t0".repeat(9_000)),
        format!("SELECT 1 FROM t0{}", " NATURAL JOIN t0".repeat(60)),
        format!("SELECT 1 FROM t0 a, t0 b WHERE 1 IN (1{})", ",nope".repeat(9_000)),
    ] {
        assert_has(&check(&server, &sql)["problems"], &["too many tables and columns"]);
    }
    for item in ["(SELECT 1)", "(VALUES(1))", "abs(1)", "1"] {
        let sql =
            format!("SELECT 1{}", format!(",{item}").repeat(19_900 / (item.len().min(7) + 1)));
        assert_eq!(check(&server, &sql)["ok"], true, "{item}");
    }
}
