//! Each warned query runs on generated rows in SQLite, and gives another answer than its twin.

use crate::{Problem, Severity, SnapshotSchema, check};
use ivd_catalog::meaning::StandingFilter;
use ivd_catalog::model::{
    Attribute, Column, Constraint, FOREIGN_KEY, KeyColumn, PRIMARY_KEY, TABLE,
};
use ivd_catalog::{Catalog, Snapshot, Supplement};
use rusqlite::Connection;
use rusqlite::types::Value;

/// Each table has the key `id`, and then these. `a>t` refers to `t`, and `a?` may be null.
const TABLES: &[(&str, i64, &str)] = &[
    ("client", 12, "city"),
    ("sale", 20, "client_id>client total status agent_id?"),
    ("line", 50, "sale_id>sale amount"),
    ("payment", 30, "sale_id>sale paid"),
    ("item", 10, "price deleted"),
    ("f_001_firm", 10, "code title region rating founded"),
    ("f_002_firm", 10, "code title region rating founded"),
    ("f_001_bill", 20, "firmref gross net issued due"),
    ("f_002_bill", 20, "firmref gross net issued due"),
];

struct Shop {
    snapshot: Snapshot,
    rows: Connection,
}

impl Shop {
    fn new() -> Self {
        let mut catalog = Catalog { dialect: "sqlite".to_owned(), ..Catalog::default() };
        let rows = Connection::open_in_memory().unwrap();
        let mut state = 7_u64;
        let mut random = |below: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % below
        };
        for (name, count, columns) in TABLES {
            let table = describe(&catalog, name, columns);
            let names: Vec<_> = table.columns.iter().map(|it| it.name.as_str()).collect();
            rows.execute_batch(&format!("CREATE TABLE {name} ({})", names.join(", "))).unwrap();
            for id in 1..=*count {
                let values = names[1..].iter().map(|column| match *column {
                    "status" => ["'CO'", "'DR'"][random(2) as usize].to_owned(),
                    "deleted" => random(2).to_string(),
                    "agent_id" if id % 3 == 0 => "NULL".to_owned(),
                    // So some rows have many referrers, and the last ones have none.
                    _ => (1 + random(8)).to_string(),
                });
                let values = values.collect::<Vec<_>>().join(", ");
                rows.execute_batch(&format!("INSERT INTO {name} VALUES ({id}, {values})")).unwrap();
            }
            catalog.tables.push(table);
        }
        catalog.tables[1].attributes.push(Attribute {
            column: Some("status".to_owned()),
            name: ivd_catalog::codes::ATTRIBUTE.to_owned(),
            value: Some("CO=Completed|DR=Drafted".to_owned()),
            ..Attribute::default()
        });
        let mut supplement = Supplement::default();
        let (table, condition) = ("item".to_owned(), "\"deleted\" = 0".to_owned());
        supplement.filters.push(StandingFilter { table, condition });
        Self { snapshot: Snapshot::build_with(catalog, supplement).unwrap(), rows }
    }

    fn check(&self, sql: &str) -> (Vec<Problem>, Vec<String>) {
        let schema = SnapshotSchema::new(&self.snapshot, "");
        let problems = check(sql, schema.dialect().as_ref(), &schema).problems;
        let notes = problems.notes();
        (problems.sorted(), notes)
    }

    fn answer(&self, sql: &str) -> Vec<String> {
        let mut statement = self.rows.prepare(sql).unwrap();
        let width = statement.column_count();
        let rows =
            statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect()).unwrap();
        let mut rows: Vec<_> =
            rows.map(|it: Result<Vec<Value>, _>| format!("{:?}", it.unwrap())).collect();
        rows.sort();
        rows
    }

    #[track_caller]
    fn assert_warns(&self, wrong: &str, told: &str, right: &str) {
        let (found, _) = self.check(wrong);
        let is_it = |it: &Problem| it.severity == Severity::Warning && it.message.contains(told);
        assert!(matches!(found.as_slice(), [only] if is_it(only)), "{wrong}: {found:?}");
        self.assert_passes(right);
        assert_ne!(self.answer(wrong), self.answer(right), "{wrong}");
    }

    #[track_caller]
    fn assert_passes(&self, sql: &str) {
        let (found, _) = self.check(sql);
        assert!(found.is_empty(), "{sql}: {found:?}");
        assert!(!self.answer(sql).is_empty(), "{sql}");
    }
}

