//! What the grammar refuses and rewrites. The end-to-end tests compare it with the real engines.

use super::grammar::{Feature, GRAMMAR};
use crate::{Dialect, Problem, Problems, Server, Severity};

/// `server` is an engine, then a version, then an `sql_mode`.
fn parse(server: &str, sql: &str) -> (Vec<String>, Vec<Problem>) {
    let mut words = server.split(' ');
    let (engine, version) = (words.next().unwrap(), words.next());
    let settings = words.map(|mode| ("sql_mode", mode)).collect();
    let dialect = if engine == "mariadb" { "mysql" } else { engine };
    let server = Server { dialect, engine, version, default_schema: None, settings };
    let mut problems = Problems::default();
    let statements = super::parse(sql, &Dialect::of(&server).unwrap(), &mut problems);
    (statements.iter().map(ToString::to_string).collect(), problems.sorted())
}

#[track_caller]
fn assert_reads(server: &str, sql: &str) -> String {
    let (statements, problems) = parse(server, sql);
    assert!(problems.is_empty(), "{server}: {sql}: {problems:?}");
    statements.concat()
}

#[track_caller]
fn assert_refuses(server: &str, sql: &str, told: &str) {
    let (_, problems) = parse(server, sql);
    let is_it = |it: &Problem| it.severity == Severity::Error && it.message.contains(told);
    assert!(matches!(problems.as_slice(), [only] if is_it(only)), "{server}: {sql}: {problems:?}");
}

#[test]
fn each_guard_names_engines_or_a_feature_and_each_feature_has_a_guard() {
    for guard in &GRAMMAR.guards {
        for server in guard.servers.split(", ").filter(|it| !it.is_empty()) {
            let engines =
                ["firebird", "mariadb", "mssql", "oracle", "mysql", "postgresql", "sqlite"];
            assert!(engines.contains(&server.split(' ').next().unwrap()), "{server}");
        }
    }
    let used: Vec<_> =
        GRAMMAR.guards.iter().filter_map(|it| Some(it.feature.as_ref()?.name)).collect();
    for feature in Feature::all() {
        assert!(used.contains(&feature.name), "{}", feature.name);
    }
}

#[test]
fn another_engines_syntax_gets_this_engines_way_to_say_it() {
    for (server, sql, told) in [
        ("mysql", "SELECT 1 FROM a FULL OUTER JOIN b ON 1", "MySQL has no FULL JOIN. Write a LEFT"),
        ("mysql", "SELECT a FROM t ORDER BY a DESC NULLS LAST", "ORDER BY x IS NULL, x"),
        ("mysql", "SELECT a FROM (SELECT 1 a) WHERE a = 1", "without an alias"),
        ("mysql", "SELECT CAST(a AS INTEGER) FROM t", "Cast to SIGNED"),
        ("mariadb", "SELECT a ->> '$.b' FROM t", "JSON_VALUE"),
        ("firebird", "SELECT a FROM t EXCEPT SELECT a FROM u", "NOT EXISTS"),
        ("firebird", "INSERT INTO t VALUES (1), (2)", "an INSERT for each"),
        ("firebird", "SELECT 1 FROM t WHERE (a, b) IN (SELECT a, b FROM u)", "each column"),
        ("firebird", "SELECT a FROM t LIMIT 5", "SELECT FIRST n"),
        ("firebird", "SELECT 1", "FROM RDB$DATABASE"),
        ("postgresql", "SELECT TOP 5 a FROM t", "LIMIT n"),
        ("postgresql", "SELECT `a b` FROM t", "double quotes"),
        ("postgresql", "SELECT [a b] FROM t", "double quotes"),
        ("postgresql", "SELECT a - INTERVAL 1 DAY FROM t", "INTERVAL '1 day'"),
        ("sqlite", "SELECT a FROM t WHERE a > b - INTERVAL '1 day'", "date(x, '+1 day')"),
        ("sqlite", "SELECT EXTRACT(YEAR FROM a) FROM t", "strftime"),
        ("sqlite", "SELECT a::int FROM t", "CAST(x AS type)"),
    ] {
        assert_refuses(server, sql, told);
    }
}

#[test]
fn a_feature_is_refused_only_before_the_version_that_brought_it() {
    for (old, new, sql) in [
        ("firebird 3.0.11", "firebird 4.0.0", "SELECT SUM(a) FILTER (WHERE b) FROM t"),
        ("mysql 5.7.44", "mysql 8.0.1", "WITH t AS (SELECT 1) SELECT * FROM t"),
        ("mysql 8.0.30", "mysql 8.0.31", "SELECT a FROM t INTERSECT SELECT a FROM u"),
        ("mariadb 10.5.1", "mariadb 10.11.2", "SELECT a FROM t FETCH FIRST 5 ROWS ONLY"),
        ("postgresql 15.4", "postgresql 16beta1", "SELECT * FROM (SELECT 1)"),
    ] {
        assert_refuses(old, sql, "before version");
        assert_reads(new, sql);
    }
}

