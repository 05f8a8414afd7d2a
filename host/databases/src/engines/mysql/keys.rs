//! Indexes and constraints.

use super::native::Draft;
use super::session::{Row, Session};
use super::text;
use crate::engines::{Result, remote};
use ivd_catalog::model::{CHECK, Constraint, FOREIGN_KEY, Index, KeyColumn, PRIMARY_KEY, UNIQUE};
use std::collections::{BTreeMap, HashMap};

const PRIMARY: &str = "PRIMARY";

/// Things with parts, by their table's position and their name. The parts come in any order.
struct Groups<Head, Part>(BTreeMap<(usize, String), (Head, BTreeMap<u32, Part>)>);

impl<Head, Part> Groups<Head, Part> {
    /// After its table, `row` has the name of the thing and the number of the part.
    fn add(&mut self, draft: &Draft, row: &Row, head: impl FnOnce() -> Head, part: Part) {
        if let Some(table) = draft.position(row) {
            let group = self.0.entry((table, row.text(2).into()));
            let (_, parts) = group.or_insert_with(|| (head(), BTreeMap::new()));
            parts.insert(row.number(3).unwrap_or(0), part);
        }
    }
}

pub fn read(session: &mut Session, draft: &mut Draft) -> Result<()> {
    read_indexes(session, draft)?;
    read_foreign_keys(session, draft)?;
    if draft.server.is_mariadb {
        session.each(
            "CHECK_CONSTRAINTS",
            "CONSTRAINT_SCHEMA",
            "TABLE_NAME, CONSTRAINT_NAME, CHECK_CLAUSE",
            |row| {
                add_check(draft, row, &row.text(3));
            },
        )?;
    } else if draft.server.is_at_least((8, 0, 16), None) {
        read_mysql_checks(session, draft)?;
    }
    Ok(())
}

/// A unique index is a constraint too, unless it is on an expression.
fn read_indexes(session: &mut Session, draft: &mut Draft) -> Result<()> {
    let expression = if draft.server.is_at_least((8, 0, 13), None) { "EXPRESSION" } else { "NULL" };
    let columns = format!(
        "TABLE_NAME, INDEX_NAME, SEQ_IN_INDEX, NON_UNIQUE, INDEX_COMMENT, COLUMN_NAME, {expression}"
    );
    let mut indexes = Groups(BTreeMap::new());
    session.each("STATISTICS", "TABLE_SCHEMA", &columns, |row| {
        let term = row.filled(6).ok_or_else(|| text::condition(&draft.server, &row.text(7)));
        indexes.add(draft, row, || (row.text(4) == "0", row.filled(5)), term);
    })?;
    for ((table, name), ((unique, description), terms)) in indexes.0 {
        let table = &mut draft.catalog.tables[table];
        let column = |term: &Result<String, _>| Some(KeyColumn::new(term.as_ref().ok()?, None));
        if let Some(columns) = terms.values().map(column).collect::<Option<_>>().filter(|_| unique)
        {
            let kind = if name == PRIMARY { PRIMARY_KEY } else { UNIQUE }.to_owned();
            let name = name.clone();
            table.constraints.push(Constraint { name, kind, columns, ..Constraint::default() });
        }
        draft.catalog.indexes.push(Index {
            table: table.name.clone(),
            system: name == PRIMARY,
            name,
            unique,
            columns: terms.into_values().map(|(Ok(term) | Err(term))| term).collect(),
            description,
            ..Index::default()
        });
    }
    Ok(())
}

fn read_foreign_keys(session: &mut Session, draft: &mut Draft) -> Result<()> {
    let columns = "TABLE_NAME, CONSTRAINT_NAME, ORDINAL_POSITION, COLUMN_NAME, \
                   REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME";
    let mut keys = Groups(BTreeMap::new());
    let loaded = session.target.schemas.clone();
    let is_foreign = "REFERENCED_TABLE_NAME IS NOT NULL";
    session.each_where("KEY_COLUMN_USAGE", "TABLE_SCHEMA", columns, is_foreign, |row| {
        let target = || remote::key_target(&draft.catalog, &loaded, &row.text(5), &row.text(6));
        keys.add(draft, row, target, KeyColumn::new(row.text(4), row.filled(7)));
    })?;
    for ((table, name), (target, columns)) in keys.0 {
        draft.catalog.tables[table].constraints.push(Constraint {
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
fn read_mysql_checks(session: &mut Session, draft: &mut Draft) -> Result<()> {
    let mut clauses = HashMap::new();
    session.each(
        "CHECK_CONSTRAINTS",
        "CONSTRAINT_SCHEMA",
        "CONSTRAINT_NAME, CHECK_CLAUSE",
        |row| {
            clauses.insert((row.filled(0), row.filled(1)), row.text(2).into_owned());
        },
    )?;
    let (columns, is_check) = ("TABLE_NAME, CONSTRAINT_NAME", "CONSTRAINT_TYPE = 'CHECK'");
    session.each_where("TABLE_CONSTRAINTS", "TABLE_SCHEMA", columns, is_check, |row| {
        if let Some(clause) = clauses.get(&(row.filled(0), row.filled(2))) {
            add_check(draft, row, clause);
        }
    })
}

fn add_check(draft: &mut Draft, row: &Row, clause: &str) {
    if let Some(table) = draft.position(row) {
        draft.catalog.tables[table].constraints.push(Constraint {
            name: row.text(2).into(),
            kind: CHECK.to_owned(),
            check_clause: Some(text::condition(&draft.server, clause)),
            ..Constraint::default()
        });
    }
}
