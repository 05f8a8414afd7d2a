//! Indexes and constraints.

use super::builder::CatalogBuilder;
use super::session::{Row, Session};
use super::text;
use crate::engines::{Result, remote};
use ivd_catalog::model::{
    CHECK, Constraint, FOREIGN_KEY, Field, Index, KeyColumn, PRIMARY_KEY, UNIQUE, Value,
};
use ivd_catalog::relationships::ENFORCED;
use std::collections::{BTreeMap, HashMap};

const PRIMARY: &str = "PRIMARY";

/// Things with parts, by their table's position and their name. The parts come in any order.
struct Groups<Head, Part>(BTreeMap<(usize, String), (Head, BTreeMap<u32, Part>)>);

impl<Head, Part> Groups<Head, Part> {
    /// After its table, `row` has the name of the thing and the number of the part.
    fn add(
        &mut self,
        builder: &CatalogBuilder,
        row: &Row,
        head: impl FnOnce() -> Head,
        part: Part,
    ) {
        if let Some(table) = builder.position(row) {
            let group = self.0.entry((table, row.text(2).into()));
            let (_, parts) = group.or_insert_with(|| (head(), BTreeMap::new()));
            parts.insert(row.number(3).unwrap_or(0), part);
        }
    }
}

pub fn read(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    read_indexes(session, builder)?;
    read_foreign_keys(session, builder)?;
    if builder.server.is_mariadb {
        session.each(
            "CHECK_CONSTRAINTS",
            "CONSTRAINT_SCHEMA",
            "TABLE_NAME, CONSTRAINT_NAME, CHECK_CLAUSE",
            |row| {
                add_check(builder, row, &row.text(3), true);
            },
        )?;
    } else if builder.server.is_at_least((8, 0, 16), None) {
        read_mysql_checks(session, builder)?;
    }
    Ok(())
}

/// A part of an index.
enum Term {
    /// With the number of characters that are indexed, where that is not all.
    Column(String, Option<u32>),
    Expression(String),
}

/// A unique index is a constraint too, unless it is on an expression. One on a prefix is: values
/// that differ there differ as a whole.
fn read_indexes(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    let expression =
        if builder.server.is_at_least((8, 0, 13), None) { "EXPRESSION" } else { "NULL" };
    let columns = format!(
        "TABLE_NAME, INDEX_NAME, SEQ_IN_INDEX, NON_UNIQUE, INDEX_COMMENT, COLUMN_NAME, \
         {expression}, IF(INDEX_TYPE = 'SPATIAL', NULL, SUB_PART)"
    );
    let mut indexes = Groups(BTreeMap::new());
    session.each("STATISTICS", "TABLE_SCHEMA", &columns, |row| {
        let term = match row.filled(6) {
            Some(column) => Term::Column(column, row.number(8)),
            None => Term::Expression(text::condition(&builder.server, &row.text(7))),
        };
        indexes.add(builder, row, || (row.text(4) == "0", row.filled(5)), term);
    })?;
    for ((table, name), ((unique, description), terms)) in indexes.0 {
        let table = &mut builder.catalog.tables[table];
        let key = terms.values().map(|term| match term {
            Term::Column(column, _) if unique => Some(KeyColumn::new(column, None)),
            _ => None,
        });
        if let Some(columns) = key.collect() {
            let kind = if name == PRIMARY { PRIMARY_KEY } else { UNIQUE }.to_owned();
            let name = name.clone();
            table.constraints.push(Constraint { name, kind, columns, ..Constraint::default() });
        }
        let extra = prefix_lengths(terms.values()).into_iter().collect();
        let columns = terms.into_values().map(|(Term::Column(it, _) | Term::Expression(it))| it);
        builder.catalog.indexes.push(Index {
            table: table.name.clone(),
            system: name == PRIMARY,
            name,
            unique,
            columns: columns.collect(),
            predicate: None,
            description,
            extra,
        });
    }
    Ok(())
}

fn prefix_lengths<'a>(terms: impl Iterator<Item = &'a Term>) -> Option<Field> {
    let prefixes = terms.filter_map(|term| match term {
        Term::Column(column, Some(length)) => Some(format!("{column}({length})")),
        _ => None,
    });
    let list = prefixes.reduce(|list, prefix| format!("{list}, {prefix}"))?;
    Some(Field { name: "PREFIX_LENGTHS".to_owned(), value: Value::Text(list) })
}

fn read_foreign_keys(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    let columns = "TABLE_NAME, CONSTRAINT_NAME, ORDINAL_POSITION, COLUMN_NAME, \
                   REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME";
    let mut keys = Groups(BTreeMap::new());
    let loaded = session.target.schemas.clone();
    let is_foreign = "REFERENCED_TABLE_NAME IS NOT NULL";
    session.each_where("KEY_COLUMN_USAGE", "TABLE_SCHEMA", columns, is_foreign, |row| {
        let target = || remote::key_target(&builder.catalog, &loaded, &row.text(5), &row.text(6));
        keys.add(builder, row, target, KeyColumn::new(row.text(4), row.filled(7)));
    })?;
    for ((table, name), (target, columns)) in keys.0 {
        builder.catalog.tables[table].constraints.push(Constraint {
            name,
            kind: FOREIGN_KEY.to_owned(),
            columns: columns.into_values().collect(),
            referenced_table: Some(target),
            ..Constraint::default()
        });
    }
    Ok(())
}

/// MySQL lists a check without its table, since its name is unique in the schema.
fn read_mysql_checks(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    let mut clauses = HashMap::new();
    session.each(
        "CHECK_CONSTRAINTS",
        "CONSTRAINT_SCHEMA",
        "CONSTRAINT_NAME, CHECK_CLAUSE",
        |row| {
            clauses.insert((row.filled(0), row.filled(1)), row.text(2).into_owned());
        },
    )?;
    let (columns, is_check) =
        ("TABLE_NAME, CONSTRAINT_NAME, ENFORCED", "CONSTRAINT_TYPE = 'CHECK'");
    session.each_where("TABLE_CONSTRAINTS", "TABLE_SCHEMA", columns, is_check, |row| {
        if let Some(clause) = clauses.get(&(row.filled(0), row.filled(2))) {
            add_check(builder, row, clause, row.text(3) != "NO");
        }
    })
}

fn add_check(builder: &mut CatalogBuilder, row: &Row, clause: &str, is_enforced: bool) {
    let unenforced = Field { name: ENFORCED.to_owned(), value: Value::Boolean(false) };
    if let Some(table) = builder.position(row) {
        builder.catalog.tables[table].constraints.push(Constraint {
            name: row.text(2).into(),
            kind: CHECK.to_owned(),
            check_clause: Some(text::condition(&builder.server, clause)),
            extra: (!is_enforced).then_some(unenforced).into_iter().collect(),
            ..Constraint::default()
        });
    }
}
