//! Tables and views, with their columns, indexes and constraints.

use super::select::Row;
use super::session::Transaction;
use super::source;
use super::types::{Types, with_type};
use crate::engines::{Result, columns};
use ivd_catalog::Catalog;
use ivd_catalog::codes::listed_values;
use ivd_catalog::model::{
    CHECK, Column, Constraint, Field, Index, KeyColumn, TABLE, Table, VIEW, Value,
};
use ivd_catalog::names::mentions;
use ivd_catalog::relationships::{ENFORCED, INACTIVE};
use std::collections::HashMap;

type Tables = HashMap<String, Table>;

/// The catalog must have its domains already.
pub fn read(transaction: &mut Transaction<'_>, types: &Types, catalog: &mut Catalog) -> Result<()> {
    let tables = transaction.select(include_str!("sql/tables.sql"), |row| {
        let kind = match row.number("RDB$RELATION_TYPE") {
            _ if row.flag("IS_VIEW") => VIEW,
            Some(2) => "EXTERNAL TABLE",
            Some(4 | 5) => "GLOBAL TEMPORARY TABLE",
            _ => TABLE,
        };
        let table = Table {
            description: row.text("RDB$DESCRIPTION"),
            source: row.text("RDB$VIEW_SOURCE").map(|sql| sql.trim().to_owned()),
            ..catalog.new_table(None, &row.name("TABLE_NAME"), kind)
        };
        let may_add_nulls = kind == VIEW
            && (row.flag("INDIRECT_SOURCES")
                || table.source.as_deref().is_none_or(has_outer_join_or_union));
        (table, may_add_nulls)
    })?;
    let lax_views = tables.iter().filter(|(_, may_add_nulls)| *may_add_nulls);
    let lax_views: Vec<_> = lax_views.map(|(view, _)| view.name.clone()).collect();
    let mut tables: Tables = tables.into_iter().map(|(it, _)| (it.name.clone(), it)).collect();
    read_columns(transaction, types, &domain_values(catalog), &mut tables)?;
    // A view's column has the NOT NULL of the column beneath it, unless the query may undo that.
    for name in lax_views {
        let columns = tables.get_mut(&name).into_iter().flat_map(|view| &mut view.columns);
        columns.for_each(|column| column.nullable = Some(true));
    }
    let indexes = read_indexes(transaction, &mut tables)?;
    read_constraints(transaction, &indexes, &mut tables)?;
    catalog.indexes = indexes.into_values().collect();
    catalog.tables = tables.into_values().collect();
    Ok(())
}

fn has_outer_join_or_union(sql: &str) -> bool {
    ["LEFT", "RIGHT", "FULL", "UNION"].iter().any(|word| mentions(sql, word))
}

/// By name, for the domains whose check is `VALUE IN (…)`.
fn domain_values(catalog: &Catalog) -> HashMap<&str, Vec<String>> {
    let lists = catalog.definitions.iter().filter_map(|domain| {
        let check = domain.extra.iter().find(|field| field.name == "CHECK_CLAUSE")?;
        let (_, values) = listed_values(&check.value.to_string(), &catalog.dialect).pop()?;
        Some((domain.name.as_str(), values))
    });
    lists.collect()
}

fn read_columns(
    transaction: &mut Transaction<'_>,
    types: &Types,
    domain_values: &HashMap<&str, Vec<String>>,
    tables: &mut Tables,
) -> Result<()> {
    let mut places: HashMap<String, Vec<Option<i64>>> = HashMap::new();
    transaction.select(&with_type(include_str!("sql/columns.sql")), |row| {
        let name = row.name("TABLE_NAME");
        let Some(table) = tables.get_mut(&name) else { return };
        let enum_values = domain_values.get(&*row.name("CHECKED_DOMAIN")).cloned();
        let mut column =
            Column { enum_values: enum_values.unwrap_or_default(), ..column(&row, types) };
        if table.kind == VIEW {
            (column.default_value, column.generated) = (None, None);
        }
        let (places, place) = (places.entry(name).or_default(), row.number("RDB$FIELD_POSITION"));
        columns::insert(&mut table.columns, places, place, column);
    })?;
    Ok(())
}

fn column(row: &Row<'_>, types: &Types) -> Column {
    let expression = || row.text("RDB$COMPUTED_SOURCE").map(source::expression).unwrap_or_default();
    let identity = |kind| if kind == 0 { "ALWAYS" } else { "BY DEFAULT" }.to_owned();
    Column {
        name: row.name("COLUMN_NAME"),
        data_type: types.spell(row),
        nullable: Some(!row.flag("IS_REQUIRED") && !row.flag("BASE_IS_REQUIRED")),
        default_value: row.text("DEFAULT_SOURCE").map(source::default_value),
        description: row.text("RDB$DESCRIPTION"),
        generated: row.flag("IS_COMPUTED").then(expression),
        identity: row.number("RDB$IDENTITY_TYPE").map(identity),
        ..Column::default()
    }
}

