//! Triggers and routines.

use super::builder::CatalogBuilder;
use super::session::{Row, Session};
use crate::engines::Result;
use ivd_catalog::model::{Direction, Parameter, Routine, Trigger};
use std::collections::{BTreeMap, HashMap};

pub fn read(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    let columns =
        "EVENT_OBJECT_TABLE, TRIGGER_NAME, ACTION_TIMING, EVENT_MANIPULATION, ACTION_STATEMENT";
    session.each("TRIGGERS", "EVENT_OBJECT_SCHEMA", columns, |row| {
        let Some(table) = builder.position(row) else { return };
        builder.catalog.triggers.push(Trigger {
            table: Some(builder.catalog.tables[table].name.clone()),
            name: row.text(2).into(),
            fires: format!("{} {}", row.text(3), row.text(4).replace(',', " OR ")),
            enabled: true,
            source: row.filled(5),
            ..Trigger::default()
        });
    })?;
    read_routines(session, builder)
}

fn read_routines(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    // A function and a procedure may share a name.
    let key = |row: &Row| [0, 1, 2].map(|at| row.filled(at));
    let mut parameters: HashMap<_, BTreeMap<Option<u32>, Parameter>> = HashMap::new();
    let columns = "SPECIFIC_NAME, ROUTINE_TYPE, ORDINAL_POSITION, PARAMETER_NAME, PARAMETER_MODE, \
                   DTD_IDENTIFIER";
    session.each_where(
        "PARAMETERS",
        "SPECIFIC_SCHEMA",
        columns,
        "ORDINAL_POSITION > 0",
        |row| {
            let parameter = Parameter {
                name: row.filled(4),
                direction: match &*row.text(5) {
                    "OUT" => Direction::Output,
                    "INOUT" => Direction::Both,
                    _ => Direction::Input,
                },
                data_type: row.text(6).into(),
                ..Parameter::default()
            };
            parameters.entry(key(row)).or_default().insert(row.number(3), parameter);
        },
    )?;
    let columns = "ROUTINE_NAME, ROUTINE_TYPE, DTD_IDENTIFIER, ROUTINE_COMMENT, ROUTINE_DEFINITION";
    session.each("ROUTINES", "ROUTINE_SCHEMA", columns, |row| {
        let routine = Routine {
            name: builder.catalog.qualify(Some(&row.text(0)), &row.text(1)),
            schema: row.filled(0),
            kind: row.text(2).into(),
            parameters: parameters.remove(&key(row)).unwrap_or_default().into_values().collect(),
            returns: row.filled(3),
            description: row.filled(4),
            source: row.filled(5),
            ..Routine::default()
        };
        builder.catalog.routines.push(routine);
    })
}
