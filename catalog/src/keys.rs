//! Completes the constraints that a schema states only in part.

use crate::model::{
    CHECK, Constraint, FOREIGN_KEY, Field, KeyColumn, PRIMARY_KEY, Table, UNIQUE, Value,
};
use crate::{Catalog, TableFinder, TooLarge};

impl Catalog {
    /// Spells each key's columns and target as their own tables do, and gives a foreign key that
    /// names no columns those of its target's primary key.
    pub fn resolve_keys(&mut self) -> Result<(), TooLarge> {
        let finder = TableFinder::new(&self.tables)?;
        for at in 0..self.tables.len() {
            let mut constraints = self.tables[at].constraints.clone();
            for constraint in &mut constraints {
                for column in &mut constraint.columns {
                    respell(&mut column.name, &self.tables[at]);
                }
                let target =
                    constraint.referenced_table.as_ref().and_then(|name| finder.find(name));
                if let Some(target) = target {
                    aim(constraint, &self.tables[target]);
                }
            }
            self.tables[at].constraints = constraints;
        }
        Ok(())
    }

    /// Makes the columns of each foreign key declare its target as their `ns.ref_table`.
    pub fn declare_foreign_keys(&mut self) {
        for table in &mut self.tables {
            for key in table.constraints.iter().filter(|key| key.kind == FOREIGN_KEY) {
                let in_key = |name: &str| key.columns.iter().any(|column| column.name == name);
                for column in table.columns.iter_mut().filter(|column| in_key(&column.name)) {
                    column.ref_tables.extend(key.referenced_table.clone());
                }
            }
        }
    }
}

impl Constraint {
    /// Sets a field. Results have a row for each column of a key, so each column gets it too.
    pub fn mark(&mut self, name: &str, value: impl Into<Option<Value>>) {
        let field = value.into().map(|value| Field { name: name.to_owned(), value });
        let columns = self.columns.iter_mut().map(|column| &mut column.extra);
        for extra in columns.chain([&mut self.extra]) {
            extra.retain(|known| known.name != name);
            extra.extend(field.clone());
        }
    }
}

/// Spells a column's name as its table does, where the table has it.
pub(crate) fn respell(name: &mut String, table: &Table) {
    if let Some(at) = table.column_position(name) {
        name.clone_from(&table.columns[at].name);
    }
}

fn aim(key: &mut Constraint, target: &Table) {
    key.referenced_table = Some(target.name.clone());
    let primary_key = target.constraints.iter().find(|key| key.kind == PRIMARY_KEY);
    let implied = primary_key.filter(|primary| primary.columns.len() == key.columns.len());
    for (at, KeyColumn { referenced, .. }) in key.columns.iter_mut().enumerate() {
        if referenced.is_none() {
            *referenced = implied.map(|primary| primary.columns[at].name.clone());
        }
        if let Some(name) = referenced {
            respell(name, target);
        }
    }
}

/// Names unnamed constraints by their kind and place, and sets apart those that share a name.
/// No column is in such a name, since an endpoint may hide that column.
pub(crate) fn name_constraints(table: &mut Table) {
    table.constraints.sort();
    let mut taken: Vec<String> = Vec::new();
    // Those with names sort last, and keep them.
    let (unnamed, named) = {
        let first_named = table.constraints.partition_point(|key| key.name.is_empty());
        table.constraints.split_at_mut(first_named)
    };
    for constraint in named.iter_mut().chain(unnamed) {
        let stem = match constraint.kind.as_str() {
            _ if !constraint.name.is_empty() => constraint.name.clone(),
            PRIMARY_KEY => format!("pk_{}", table.bare_name),
            FOREIGN_KEY => format!("fk_{}", table.bare_name),
            UNIQUE => format!("uq_{}", table.bare_name),
            CHECK => format!("ck_{}", table.bare_name),
            _ => format!("constraint_{}", table.bare_name),
        };
        let mut name = stem.clone();
        for number in 2.. {
            if !taken.contains(&name) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        taken.push(name.clone());
        constraint.name = name;
    }
    table.constraints.sort();
}
