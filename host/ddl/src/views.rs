//! Finds the types of views' columns, and what their `*` stands for, by resolving their queries.

use crate::draft::DraftTable;
use ivd_catalog::model::{Column, Table};
use ivd_catalog::names::{fold_case, position};
use ivd_catalog::{Catalog, Snapshot};
use ivd_sql::SnapshotSchema;
use std::collections::HashSet;

/// Each round settles one more layer of views over views.
const MAX_LAYERS: usize = 8;
/// As for `ivd__check_sql`.
const MAX_QUERY_BYTES: usize = 200_000;

/// `server` says which engine it is, and has no tables.
pub fn resolve(tables: &mut [DraftTable], server: &Catalog) {
    // Each view, and the words of its query, among which are the names of its tables.
    let mut pending: Vec<(usize, HashSet<String>)> = Vec::new();
    for (at, table) in tables.iter().enumerate() {
        let query = table.query.as_ref().filter(|it| it.len() <= MAX_QUERY_BYTES);
        pending.extend(query.map(|query| (at, words(query).collect())));
    }
    let mut changed: Option<HashSet<String>> = None;
    for _ in 0..MAX_LAYERS {
        let is_affected = |own: &HashSet<_>| changed.as_ref().is_none_or(|it| !it.is_disjoint(own));
        let views: Vec<_> = pending.iter().filter(|(_, own)| is_affected(own)).collect();
        let named: HashSet<_> = views.iter().flat_map(|(_, own)| own).collect();
        let is_named = |it: &&Table| words(&it.bare_name).all(|word| named.contains(&word));
        let needed = tables.iter().map(|it| &it.table).filter(is_named).cloned().collect();
        let catalog = Catalog { tables: needed, ..server.clone() };
        let Some(snapshot) = Snapshot::build(catalog).ok().filter(|_| !views.is_empty()) else {
            break;
        };
        let schema = SnapshotSchema::new(&snapshot, "");
        let Some(dialect) = schema.dialect() else { break };
        let mut now_changed = HashSet::new();
        for (at, _) in views {
            let view = &mut tables[*at];
            let analysis =
                ivd_sql::analyze(view.query.as_deref().unwrap_or_default(), &dialect, &schema);
            let Some(query) = analysis.plans.first().and_then(|it| it.queries.first()) else {
                continue;
            };
            let outputs = query.outputs.iter().map(|it| Column {
                name: it.name.to_string(),
                data_type: it.data_type.spelled.as_deref().map(str::to_owned),
                ..Column::default()
            });
            if !query.is_open && merge(&mut view.table.columns, outputs.collect()) {
                now_changed.extend(words(&view.table.bare_name));
            }
        }
        changed = Some(now_changed);
    }
    for DraftTable { table, described, query, .. } in tables {
        for Column { name, description, .. } in described.drain(..) {
            if let Some(at) = position(table.columns.iter().map(|it| it.name.as_str()), &name) {
                table.columns[at].description = description;
            }
        }
        if query.is_some() && table.columns.is_empty() {
            let note = "Its columns could not be told from its query in the schema file.";
            table.note.get_or_insert_with(|| note.to_owned());
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
        .filter(|it| !it.is_empty())
        .map(fold_case)
}

/// The names that the script states stay. Says whether anything was learned.
fn merge(columns: &mut Vec<Column>, outputs: Vec<Column>) -> bool {
    let before = columns.clone();
    if columns.is_empty() && outputs.iter().all(|it| !it.name.is_empty()) {
        *columns = outputs;
    } else if columns.len() == outputs.len() {
        for (column, output) in columns.iter_mut().zip(outputs) {
            column.data_type = column.data_type.take().or(output.data_type);
        }
    }
    *columns != before
}