#[test]
fn the_check_goes_on_past_another_engines_syntax() {
    let (statements, problems) = parse("sqlite", "SELECT TOP 1 a::int FROM t WHERE b ILIKE 'x'");
    assert_eq!((statements.len(), problems.len()), (1, 3), "{problems:?}");
}

#[test]
fn a_word_needs_quotes_only_on_the_servers_that_reserve_it() {
    let sql = "SELECT a, rank FROM t";
    assert_refuses("mysql 8.4.0", sql, "Did you mean `rank`?");
    assert_reads("mysql 5.7.44", sql);
    assert_reads("mariadb", sql);
    assert_reads("mysql", "SELECT t.rank, order.a FROM t");
    assert_refuses("postgresql", "SELECT a FROM order o", "Did you mean \"order\"?");
    assert_refuses("firebird", "SELECT Ölçü FROM t", "beyond ASCII");
}

#[test]
fn a_mistake_is_told_with_what_belongs_there() {
    for (sql, told) in [
        ("SELECT a, FROM t", "missing after \",\". Add a value"),
        ("SELECT a FROM t WHERE", "missing after \"WHERE\""),
        ("SELECT a FROM t GROUP a", "Write BY there"),
        ("SELECT a FROM t JOIN 5", "Write a name there"),
        ("SELECT Free Meal Count FROM t", "a name with spaces"),
        ("SELECT a FROM t ORDER BY a WHERE b", "out of its order"),
        ("SELECT a FROM t\n```", "Markdown"),
    ] {
        assert_refuses("sqlite", sql, told);
    }
}

#[test]
fn a_server_with_more_syntax_than_the_grammar_gets_no_error_of_syntax() {
    for server in ["postgresql 99.1", "mariadb 10.11.2 ORACLE"] {
        let (_, problems) = parse(server, "SELECT a FROM t WITH some new syntax");
        assert!(matches!(problems.as_slice(), [only] if only.severity == Severity::Unchecked));
    }
}

#[test]
fn sql_mode_decides_what_quotes_backslashes_and_pipes_mean() {
    assert_eq!(assert_reads("mysql", "SELECT a || b"), "SELECT a OR b");
    assert_eq!(assert_reads("mysql 8.4 PIPES_AS_CONCAT", "SELECT a || b"), "SELECT a || b");
    assert_reads("mysql 8.4 ANSI_QUOTES", "SELECT a FROM \"t\"");
    assert_refuses("mysql", "SELECT a FROM \"t\"", "Write a name");
    assert_reads("mysql 8.4 NO_BACKSLASH_ESCAPES", "SELECT 'a\\'");
    assert_refuses("mysql", "SELECT 'a\\'", "never closed");
}

#[test]
fn an_engines_own_forms_are_rewritten_with_the_same_names() {
    for (server, sql, rewritten) in [
        ("mysql", "UPDATE IGNORE a, b SET x = 0b01", "UPDATE a CROSS JOIN b SET x = 0b01"),
        ("mysql", "DELETE QUICK FROM a", "DELETE FROM a"),
        ("mysql", "SELECT /*!50000 a, */ b FROM t LOCK IN SHARE MODE", "SELECT a, b FROM t"),
        (
            "firebird",
            "SELECT FIRST 1 DATEADD(a DAY TO b) FROM t",
            "SELECT DATEADD(DAY, a, b) FROM t",
        ),
        ("postgresql", "SELECT a<-1, b=?, 0x1F", "SELECT a < -1, b = ?, 31"),
        ("postgresql", "UPDATE t SET tags[a] = b", "UPDATE t SET tags = \"?\"(NULL, a, b)"),
        ("postgresql", "SELECT xmlelement(NAME x, a)", "SELECT \"?\"(NULL, a)"),
        ("sqlite", "SELECT top, sample FROM view start", "SELECT top, sample FROM view AS start"),
    ] {
        assert_eq!(assert_reads(server, sql), rewritten);
    }
}

#[test]
fn no_mix_of_signs_makes_the_lexer_panic() {
    let signs: Vec<_> = "'\"`[]$@?\\-/*!#.0exqU&_ş\n".chars().collect();
    let mut state = 1_u64;
    let mut sign = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        signs[(state >> 33) as usize % signs.len()]
    };
    let mut read = 0;
    for round in 0..3_000 {
        let tail: String = (0..round % 7).map(|_| sign()).collect();
        let server = ["firebird", "mysql", "postgresql", "sqlite"][round % 4];
        read += parse(server, &format!("SELECT {tail} FROM t")).0.len();
    }
    assert!(read > 100, "only {read} were read");
}
