//! One object in the result. All start with the keys of a search hit.

use crate::model::{Column, Direction, Field, Object, Parameter, Table};
use crate::query::Hit;
use crate::rows::{Cell, Row, row};
use ivd_catalog::model::{COLUMN, is_view};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Entry<'a> {
    #[serde(flatten)]
    head: Row<'a, 4>,
    #[serde(flatten)]
    details: Option<Row<'a, 4>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<Vec<Row<'a, 5>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<&'a str>,
    #[serde(skip)]
    pub can_have_source: bool,
}

impl<'a> Entry<'a> {
    fn new(
        [kind, name]: [&'a str; 2],
        parent: Option<&'a String>,
        description: &'a Option<String>,
        extra: &'a [Field],
    ) -> Self {
        let head = row! {
            "OBJECT_TYPE" => Cell::Text(kind),
            "OBJECT_NAME" => Cell::Text(name),
            "PARENT_NAME" => parent,
            "DESCRIPTION" => description;
            extra
        };
        Self { head, details: None, parameters: None, source: None, can_have_source: false }
    }

    fn with<const KEYS: usize>(self, details: Row<'a, KEYS>) -> Self {
        Self { details: Some(details.padded()), ..self }
    }

    fn with_source(self, source: Option<&'a str>) -> Self {
        Self { source, can_have_source: true, ..self }
    }

    pub fn object(object: &'a Object) -> Self {
        match object {
            Object::Routine(it) => {
                let parameters = Some(it.parameters.iter().map(parameter).collect());
                let details =
                    row! { "RETURNS" => &it.returns, "IS_SELECTABLE" => Some(it.selectable) };
                let entry = Self::new([&it.kind, &it.name], None, &it.description, &it.extra);
                Self { parameters, ..entry }.with(details).with_source(it.source.as_deref())
            }
            Object::Trigger(it) => {
                Self::new(["TRIGGER", &it.name], it.table.as_ref(), &it.description, &it.extra)
                    .with(row! { "FIRES" => &it.fires, "IS_ENABLED" => Some(it.enabled) })
                    .with_source(it.source.as_deref())
            }
            Object::Index(it) => {
                Self::new(["INDEX", &it.name], Some(&it.table), &it.description, &it.extra).with(
                    row! {
                        "COLUMNS" => &it.columns,
                        "IS_UNIQUE" => Some(it.unique),
                        "PREDICATE" => &it.predicate,
                    },
                )
            }
            Object::Definition(it) => {
                Self::new([&it.kind, &it.name], None, &it.description, &it.extra)
                    .with(row! { "DATA_TYPE" => &it.data_type, "VALUES" => &it.values })
            }
        }
    }

    pub fn table(table: &'a Table, source: Option<&'a str>) -> Self {
        let entry = Self::new([&table.kind, &table.name], None, &table.description, &table.extra);
        if is_view(&table.kind) { entry.with_source(source) } else { entry }
    }

    pub fn column(table: &'a Table, it: &'a Column, codes: &'a Vec<String>) -> Self {
        Self::new([COLUMN, &it.name], Some(&table.name), &it.description, &it.extra).with(row! {
            "DATA_TYPE" => &it.data_type,
            "VALUES" => it.enum_values.as_ref().map_or(Cell::Absent, Cell::from),
            "CODES" => codes,
            "EXPRESSION" => &it.generated,
        })
    }

    pub fn listed(hit: &'a Hit) -> Self {
        Self::new([&hit.kind, &hit.name], hit.parent.as_ref(), &hit.description, &hit.extra)
    }
}

fn parameter(parameter: &Parameter) -> Row<'_, 5> {
    let direction = match parameter.direction {
        Direction::Input => "IN",
        Direction::Output => "OUT",
        Direction::Both => "INOUT",
    };
    row! {
        "PARAMETER_NAME" => &parameter.name,
        "DIRECTION" => Cell::Text(direction),
        "DATA_TYPE" => &parameter.data_type,
        "DEFAULT_VALUE" => &parameter.default_value,
        "DESCRIPTION" => &parameter.description,
    }
}
