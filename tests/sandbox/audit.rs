//! A call's line in the log names the tables that it read.

use super::*;

#[test]
fn the_line_names_the_tables_of_a_fresh_reply_and_of_a_kept_one() {
    let server = serve(&format!("{SHOP}; CREATE TABLE \"two\nlines\" (a)"));
    let calls = [
        (DESCRIBE, json!({"table": "SALE"}), Some("sale")),
        (DESCRIBE, json!({"table": "two\nlines"}), Some("two\\nlines")),
        (DESCRIBE, json!({"table": "nowhere"}), None),
        ("ivd__join_path", json!({"tables": ["sale", "customer"]}), Some("sale,customer")),
        ("ivd__check_sql", json!({"sql": "SELECT name FROM customer"}), Some("customer")),
        ("help_index", json!({}), None),
    ];
    for (tool, arguments, _) in &calls {
        assert_eq!(server.text(tool, arguments.clone()), server.text(tool, arguments.clone()));
    }
    for (lines, (tool, _, expected)) in call_lines(&server, 2 * calls.len()).chunks(2).zip(calls) {
        for line in lines {
            let tables = line.split_once(" tables=\"").and_then(|(_, rest)| rest.split('"').next());
            assert_eq!(tables, expected, "{tool}: {line}");
        }
        assert_has(&lines[1], &["kept=true"]);
    }
}

#[test]
fn of_many_tables_the_line_names_the_first_and_says_that_there_are_more() {
    let names: Vec<_> = (0..40).map(|at| format!("t{at}")).collect();
    let tables: Vec<_> = names.iter().map(|name| format!("CREATE TABLE {name} (a)")).collect();
    let server = serve(&tables.join(";"));
    server.text("ivd__check_sql", json!({"sql": format!("SELECT 1 FROM {}", names.join(","))}));
    logged(&server, &[&format!("tables=\"{},…\"", names[..32].join(","))]);
}
