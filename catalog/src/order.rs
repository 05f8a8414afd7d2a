//! Puts a catalog in its one order, whatever order the database gave its rows in.

use crate::Catalog;
use crate::keys::{name_constraints, respell};
use crate::model::Table;
use std::collections::HashMap;

pub(crate) fn sort(catalog: &mut Catalog) {
    catalog.tables.iter_mut().for_each(sort_table);
    catalog.tables.sort_unstable();
    catalog.gaps.sort_unstable();
    catalog.indexes.sort_unstable();
    catalog.triggers.sort_unstable();
    catalog.routines.sort_unstable();
    catalog.definitions.sort_unstable();
}

fn sort_table(table: &mut Table) {
    name_constraints(table);
    table.annotated_references.sort_unstable();
    table.annotated_references.dedup();
    for column in &mut table.columns {
        column.ref_tables.sort_unstable();
        column.ref_tables.dedup();
    }
    let attributes = std::mem::take(&mut table.attributes);
    table.attributes = in_column_order(attributes, table, |row| &mut row.column);
    let captions = std::mem::take(&mut table.captions);
    table.captions = in_column_order(captions, table, |row| &mut row.column);
}

/// The table's own rows, then each column's, then those of columns that the table lacks.
fn in_column_order<Row: Ord>(
    rows: Vec<Row>,
    table: &Table,
    column_of: fn(&mut Row) -> &mut Option<String>,
) -> Vec<Row> {
    if rows.is_empty() {
        return rows;
    }
    let exact: HashMap<&String, usize> = table.columns.iter().map(|it| &it.name).zip(0..).collect();
    let place = |mut row: Row| {
        let position = column_of(&mut row).as_mut().map(|name| {
            exact.get(&*name).copied().unwrap_or_else(|| {
                respell(name, table);
                table.column_position(name).unwrap_or(usize::MAX)
            })
        });
        (position, row)
    };
    let mut placed: Vec<_> = rows.into_iter().map(place).collect();
    placed.sort_unstable();
    placed.into_iter().map(|(_, row)| row).collect()
}
