//! Lays the rows of the `IVD$` views over the engine's own catalog. What the views have no place
//! for, such as indexes and routines, stays as the engine gave it.

use super::view_row::{ViewRow, view_rows};
use super::views::{VIEWS, View, ViewRows};
use crate::engines::{Result, Rows};
use crate::options::CatalogMode;
use ivd_catalog::model::{
    Attribute, CHECK, Caption, Column, Constraint, Gap, KeyColumn, Listing, Mode, Object, Part,
    TABLE, Table,
};
use ivd_catalog::{Catalog, TableFinder};
use std::collections::BTreeMap;

const REF_TABLE: &str = "NS_REF_TABLE";
const CHECK_CLAUSE: &str = "CHECK_CLAUSE";

pub fn apply(catalog: &mut Catalog, rows: ViewRows, mode: CatalogMode) -> Result<()> {
    catalog.mode = Mode::Ivd;
    let [objects, tables, columns, relations, attributes, captions] = std::array::from_fn(|at| {
        usable(&VIEWS[at], &rows.0[at], mode, &mut catalog.gaps).map(|rows| (&VIEWS[at], rows))
    });
    let plain = |(view, rows)| view_rows(view, rows, None);

    if let Some(rows) = tables {
        catalog.tables = read_tables(catalog, plain(rows))?;
    }
    let mut owners =
        Owners { finder: TableFinder::new(&catalog.tables)?, tables: &mut catalog.tables };
    if let Some((view, rows)) = columns {
        owners.replace(view_rows(view, rows, Some(REF_TABLE)), set_columns);
    }
    let [_, _, column_rows, ..] = &rows.0;
    let declares = |rows: &&Rows| {
        ["TABLE_NAME", "COLUMN_NAME", REF_TABLE].iter().all(|name| rows.position(name).is_some())
    };
    let declarations = column_rows.as_ref().ok().filter(declares);
    match declarations {
        Some(rows) => owners.replace(view_rows(&VIEWS[2], rows, None), set_ref_tables),
        None if columns.is_some() => catalog.gaps.push(Gap {
            part: Part::RefTables,
            source: format!("{}.{REF_TABLE}", VIEWS[2].name),
            reason: "does not exist (Netsim added it in catalog version 29)".to_owned(),
            substituted: false,
        }),
        None => {}
    }
    if let Some((view, rows)) = relations {
        owners.replace(view_rows(view, rows, Some(CHECK_CLAUSE)), set_constraints);
    }
    if let Some(rows) = attributes {
        owners.replace(plain(rows), |table, rows| {
            table.attributes = rows.iter().filter_map(attribute).collect()
        });
    }
    if let Some(rows) = captions {
        owners.replace(plain(rows), |table, rows| {
            table.captions = rows.iter().map(caption).collect()
        });
    }
    catalog.objects = objects.map(|rows| plain(rows).iter().filter_map(object).collect());
    Ok(())
}

/// A view's rows if it has every column, and else a gap.
fn usable<'a>(
    view: &View,
    rows: &'a Result<Rows, String>,
    mode: CatalogMode,
    gaps: &mut Vec<Gap>,
) -> Option<&'a Rows> {
    let reason = match rows {
        Err(reason) => reason.clone(),
        Ok(rows) => {
            let lacking = view.columns.iter().filter(|name| rows.position(name).is_none());
            match lacking.copied().collect::<Vec<_>>().as_slice() {
                [] => return Some(rows),
                names => format!("has no column {}", names.join(", ")),
            }
        }
    };
    let has_native = !matches!(view.part, Part::Attributes | Part::Localization);
    let substituted = has_native && mode == CatalogMode::Auto;
    gaps.push(Gap { part: view.part, source: view.name.to_owned(), reason, substituted });
    None
}

struct Owners<'a> {
    finder: TableFinder,
    tables: &'a mut [Table],
}

impl Owners<'_> {
    /// Calls `set` for every table, with the rows that name it in `ORDINAL_POSITION` order.
    fn replace<'r>(&mut self, rows: Vec<ViewRow<'r>>, set: impl Fn(&mut Table, &[ViewRow<'r>])) {
        let mut owned: Vec<Vec<ViewRow<'r>>> = self.tables.iter().map(|_| Vec::new()).collect();
        for row in rows {
            if let Some(at) = row.name("TABLE_NAME").and_then(|name| self.finder.find(&name)) {
                owned[at].push(row);
            }
        }
        for (table, mut rows) in self.tables.iter_mut().zip(owned) {
            rows.sort_by_cached_key(|row| {
                (row.number("ORDINAL_POSITION"), row.name("COLUMN_NAME"), row.cells())
            });
            set(table, &rows);
        }
    }
}

