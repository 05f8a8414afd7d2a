//! PostgreSQL's own catalog: the tables, and what belongs to them.

use super::changes::RowVersions;
use super::keys::{self, EXPRESSION};
use super::objects;
use super::partitions::Partitions;
use super::row::Row;
use super::session::{Session, sql};
use super::types::Types;
use crate::LOG;
use crate::engines::{Previous, Result, Stamps, columns, remote};
use ivd_catalog::Catalog;
use ivd_catalog::model::{Column, Field, Index, Table, Trigger, Value, is_view};
use std::collections::HashMap;

/// A table, and the number of each of its columns. A dropped column leaves a gap in those.
struct Numbered {
    table: Table,
    numbers: Vec<i16>,
}

/// Those whose parts are to be read, by oid.
struct Tables(HashMap<u32, Numbered>);

pub fn read(session: &Session<'_>, previous: Option<Previous<'_>>) -> Result<(Catalog, Stamps)> {
    let versions = RowVersions::read(session)?;
    let mut catalog = Catalog {
        engine: "postgresql".to_owned(),
        dialect: "postgresql".to_owned(),
        ..Catalog::default()
    };
    session.each(sql!("server"), |row| {
        catalog.version = row.try_get("version")?;
        catalog.default_schema = row.try_get("default_schema")?;
        let value = Value::Text(row.try_get("search_path")?);
        catalog.extra.push(Field { name: "search_path".to_owned(), value });
        let existing: Vec<String> = row.try_get("schemas")?;
        remote::require_schemas(&session.link.target.schemas, &existing)
    })?;
    let (mut tables, stamps) = Tables::read(session, versions, previous, &mut catalog)?;
    // Where most are wanted, asking for all is quicker.
    let changed: Vec<u32> = tables.0.keys().copied().collect();
    let wanted = (changed.len() <= catalog.tables.len()).then_some(&changed[..]);
    let session = &Session { wanted, ..*session };
    // First, since a view's source is the likeliest thing to wait for a lock.
    tables.each(session, sql!("views"), |owner, row| {
        row.try_get("source").map(|source| owner.table.source = source)
    })?;
    let types = Types::read(session)?;
    tables.each(session, sql!("columns"), |owner, row| owner.add_column(row, &types))?;
    let mut partitions = Partitions::default();
    tables.each(session, sql!("partitions"), |owner, row| {
        partitions.add(row, &owner.table, &mut catalog)
    })?;
    tables.each(session, sql!("constraints"), |owner, row| {
        let constraint = keys::constraint(row, &catalog, &session.link.target.schemas)?;
        match (row.try_get("partition")?, row.try_get("is_null_check")?) {
            (Some(partition), _) => partitions.add_key(row.try_get(0)?, partition, constraint),
            (None, true) => keys::add_null_check(&mut owner.table, constraint),
            (None, false) => owner.table.constraints.push(constraint),
        }
        Ok(())
    })?;
    tables.0.iter_mut().for_each(|(oid, owner)| partitions.lift_keys(*oid, &mut owner.table));
    tables.each(session, sql!("indexes"), |owner, row| {
        owner.index(row).map(|index| catalog.indexes.push(index))
    })?;
    tables.each(session, sql!("triggers"), |owner, row| {
        owner.trigger(row).map(|trigger| catalog.triggers.push(trigger))
    })?;
    catalog.routines = session.map(sql!("routines"), |row| objects::routine(row, &catalog))?;
    let definitions =
        session.map(sql!("definitions"), |row| objects::definition(row, &catalog, &types))?;
    catalog.definitions.extend(definitions);
    catalog.tables.extend(tables.0.into_values().map(|numbered| numbered.table));
    Ok((catalog, stamps))
}