fn describe(catalog: &Catalog, name: &str, columns: &str) -> ivd_catalog::model::Table {
    let key = |kind: &str, column: &str, target: Option<&str>| Constraint {
        kind: kind.to_owned(),
        columns: vec![KeyColumn::new(column.to_owned(), target.map(|_| "id".to_owned()))],
        referenced_table: target.map(str::to_owned),
        ..Constraint::default()
    };
    let mut table = catalog.new_table(None, name, TABLE);
    table.constraints.push(key(PRIMARY_KEY, "id", None));
    for text in ["id"].into_iter().chain(columns.split(' ')) {
        let (name, target) = text.split_once('>').map_or((text, None), |it| (it.0, Some(it.1)));
        table.constraints.extend(target.map(|_| key(FOREIGN_KEY, name, target)));
        let (name, nullable) = (name.trim_end_matches('?').to_owned(), Some(name.ends_with('?')));
        table.columns.push(Column { name, nullable, ..Column::default() });
    }
    table
}

const WITH_LINES: &str = "FROM sale s JOIN line l ON l.sale_id = s.id";

#[test]
fn an_aggregate_over_rows_that_a_join_multiplies_gets_a_warning() {
    let shop = Shop::new();
    let having_lines = "FROM sale s WHERE EXISTS (SELECT 1 FROM line l WHERE l.sale_id = s.id)";
    for aggregate in ["sum(s.total)", "avg(s.total)", "count(s.id)"] {
        let [wrong, right] =
            [WITH_LINES, having_lines].map(|it| format!("SELECT {aggregate} {it}"));
        shop.assert_warns(&wrong, "one sale may have many rows in line", &right);
    }
    shop.assert_warns(
        &format!("WITH wide AS (SELECT s.*, l.amount {WITH_LINES}) SELECT sum(total) FROM wide"),
        "multiplies",
        "SELECT sum(s.total) FROM sale s
         JOIN (SELECT sale_id, sum(amount) FROM line GROUP BY sale_id) l ON l.sale_id = s.id",
    );
}

#[test]
fn an_aggregate_that_no_repeat_changes_passes() {
    let shop = Shop::new();
    for list in [
        "sum(l.amount)",
        "sum(l.amount * s.total)",
        "max(s.total)",
        "count(*)",
        "count(DISTINCT s.id)",
    ] {
        shop.assert_passes(&format!("SELECT {list} {WITH_LINES}"));
    }
    for sql in [
        format!("SELECT s.id, count(s.id) {WITH_LINES} GROUP BY s.id"),
        format!("SELECT sum(s.total) {WITH_LINES} GROUP BY l.id"),
        format!(
            "SELECT sum(s.total) {WITH_LINES} AND l.id = (SELECT max(id) FROM line WHERE sale_id = s.id)"
        ),
        "SELECT sum(s.total) FROM sale s JOIN client c ON c.id = s.client_id".to_owned(),
        "SELECT sum(s.total) FROM sale s LEFT JOIN line l ON l.sale_id = s.id WHERE l.id IS NULL"
            .to_owned(),
    ] {
        shop.assert_passes(&sql);
    }
}

#[test]
fn two_one_to_many_joins_side_by_side_get_a_warning() {
    let (shop, both) = (Shop::new(), format!("{WITH_LINES} JOIN payment p ON p.sale_id = s.id"));
    let grouped = format!(
        "{WITH_LINES} JOIN (SELECT sale_id, sum(paid) AS paid FROM payment GROUP BY sale_id) p ON p.sale_id = s.id"
    );
    for (list, told) in [
        ("sum(l.amount)", "many rows in payment"),
        ("count(*)", "both line and payment"),
        ("s.id, l.amount, p.paid", "both line and payment"),
    ] {
        shop.assert_warns(
            &format!("SELECT {list} {both}"),
            told,
            &format!("SELECT {list} {grouped}"),
        );
    }
    shop.assert_passes(&format!("SELECT DISTINCT s.id {both}"));
    shop.assert_passes(&format!("SELECT 1 {WITH_LINES} JOIN client c ON c.id = s.client_id"));
}

#[test]
fn tables_with_no_join_condition_get_the_one_that_they_lack() {
    let shop = Shop::new();
    for from in ["sale s, client c WHERE c.city > 1", "sale s JOIN client c WHERE c.id = 2"] {
        let wrong = format!("SELECT s.id FROM {from}");
        shop.assert_warns(
            &wrong,
            "mean s.client_id = c.id?",
            &format!("{wrong} AND s.client_id = c.id"),
        );
    }
    for from in [
        "sale s CROSS JOIN client c",
        "sale s, (SELECT max(city) FROM client)",
        "sale s, client c WHERE s.total > c.city",
        "line l, client c WHERE c.id = 1",
        "line l JOIN client c ON c.city > 1",
    ] {
        shop.assert_passes(&format!("SELECT 1 FROM {from}"));
    }
}

