//! What PostgreSQL's keys and estimates vouch for, where tables have parts or rules have gaps.

use super::kit::*;
use super::postgres::served;
use crate::support::*;

const KEY: &[&str] =
    &["CONSTRAINT_TYPE", "COLUMN_NAME", "REFERENCED_TABLE", "ENFORCED", "DECLARED_ON"];

/// One partition has its columns in another order, and one has partitions of its own.
const PAYMENTS: &str = "
    CREATE TABLE customer (id int PRIMARY KEY); CREATE TABLE staff (id int PRIMARY KEY);
    CREATE TABLE payment (id int, yr int, customer_id int, staff_id int) PARTITION BY LIST (yr);
    CREATE TABLE payment_old (staff_id int, customer_id int, yr int, id int);
    ALTER TABLE payment ATTACH PARTITION payment_old FOR VALUES IN (1);
    CREATE SCHEMA fresh; CREATE TABLE fresh.latest PARTITION OF payment DEFAULT PARTITION BY HASH (id);
    CREATE TABLE even PARTITION OF fresh.latest FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE odd PARTITION OF fresh.latest FOR VALUES WITH (MODULUS 2, REMAINDER 1);";

fn join(server: &Endpoint, tables: &str) -> Value {
    server.result("ivd__join_path", json!({"tables": tables}))["paths"][0]["sql"].take()
}

#[test]
fn a_partitioned_table_has_the_keys_that_only_its_partitions_declare() {
    let (database, server) = served(PAYMENTS);
    assert_eq!(server.describe("payment")["relations"], json!([]));
    let keys = "ADD FOREIGN KEY (customer_id) REFERENCES customer, ADD PRIMARY KEY (id), ADD UNIQUE (yr, id)";
    run(
        &database,
        &format!(
            "ALTER TABLE payment_old {keys}, ADD FOREIGN KEY (staff_id) REFERENCES staff, ADD UNIQUE (staff_id);
             ALTER TABLE fresh.latest {keys}; CREATE TABLE refund (of int REFERENCES payment_old);"
        ),
    );
    assert_eq!(
        pick(&server.describe("payment")["relations"], KEY),
        [
            "FOREIGN KEY customer_id customer - 3 of 3 partitions",
            "FOREIGN KEY staff_id staff false 1 of 3 partitions",
            "PRIMARY KEY id - false 3 of 3 partitions",
            "UNIQUE yr - - 3 of 3 partitions",
            "UNIQUE id - - 3 of 3 partitions",
        ]
    );
    assert_has(join(&server, "payment_old, customer"), &["payment.customer_id = customer.id"]);
    assert_eq!(key(&server.describe("refund"), "FOREIGN KEY"), ["of payment id"]);
}

#[test]
fn a_partitions_name_means_its_table() {
    let (database, server) = served(PAYMENTS);
    for name in ["payment_old", "fresh.latest", "LATEST", "odd"] {
        assert_eq!(server.describe(name)["table_name"], "payment");
    }
    assert_eq!(search(&server, "payment"), ["TABLE payment"]);
    assert_eq!(search(&server, "payment_old"), ["PARTITION payment_old"]);
    assert_eq!(
        pick(&objects(&server, "odd"), &["OBJECT_TYPE", "TABLE_NAME"])[0],
        "PARTITION payment"
    );

    run(
        &database,
        "ALTER TABLE odd RENAME TO uneven; ALTER TABLE payment DETACH PARTITION payment_old;",
    );
    let names = ["uneven", "payment_old"].map(|name| server.describe(name)["table_name"].take());
    assert_eq!(names, ["payment", "payment_old"]);
}

#[test]
fn a_parents_estimate_counts_each_heir_once() {
    let (_, server) = served(
        "CREATE TABLE event (a int); CREATE TABLE click () INHERITS (event); CREATE TABLE touch () INHERITS (event);
         CREATE TABLE tap () INHERITS (click, touch);
         INSERT INTO event VALUES (1); INSERT INTO click SELECT generate_series(1, 20);
         INSERT INTO tap SELECT generate_series(1, 300); ANALYZE event, click, touch, tap;",
    );
    let estimates =
        ["event", "click", "touch", "tap"].map(|it| all_of(&server, it)["row_estimate"].take());
    assert_eq!(estimates, [321, 320, 300, 300]);
}

#[test]
fn what_does_not_hold_is_marked_until_it_does() {
    let (database, server) = served(
        "CREATE EXTENSION btree_gist;
         CREATE TABLE price (id int, valid daterange, PRIMARY KEY (id, valid WITHOUT OVERLAPS));
         CREATE TABLE shop (id int PRIMARY KEY);
         CREATE TABLE sale (item int, at daterange, shop int, qty int,
             CONSTRAINT a FOREIGN KEY (item, PERIOD at) REFERENCES price (id, PERIOD valid),
             CONSTRAINT b FOREIGN KEY (shop) REFERENCES shop NOT ENFORCED, CONSTRAINT c CHECK (qty > 0) NOT ENFORCED);
         ALTER TABLE sale ADD CONSTRAINT d CHECK (qty < 9) NOT VALID, ADD CONSTRAINT e NOT NULL qty NOT VALID;",
    );
    let facts = || {
        let sale = server.describe("sale");
        let keys = ["CONSTRAINT_NAME", "PERIOD", "ENFORCED", "VALIDATED"];
        (pick(&sale["relations"], &keys).join(", "), sale["columns"][3]["IS_NULLABLE"].clone())
    };
    let marked = "a - - -, a true - -, b - false -, c - false -, d - - false, e - - false";
    assert_eq!(facts(), (marked.to_owned(), json!(true)));
    let joined = server.result("ivd__join_path", json!({"tables": "sale, price, shop"}));
    assert_has(&joined["paths"][0], &["sale.at && price.valid", "does not enforce sale.shop"]);
    assert_has(join(&server, "sale, price"), &["sale.item = price.id", " && "]);
    run(&database, "ALTER TABLE sale VALIDATE CONSTRAINT e;");
    assert_eq!(facts().1, false);
    run(
        &database,
        "ALTER TABLE sale VALIDATE CONSTRAINT d; ALTER TABLE sale ALTER CONSTRAINT b ENFORCED;",
    );
    assert_eq!(facts().0, "a - - -, a true - -, b - - -, c - false -, d - - -");
}

#[test]
fn a_partial_unique_index_stays_partial_while_its_table_is_locked() {
    let database = ivd_testbed::databases::postgres::BRAND.database().unwrap();
    run(
        &database,
        "CREATE TABLE card (usr int); CREATE UNIQUE INDEX ix ON card (usr) WHERE usr > 0;",
    );
    let _lock = database.hold("BEGIN; TRUNCATE card;").unwrap();
    assert_eq!(
        pick(&objects(&site(&database.url()).serve(), "ix"), &["PREDICATE"]),
        ["(expression)"]
    );
}
