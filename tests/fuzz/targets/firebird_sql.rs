//! The checker rewrites Firebird's own forms before it parses them, in both dialects.
#![no_main]

use ivd_catalog::model::{Column, TABLE};
use ivd_catalog::{Catalog, Snapshot};
use ivd_sql::SnapshotSchema;
use std::sync::LazyLock;

static SNAPSHOTS: LazyLock<[Snapshot; 2]> =
    LazyLock::new(|| ["firebird", "firebird-1"].map(snapshot));

fn snapshot(dialect: &str) -> Snapshot {
    let (engine, dialect) = ("firebird".to_owned(), dialect.to_owned());
    let mut catalog = Catalog { engine, dialect, ..Catalog::default() };
    for name in ["T", "U"] {
        let mut table = catalog.new_table(None, name, TABLE);
        table.columns = ["A", "B"].map(|it| Column { name: it.into(), ..Column::default() }).into();
        catalog.tables.push(table);
    }
    Snapshot::build(catalog).expect("it is small")
}

libfuzzer_sys::fuzz_target!(|sql: &str| {
    for snapshot in &*SNAPSHOTS {
        let schema = SnapshotSchema::new(snapshot, "NS_");
        ivd_sql::check(sql, schema.dialect().as_ref(), &schema);
    }
});