impl Tables {
    /// Those that have not changed go into `catalog` at once.
    fn read(
        session: &Session<'_>,
        versions: RowVersions,
        previous: Option<Previous<'_>>,
        catalog: &mut Catalog,
    ) -> Result<(Self, Stamps)> {
        let previous = previous.filter(|it| it.holds_in(&versions.surroundings));
        let (mut tables, mut stamps) = (HashMap::new(), HashMap::new());
        session.each(sql!("tables"), |row| {
            let oid = row.try_get("oid")?;
            let estimate: Option<i64> = row.try_get("row_estimate")?;
            let [schema, name, kind] =
                ["schema", "name", "kind"].map(|it| row.try_get::<_, String>(it));
            let mut table = Table {
                description: row.try_get("description")?,
                row_estimate: estimate.and_then(|rows| rows.try_into().ok()),
                ..catalog.new_table(Some(&schema?), &name?, &kind?)
            };
            let (stamp, is_locked) = (versions.stamps.get(&oid), session.locked.contains(&oid));
            let is_kept =
                previous.zip(stamp).is_some_and(|(it, stamp)| it.fill(&mut table, *stamp, catalog));
            if let Some(stamp) = stamp.filter(|_| is_kept || !is_locked) {
                stamps.insert(table.name.clone(), *stamp);
            }
            if is_kept {
                catalog.tables.push(table);
                return Ok(());
            }
            table.columns.reserve_exact(row.try_get::<_, i16>("width")?.unsigned_abs().into());
            table.note = is_locked.then(|| {
                format!(
                    "Another session's lock hides the checks, expressions and source of {} until \
                     it ends.",
                    table.name
                )
            });
            tables.insert(oid, Numbered { table, numbers: Vec::new() });
            Ok(())
        })?;
        tracing::debug!(target: LOG, read = tables.len(), kept = catalog.tables.len(), "reading tables");
        Ok((Self(tables), Stamps { surroundings: versions.surroundings, tables: stamps }))
    }

    /// Gives `read` each row, with the table that its first column names.
    fn each(
        &mut self,
        session: &Session<'_>,
        sql: &str,
        mut read: impl FnMut(&mut Numbered, &Row) -> Result<()>,
    ) -> Result<()> {
        session.each(sql, |row| {
            self.0.get_mut(&row.try_get(0)?).map_or(Ok(()), |owner| read(owner, row))
        })
    }
}

impl Numbered {
    fn column_name(&self, number: i16) -> Option<String> {
        Some(self.table.columns[self.numbers.binary_search(&number).ok()?].name.clone())
    }

    fn add_column(&mut self, row: &Row, types: &Types) -> Result<()> {
        let mut column = Column {
            name: row.try_get("name")?,
            data_type: row.try_get("data_type")?,
            nullable: Some(!row.try_get::<_, bool>("not_null")?),
            default_value: row.try_get("default_value")?,
            description: row.try_get("description")?,
            generated: row.try_get("generated")?,
            identity: row.try_get("identity")?,
            ..Column::default()
        };
        types.complete(&mut column, row.try_get("type")?, is_view(&self.table.kind));
        columns::insert(&mut self.table.columns, &mut self.numbers, row.try_get("number")?, column);
        Ok(())
    }

    fn index(&self, row: &Row) -> Result<Index> {
        let mut expressions = row.try_get::<_, Vec<Option<String>>>("expressions")?.into_iter();
        let numbers: Vec<i16> = row.try_get("columns")?;
        let columns = numbers.into_iter().map(|number| {
            let term = expressions.next().flatten().or_else(|| self.column_name(number));
            term.unwrap_or_else(|| EXPRESSION.to_owned())
        });
        Ok(Index {
            table: self.table.name.clone(),
            name: row.try_get("name")?,
            unique: row.try_get("is_unique")?,
            columns: columns.collect(),
            predicate: row.try_get("predicate")?,
            description: row.try_get("description")?,
            system: row.try_get("backs_constraint")?,
            extra: Vec::new(),
        })
    }

    fn trigger(&self, row: &Row) -> Result<Trigger> {
        Ok(Trigger {
            table: Some(self.table.name.clone()),
            name: row.try_get("name")?,
            fires: row.try_get("fires")?,
            enabled: row.try_get("enabled")?,
            description: row.try_get("description")?,
            source: row.try_get("source")?,
            extra: Vec::new(),
        })
    }
}