/// By name. Their statistics give the tables their row estimates.
fn read_indexes(
    transaction: &mut Transaction<'_>,
    tables: &mut Tables,
) -> Result<HashMap<String, Index>> {
    let condition = if transaction.major_version() >= 5 { "i.RDB$CONDITION_SOURCE" } else { "''" };
    let sql = include_str!("sql/indexes.sql").replace("{condition}", condition);
    let mut segments = transaction.select(&sql, |row| {
        let name = row.name("INDEX_NAME");
        let expression = row.text("RDB$EXPRESSION_SOURCE").map(source::expression);
        let flags = [("DESCENDING", "RDB$INDEX_TYPE"), (INACTIVE, "RDB$INDEX_INACTIVE")];
        let flags = flags.into_iter().filter(|(_, column)| row.flag(column));
        let index = Index {
            table: row.name("TABLE_NAME"),
            unique: row.flag("RDB$UNIQUE_FLAG"),
            columns: expression.or(row.text("COLUMN_NAME")).into_iter().collect(),
            predicate: row.text("PREDICATE").map(|sql| source::after("WHERE", &sql)),
            description: row.text("RDB$DESCRIPTION"),
            system: name.starts_with("RDB$"),
            extra: flags
                .map(|(flag, _)| Field { name: flag.into(), value: Value::Boolean(true) })
                .collect(),
            name,
        };
        let selectivity = row.name("RDB$STATISTICS").parse::<f64>().ok().filter(|it| *it > 0.0);
        (row.number("RDB$FIELD_POSITION"), selectivity, index)
    })?;
    segments.sort_by_key(|(position, ..)| *position);
    let mut indexes: HashMap<String, Index> = HashMap::new();
    for (_, selectivity, segment) in segments {
        let Some(table) = tables.get_mut(&segment.table) else { continue };
        // Selectivity is one over the number of keys, and a whole, unique index has a key per row.
        if segment.unique && segment.predicate.is_none() && is_active(&segment) {
            let keys = selectivity.map(|selectivity| selectivity.recip().round() as u64);
            table.row_estimate = table.row_estimate.max(keys);
        }
        match indexes.get_mut(&segment.name) {
            Some(index) => index.columns.extend(segment.columns),
            None => drop(indexes.insert(segment.name.clone(), segment)),
        }
    }
    Ok(indexes)
}

fn is_active(index: &Index) -> bool {
    index.extra.iter().all(|field| field.name != INACTIVE)
}

fn read_constraints(
    transaction: &mut Transaction<'_>,
    indexes: &HashMap<String, Index>,
    tables: &mut Tables,
) -> Result<()> {
    let constraints = transaction.select(include_str!("sql/constraints.sql"), |row| {
        let index = |column| indexes.get(&row.text(column)?);
        let (own, target) = (index("INDEX_NAME"), index("TARGET_INDEX"));
        // A restore that fails half way leaves a key's index off, and the key with it.
        let unenforced = own.filter(|own| !is_active(own));
        let unenforced =
            unenforced.map(|_| Field { name: ENFORCED.into(), value: Value::Boolean(false) });
        let extra: Vec<_> = unenforced.into_iter().collect();
        let columns = own.iter().flat_map(|own| own.columns.iter().enumerate());
        let columns = columns.map(|(at, name)| {
            let referenced = target.and_then(|target| target.columns.get(at).cloned());
            KeyColumn { name: name.clone(), referenced, extra: extra.clone() }
        });
        let kind = row.name("RDB$CONSTRAINT_TYPE");
        let clause = row.text("RDB$TRIGGER_SOURCE").filter(|_| kind == CHECK);
        let constraint = Constraint {
            name: row.name("CONSTRAINT_NAME"),
            columns: columns.collect(),
            referenced_table: target.map(|target| target.table.clone()),
            check_clause: clause.map(source::condition),
            extra,
            kind,
        };
        (row.name("TABLE_NAME"), constraint)
    })?;
    for (table, constraint) in constraints {
        let Some(table) = tables.get_mut(&table) else { continue };
        // A check is two triggers, and so two rows.
        if table.constraints.last() != Some(&constraint) {
            table.constraints.push(constraint);
        }
    }
    Ok(())
}
