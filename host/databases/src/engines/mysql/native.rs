//! The catalog in `information_schema`: tables, views and their columns.
//!
//! Each query reads one of its views, and the rows are matched here. Joins there are quadratic in
//! MariaDB, and take `tag` and `TAG` for one table.

use super::builder::CatalogBuilder;
use super::server::Server;
use super::session::{Row, Session};
use super::{keys, objects, text};
use crate::engines::{Result, columns, remote};
use ivd_catalog::Catalog;
use ivd_catalog::model::{Column, Field, Table, VIEW, Value};

pub fn read(session: &mut Session) -> Result<Catalog> {
    let mut existing = Vec::new();
    session.each("SCHEMATA", "SCHEMA_NAME", "NULL", |row| existing.extend(row.filled(0)))?;
    remote::require_schemas(&session.target.schemas, &existing)?;

    let mut builder = CatalogBuilder::new(session.server.clone());
    let columns = "TABLE_NAME, TABLE_TYPE, TABLE_COMMENT, TABLE_ROWS, ENGINE";
    session.each("TABLES", "TABLE_SCHEMA", columns, |row| builder.add_table(row))?;
    read_columns(session, &mut builder)?;
    session.each("VIEWS", "TABLE_SCHEMA", "TABLE_NAME, VIEW_DEFINITION", |row| {
        if let Some(at) = builder.position(row) {
            builder.catalog.tables[at].source = row.filled(2);
        }
    })?;
    keys::read(session, &mut builder)?;
    objects::read(session, &mut builder)?;
    Ok(builder.catalog)
}

fn read_columns(session: &mut Session, builder: &mut CatalogBuilder) -> Result<()> {
    let columns = "TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, \
                   COLUMN_DEFAULT, EXTRA, COLUMN_COMMENT, GENERATION_EXPRESSION";
    let mut places: Vec<Vec<u16>> = vec![Vec::new(); builder.catalog.tables.len()];
    session.each("COLUMNS", "TABLE_SCHEMA", columns, |row| {
        let Some(at) = builder.position(row) else { return };
        let (table, place) = (&mut builder.catalog.tables[at], row.number(2).unwrap_or(0));
        let column = column(&builder.server, row, table);
        columns::insert(&mut table.columns, &mut places[at], place, column);
    })
}

fn column(server: &Server, row: &Row, table: &Table) -> Column {
    let (data_type, extra) = (row.text(4), row.text(7));
    // A view repeats the defaults of its tables, and makes up a 0 for `auto_increment`.
    let default = row.get(6).filter(|_| table.kind != VIEW);
    // `*` and an INSERT with no list of columns leave it out.
    let invisible = Field { name: "INVISIBLE".to_owned(), value: Value::Boolean(true) };
    Column {
        extra: extra.contains("INVISIBLE").then_some(invisible).into_iter().collect(),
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
