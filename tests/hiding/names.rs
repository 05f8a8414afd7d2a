//! The ways in which a hidden name gets into others, and the namesakes that must stay.

use super::{assert_lacks, packed, said_about};
use crate::engines::kit::*;
use crate::support::*;
use ivd_testbed::databases::postgres;

/// `/all` shows everything, and `/mcp` has the patterns.
fn serve_with(database: &dyn Database, patterns: &str, annotations: &str) -> Served {
    let endpoints = format!(
        "[[endpoint]]\nshow_source = true\n{patterns}\n[[endpoint]]\npath = '/all'\nshow_source = true"
    );
    let site = Site::new().config(&endpoints).file("a.toml", annotations);
    site.record("DB", &database.url()).with(ALWAYS_FRESH).with("annotations = 'a.toml'").serve()
}

#[test]
fn what_is_built_on_a_hidden_name_is_hidden_with_it() {
    let database = postgres::database().unwrap();
    run(
        &*database,
        r#"CREATE TABLE wages (id serial PRIMARY KEY, net_due int);
        ALTER TABLE wages RENAME TO payroll;
        CREATE SEQUENCE payroll_id_seq;
        CREATE TABLE staff (id serial PRIMARY KEY, badge_pin serial, "we""ird" int CHECK ("we""ird" > 0),
            "%" int CHECK ("%" <> 4711), grade int CONSTRAINT "CK_BadgePinGrade" CHECK (grade > 0));
        CREATE DOMAIN slip AS payroll;
        CREATE DOMAIN old_slip AS slip;
        CREATE TYPE card AS (holder text, badge_pin int);
        CREATE TYPE envelope AS (inside old_slip);
        CREATE TABLE visit (id int DEFAULT nextval('payroll_id_seq'), n int DEFAULT nextval('wages_id_seq'),
            kept old_slip[], CONSTRAINT "PK_PayrollVisit" PRIMARY KEY (id));
        CREATE INDEX "IX_VisitByPayroll" ON visit (n);
        CREATE INDEX by_share ON staff ("%");
        CREATE FUNCTION "GetPayroll"() RETURNS int AS 'SELECT 1' LANGUAGE sql;
        CREATE FUNCTION GetPayrollTotal() RETURNS int AS 'SELECT 1' LANGUAGE sql;
        CREATE PROCEDURE "usp_PayrollClose"() AS 'SELECT 1' LANGUAGE sql;
        CREATE FUNCTION open_it(envelope) RETURNS int AS 'SELECT 1' LANGUAGE sql;
        CREATE FUNCTION calls_it() RETURNS int AS 'SELECT "GetPayroll"()' LANGUAGE sql;
        CREATE FUNCTION stamp() RETURNS trigger AS 'BEGIN NEW.net_due = 1; RETURN NEW; END' LANGUAGE plpgsql;"#,
    );
    let patterns = r#"exclude = ["payroll", "staff.badge_pin", 'staff."we""ird"', "staff.%"]"#;
    let conditions = "[table.visit.column.n]\nwhen.'badge_pin > 0'.ui.required = 1\n\
                      when.'net_due > 0'.ui.hidden = 1\nwhen.'n > 7'.ui.width = 9\n\
                      attributes.ns.payroll_export = 1\n\
                      [term.cost]\ntables = ['staff', 'payroll']\ndefinition = 'The sum of net_due'";
    let server = serve_with(&*database, patterns, conditions);
    let names = ["staff", "visit", "calls_it", "stamp", "cost", "_", "a", "e", "i", "l"];
    let hidden =
        ["payroll", "wages", "net_due", "badge_pin", "badgepin", "ird\\", "4711", "old_slip"];
    assert_has(said_about(&server.at("/all"), &names), &hidden);
    let said = said_about(&server, &names);
    assert_lacks(&said, &hidden);
    assert_lacks(&said, &["by_share", "open_it", "envelope", "\"card\""]);
    assert_has(&said, &["staff_id_seq", "grade > 0", "n > 7", "calls_it", "stamp"]);
    // The plain words are in the lexicon of every packed file.
    let packed = packed(&server.site, "/mcp");
    assert_lacks(&packed, &hidden[2..]);
    assert_lacks(&packed, &["payroll_id", "getpayroll", "payrollclose", "wages_id"]);
}

#[test]
fn a_schema_stays_whole_beside_a_hidden_one_with_the_same_names() {
    let database = postgres::database().unwrap();
    for schema in ["a", "b", "public"] {
        let script = format!(
            "CREATE SCHEMA IF NOT EXISTS {schema};
            CREATE TABLE {schema}.invoice (id serial PRIMARY KEY, total int CHECK (total > 0));
            CREATE VIEW {schema}.due AS SELECT invoice.id, d.total FROM {schema}.invoice, {schema}.invoice d;
            CREATE FUNCTION {schema}.close_invoice(it {schema}.invoice) RETURNS void
                AS 'DELETE FROM {schema}.invoice WHERE total = 0' LANGUAGE sql;"
        );
        run(&*database, &script);
    }
    run(&*database, "CREATE VIEW a.spy AS SELECT 4711 AS n FROM a.invoice, public.invoice other");
    let of_a = |endpoint: &Endpoint| {
        let tables = ["a.invoice", "a.due"].map(|name| all_of(endpoint, name));
        (tables, ["a.close_invoice", "a.invoice_id_seq"].map(|name| objects(endpoint, name)))
    };
    for patterns in
        ["['b.*', 'public.*']", "['b.invoice', 'b.due', 'public.invoice', 'public.due']"]
    {
        let server = serve_with(&*database, &format!("exclude = {patterns}"), "");
        assert_eq!(of_a(&server), of_a(&server.at("/all")));
        assert_eq!(
            search(&server, "invoice"),
            ["TABLE a.invoice", "SEQUENCE a.invoice_id_seq", "FUNCTION a.close_invoice"]
        );
        assert!(!all_of(&server, "a.spy").to_string().contains("4711"));
    }
}

#[test]
fn a_name_that_only_resembles_a_hidden_one_stays() {
    let database = postgres::database().unwrap();
    run(
        &*database,
        r#"CREATE TABLE "order" (id int); CREATE TABLE zone (id int); CREATE TABLE status (id int);
        CREATE TABLE _customer (id int);
        CREATE TABLE staff (id int, pin int, name text, "timestamp" int, since date DEFAULT CURRENT_TIMESTAMP);
        CREATE TABLE customer (id serial, name text CHECK (name <> ''), seen timestamptz);
        CREATE TABLE order_line (id serial PRIMARY KEY, status int CHECK (status > 0), shipping int);
        CREATE INDEX ix_status ON order_line (status);
        CREATE INDEX ix_shipping ON order_line (shipping);
        CREATE VIEW named AS SELECT name FROM customer;
        CREATE FUNCTION greet(name text, at timestamptz) RETURNS text AS 'SELECT 1' LANGUAGE sql;"#,
    );
    let patterns =
        "exclude = ['order', 'zone', 'status', '_*', 'staff.pin', 'staff.name', 'staff.timestamp']";
    let server = serve_with(&*database, patterns, "");
    for table in ["customer", "order_line", "named"] {
        assert_eq!(all_of(&server, table), all_of(&server.at("/all"), table));
    }
    assert_has(server.describe("staff"), &["CURRENT_TIMESTAMP"]);
    for object in ["greet", "order_line_id_seq", "customer_id_seq"] {
        assert_eq!(objects(&server, object).as_array().unwrap().len(), 1, "{object}");
    }
}
