//! The catalog in `information_schema`: tables, views and their columns.
//!
//! Each query reads one of its views, and the rows are matched here. Joins there are quadratic in
//! MariaDB, and take `tag` and `TAG` for one table.

use super::connect::Server;
use super::session::{Row, Session};
use super::{keys, objects, text};
use crate::engines::{Result, remote};
use ivd_catalog::Catalog;
use ivd_catalog::model::{Column, Definition, Field, TABLE, Table, VIEW, Value};
use std::collections::HashMap;

/// A catalog that is being filled.
pub struct Draft {
    pub catalog: Catalog,
    pub server: Server,
    /// The position of each table, by its schema and name.
    positions: HashMap<String, HashMap<String, usize>>,
}

impl Draft {
    /// The table that a row's first two columns name. One created since the load began has none.
    pub fn position(&self, row: &Row) -> Option<usize> {
        self.positions.get(&*row.text(0))?.get(&*row.text(1)).copied()
    }

    fn add_table(&mut self, row: &Row) {
        let (schema, name, mut comment) = (row.text(0), row.text(1), row.filled(3));
        let kind = match &*row.text(2) {
            "VIEW" | "SYSTEM VIEW" => VIEW,
            "TEMPORARY" => return,
            "SEQUENCE" => {
                return self.catalog.definitions.push(Definition {
                    name: self.catalog.qualify(Some(&schema), &name),
                    schema: Some(schema.into()),
                    kind: "SEQUENCE".to_owned(),
                    description: comment,
                    ..Definition::default()
                });
            }
            _ => TABLE,
        };
        let mut table = self.catalog.new_table(Some(&schema), &name, kind);
        // A view has no comment. That column holds its kind, or why the server cannot open it.
        if kind == VIEW || row.get(5).is_none() {
            let fault = comment.take().filter(|comment| comment != VIEW);
            table.note =
                fault.map(|fault| format!("The server cannot open {}: {fault}.", table.name));
        }
        (table.description, table.row_estimate) = (comment, row.number(4));
        let position = self.catalog.tables.len();
        self.positions.entry(schema.into()).or_default().insert(name.into(), position);
        self.catalog.tables.push(table);
    }
}

pub fn read(session: &mut Session) -> Result<Catalog> {
    let mut existing = Vec::new();
    session.each("SCHEMATA", "SCHEMA_NAME", "NULL", |row| existing.extend(row.filled(0)))?;
    remote::require_schemas(&session.target.schemas, &existing)?;

    let server = session.server.clone();
    let mut draft = Draft { catalog: empty_catalog(&server), server, positions: HashMap::new() };
    let columns = "TABLE_NAME, TABLE_TYPE, TABLE_COMMENT, TABLE_ROWS, ENGINE";
    session.each("TABLES", "TABLE_SCHEMA", columns, |row| draft.add_table(row))?;
    read_columns(session, &mut draft)?;
    session.each("VIEWS", "TABLE_SCHEMA", "TABLE_NAME, VIEW_DEFINITION", |row| {
        if let Some(at) = draft.position(row) {
            draft.catalog.tables[at].source = row.filled(2);
        }
    })?;
    keys::read(session, &mut draft)?;
    objects::read(session, &mut draft)?;
    Ok(draft.catalog)
}

fn empty_catalog(server: &Server) -> Catalog {
    let (major, minor, patch) = server.version;
    Catalog {
        engine: if server.is_mariadb { "mariadb" } else { "mysql" }.to_owned(),
        dialect: "mysql".to_owned(),
        version: Some(format!("{major}.{minor}.{patch}")),
        default_schema: server.database.clone(),
        extra: vec![Field {
            name: "lower_case_table_names".to_owned(),
            value: Value::Number(server.lower_case_table_names.to_string()),
        }],
        ..Catalog::default()
    }
}

fn read_columns(session: &mut Session, draft: &mut Draft) -> Result<()> {
    let columns = "TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, \
                   COLUMN_DEFAULT, EXTRA, COLUMN_COMMENT, GENERATION_EXPRESSION";
    // They come in any order, and sorting them on the server would spill to its disk.
    let mut places: Vec<Vec<u16>> = vec![Vec::new(); draft.catalog.tables.len()];
    session.each("COLUMNS", "TABLE_SCHEMA", columns, |row| {
        let Some(at) = draft.position(row) else { return };
        let (table, place) = (&mut draft.catalog.tables[at], row.number(2).unwrap_or(0));
        let rank = places[at].partition_point(|before| *before < place);
        places[at].insert(rank, place);
        let column = column(&draft.server, row, table);
        table.columns.insert(rank, column);
    })
}

fn column(server: &Server, row: &Row, table: &Table) -> Column {
    let (data_type, extra) = (row.text(4), row.text(7));
    // A view repeats the defaults of its tables, and makes up a 0 for `auto_increment`.
    let default = row.get(6).filter(|_| table.kind != VIEW);
    Column {
        name: row.text(3).into(),
        nullable: Some(row.text(5) == "YES"),
        default_value: default.and_then(|it| text::default_value(server, &it, &data_type, &extra)),
        description: row.filled(8),
        generated: row.filled(9).map(|expression| text::condition(server, &expression)),
        identity: extra.contains("auto_increment").then(|| "AUTO_INCREMENT".to_owned()),
        enum_values: text::enum_values(&data_type),
        data_type: Some(data_type.into()),
        ..Column::default()
    }
}