fn read_tables(native: &Catalog, rows: Vec<ViewRow<'_>>) -> Result<Vec<Table>> {
    let finder = TableFinder::new(&native.tables)?;
    let table = |row: &ViewRow<'_>| {
        let name = row.name("TABLE_NAME")?;
        let known = finder.find(&name).map(|at| native.tables[at].clone());
        let mut table = known.unwrap_or_else(|| native.new_table(None, &name, TABLE));
        let is_qualified =
            table.schema.is_some() && name.len() > table.bare_name.len() && name.contains('.');
        if !is_qualified {
            table.bare_name.clone_from(&name);
        }
        Some(Table {
            kind: row
                .word("TABLE_TYPE")
                .map_or(table.kind, |kind| kind.replace("BASE TABLE", TABLE)),
            description: row.prose("DESCRIPTION"),
            extra: row.extra(),
            note: None,
            name,
            ..table
        })
    };
    let mut tables: Vec<Table> = rows.iter().filter_map(table).collect();
    tables.sort_unstable();
    tables.dedup_by(|a, b| a.name == b.name);
    Ok(tables)
}

fn set_columns(table: &mut Table, rows: &[ViewRow<'_>]) {
    let column = |row: &ViewRow<'_>| {
        let name = row.name("COLUMN_NAME")?;
        let native = table.column_position(&name).map(|at| table.columns[at].clone());
        Some(Column {
            name,
            data_type: row.name("DATA_TYPE"),
            nullable: row.flag("IS_NULLABLE"),
            default_value: row.name("DEFAULT_VALUE"),
            description: row.prose("DESCRIPTION"),
            ref_tables: Vec::new(),
            extra: row.extra(),
            ..native.unwrap_or_default()
        })
    };
    table.columns = rows.iter().filter_map(column).collect();
    table.columns.dedup_by(|a, b| a.name == b.name);
}

fn set_ref_tables(table: &mut Table, rows: &[ViewRow<'_>]) {
    for row in rows {
        let column = row.name("COLUMN_NAME").and_then(|name| table.column_position(&name));
        if let Some((at, target)) = column.zip(row.name(REF_TABLE)) {
            table.columns[at].ref_tables = vec![target];
        }
    }
}

fn set_constraints(table: &mut Table, rows: &[ViewRow<'_>]) {
    let mut constraints: BTreeMap<_, Constraint> = BTreeMap::new();
    for row in rows {
        let head = Constraint {
            name: row.name("CONSTRAINT_NAME").unwrap_or_default(),
            kind: row.word("CONSTRAINT_TYPE").unwrap_or_default(),
            referenced_table: row.name("REFERENCED_TABLE"),
            check_clause: row.name(CHECK_CLAUSE),
            ..Constraint::default()
        };
        let constraint = constraints.entry(head.clone()).or_insert(head);
        match row.name("COLUMN_NAME").filter(|_| constraint.kind != CHECK) {
            Some(name) => {
                let referenced = row.name("REFERENCED_COLUMN");
                constraint.columns.push(KeyColumn { name, referenced, extra: row.extra() });
            }
            None => constraint.extra = row.extra(),
        }
    }
    let native = std::mem::replace(&mut table.constraints, constraints.into_values().collect());
    // The view has no column for a check's condition, but the engine knows it.
    for check in table.constraints.iter_mut().filter(|it| it.check_clause.is_none()) {
        let twin = native.iter().find(|it| it.kind == check.kind && it.name == check.name);
        check.check_clause = twin.and_then(|twin| twin.check_clause.clone());
    }
}

fn attribute(row: &ViewRow<'_>) -> Option<Attribute> {
    Some(Attribute {
        column: row.name("COLUMN_NAME"),
        name: row.name("ATTRIBUTE_NAME")?,
        value: row.text("ATTRIBUTE_VALUE"),
        filter: row.name("FILTER_TEXT"),
        extra: row.extra(),
    })
}

fn caption(row: &ViewRow<'_>) -> Caption {
    Caption {
        column: row.name("COLUMN_NAME"),
        language: row.name("LANGUAGE_CODE"),
        caption: row.prose("CAPTION"),
        description: row.prose("DESCRIPTION"),
        extra: row.extra(),
    }
}

fn object(row: &ViewRow<'_>) -> Option<Object> {
    let is_system = row.flag("SYSTEM_FLAG") == Some(true);
    Some(Object {
        kind: row.word("OBJECT_TYPE")?.replace("BASE TABLE", TABLE),
        name: row.name("OBJECT_NAME")?,
        parent: row.name("PARENT_NAME"),
        description: row.prose("DESCRIPTION"),
        listing: if is_system { Listing::System } else { Listing::Listed },
        schema: None,
        extra: row.extra(),
    })
}
