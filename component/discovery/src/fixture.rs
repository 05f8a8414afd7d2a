//! Small catalogs for tests, with their indexes.

use crate::prepare;
use ivd_catalog::model::{
    Column, Constraint, FOREIGN_KEY, KeyColumn, PRIMARY_KEY, TABLE, Table, UNIQUE,
};
use ivd_catalog::{Blobs, Catalog, Snapshot, Supplement};

pub struct Fixture {
    pub snapshot: Snapshot,
    pub blobs: Blobs,
}

/// Reads `name: *key column>target !unique column:TYPE`. A column is an integer unless it says so.
fn table(catalog: &Catalog, text: &str) -> Table {
    let (name, columns) = text.split_once(": ").unwrap();
    let mut table = catalog.new_table(None, name.trim(), TABLE);
    let key = |kind: &str, names: &[&str]| Constraint {
        kind: kind.to_owned(),
        columns: names.iter().map(|name| KeyColumn::new(*name, None)).collect(),
        ..Constraint::default()
    };
    let mut primary = Vec::new();
    for text in columns.split_whitespace() {
        let (rest, target) = text.split_once('>').unwrap_or((text, ""));
        let (name, data_type) = rest.split_once(':').unwrap_or((rest, "INT"));
        let name = name.trim_start_matches(['*', '!']);
        primary.extend(text.starts_with('*').then_some(name));
        table.constraints.extend(text.starts_with('!').then(|| key(UNIQUE, &[name])));
        if !target.is_empty() {
            let referenced_table = Some(target.to_owned());
            table.constraints.push(Constraint { referenced_table, ..key(FOREIGN_KEY, &[name]) });
        }
        let data_type = Some(data_type.to_owned());
        table.columns.push(Column { name: name.to_owned(), data_type, ..Column::default() });
    }
    table.constraints.extend((!primary.is_empty()).then(|| key(PRIMARY_KEY, &primary)));
    table
}

impl Fixture {
    /// Tables have `;` between them.
    pub fn new(tables: &str) -> Self {
        Self::with(tables, |_, _| {})
    }

    pub fn with(tables: &str, change: impl FnOnce(&mut Catalog, &mut Supplement)) -> Self {
        let (mut catalog, mut supplement) = (Catalog::default(), Supplement::default());
        catalog.tables = tables.split(';').map(|text| table(&catalog, text)).collect();
        change(&mut catalog, &mut supplement);
        catalog.resolve_keys().unwrap();
        catalog.declare_foreign_keys();
        let snapshot = Snapshot::build_with(catalog, supplement).unwrap();
        Self { blobs: Blobs::build(prepare(&*snapshot, "NS_")).unwrap(), snapshot }
    }

    pub fn id(&self, name: &str) -> u32 {
        self.snapshot.lookup(name)[0]
    }

    pub fn name(&self, id: u32) -> &str {
        &self.snapshot.table(id).unwrap().name
    }
}
