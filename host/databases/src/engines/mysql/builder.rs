//! A catalog that is being filled, whose tables the rows of later queries can find.

use super::server::Server;
use super::session::Row;
use ivd_catalog::Catalog;
use ivd_catalog::model::{Definition, Field, TABLE, VIEW, Value};
use std::collections::HashMap;

pub struct CatalogBuilder {
    pub catalog: Catalog,
    pub server: Server,
    /// The position of each table, by its schema and name.
    positions: HashMap<String, HashMap<String, usize>>,
}

impl CatalogBuilder {
    pub fn new(server: Server) -> Self {
        let (major, minor, patch) = server.version;
        // They change what SQL means.
        let settings = [
            ("lower_case_table_names", Value::Number(server.lower_case_table_names.to_string())),
            ("sql_mode", Value::Text(server.sql_mode.clone())),
        ];
        let catalog = Catalog {
            engine: if server.is_mariadb { "mariadb" } else { "mysql" }.to_owned(),
            dialect: "mysql".to_owned(),
            version: Some(format!("{major}.{minor}.{patch}")),
            default_schema: server.database.clone(),
            extra: settings.map(|(name, value)| Field { name: name.to_owned(), value }).into(),
            ..Catalog::default()
        };
        Self { catalog, server, positions: HashMap::new() }
    }

    /// The table that a row's first two columns name. One created since the load began has none.
    pub fn position(&self, row: &Row) -> Option<usize> {
        self.positions.get(&*row.text(0))?.get(&*row.text(1)).copied()
    }

    pub fn add_table(&mut self, row: &Row) {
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