#[test]
fn a_comparison_with_null_gets_a_warning() {
    let (shop, query) = (Shop::new(), |it| format!("SELECT id FROM sale WHERE agent_id {it}"));
    shop.assert_warns(&query("= NULL"), "Write IS NULL", &query("IS NULL"));
    shop.assert_warns(&query("<> NULL"), "Write IS NOT NULL", &query("IS NOT NULL"));
    shop.assert_warns(&query("NOT IN (1, NULL)"), "never true", &query("NOT IN (1)"));
}

#[test]
fn not_in_over_a_nullable_column_gets_a_warning() {
    let (shop, query) =
        (Shop::new(), |it| format!("SELECT id FROM client WHERE id NOT IN (SELECT {it})"));
    for right in
        ["agent_id FROM sale WHERE agent_id IS NOT NULL", "agent_id FROM sale WHERE agent_id > 0"]
    {
        shop.assert_warns(&query("agent_id FROM sale"), "NOT EXISTS", &query(right));
    }
    shop.assert_passes(&query("client_id FROM sale"));
}

#[test]
fn a_where_that_undoes_a_left_join_gets_a_warning() {
    let (shop, join) =
        (Shop::new(), "SELECT c.id, s.id FROM client c LEFT JOIN sale s ON s.client_id = c.id");
    for condition in ["s.total > 2", "s.status IN ('CO')", "(s.total = 1 OR abs(s.agent_id) > 1)"] {
        shop.assert_warns(
            &format!("{join} WHERE {condition}"),
            "ON",
            &format!("{join} AND {condition}"),
        );
    }
    for condition in
        ["s.id IS NULL", "s.total > 2 OR s.id IS NULL", "coalesce(s.total, 0) < 5", "c.city > 1"]
    {
        shop.assert_passes(&format!("{join} WHERE {condition}"));
    }
}

#[test]
fn a_literal_outside_the_codes_gets_the_code_whose_label_it_resembles() {
    let (shop, query) = (Shop::new(), |it| format!("SELECT id FROM sale WHERE status {it}"));
    shop.assert_warns(&query("= 'Completed'"), "Did you mean 'CO'?", &query("= 'CO'"));
    shop.assert_warns(
        &query("IN ('CO', 'draft')"),
        "Did you mean 'DR'?",
        &query("IN ('CO', 'DR')"),
    );
    shop.assert_warns(&query("<> 'XX'"), "CO=Completed|DR=Drafted", &query("<> 'DR'"));
}

#[test]
fn a_missing_standing_filter_is_spelled_out() {
    let (shop, query) = (Shop::new(), "SELECT sum(price) FROM item i");
    shop.assert_warns(
        query,
        "Did you mean i.deleted = 0?",
        &format!("{query} WHERE i.deleted = 0"),
    );
    shop.assert_passes(&format!("{query} WHERE deleted = 1"));
    shop.assert_passes("SELECT price FROM (SELECT * FROM item) WHERE deleted = 0");
}

#[test]
fn a_join_of_two_variants_gets_the_table_that_belongs() {
    let query =
        |firm| format!("SELECT b.id, f.title FROM f_001_bill b JOIN {firm} f ON f.id = b.firmref");
    let shop = Shop::new();
    shop.assert_warns(&query("f_002_firm"), "Did you mean f_001_firm?", &query("f_001_firm"));
    shop.assert_passes("SELECT 1 FROM f_001_firm a JOIN f_002_firm b ON a.code = b.code");
}

#[test]
fn a_join_against_the_keys_gets_the_declared_one() {
    let (shop, query) =
        (Shop::new(), |it| format!("SELECT s.id, c.id FROM sale s JOIN client c {it}"));
    for wrong in ["ON s.id = c.id", "USING (id)", "ON s.client_id = c.city"] {
        shop.assert_warns(
            &query(wrong),
            "mean s.client_id = c.id?",
            &query("ON s.client_id = c.id"),
        );
    }
}

#[test]
fn a_join_that_nothing_declares_is_noted_and_not_advised_against() {
    let shop = Shop::new();
    let (problems, notes) = shop.check("SELECT 1 FROM sale s JOIN client c ON c.id = s.agent_id");
    assert!(problems.is_empty(), "{problems:?}");
    assert!(
        matches!(&notes[..], [only] if only.contains("sale.agent_id = client.id")),
        "{notes:?}"
    );
    for known in [WITH_LINES, "FROM line l JOIN payment p ON p.sale_id = l.sale_id"] {
        assert_eq!(shop.check(&format!("SELECT 1 {known}")).1, [""; 0]);
    }
}
