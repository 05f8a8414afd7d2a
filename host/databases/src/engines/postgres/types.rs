//! What a column inherits from its type: an enum's values, and a domain's default and `NOT NULL`.

use super::session::{Session, sql};
use crate::engines::Result;
use ivd_catalog::model::Column;
use std::collections::HashMap;

pub struct Types(HashMap<u32, UserType>);

struct UserType {
    /// A domain's base type, or an array's element.
    beneath: u32,
    is_domain: bool,
    not_null: bool,
    default_value: Option<String>,
    labels: Vec<String>,
}

impl Types {
    pub fn read(session: &Session<'_>) -> Result<Self> {
        let types = session.map(sql!("types"), |row| {
            let user_type = UserType {
                beneath: row.try_get("beneath")?,
                is_domain: row.try_get("is_domain")?,
                not_null: row.try_get("not_null")?,
                default_value: row.try_get("default_value")?,
                labels: row.try_get("labels")?,
            };
            Ok((row.try_get("oid")?, user_type))
        })?;
        Ok(Self(types.into_iter().collect()))
    }

    /// A type, and each one beneath it.
    fn layers(&self, oid: u32) -> impl Iterator<Item = &UserType> {
        std::iter::successors(self.0.get(&oid), |it| self.0.get(&it.beneath)).take(self.0.len())
    }

    pub fn enum_values(&self, oid: u32) -> Vec<String> {
        self.layers(oid).last().map(|it| it.labels.clone()).unwrap_or_default()
    }

    pub fn is_not_null(&self, oid: u32) -> bool {
        self.layers(oid).take_while(|it| it.is_domain).any(|it| it.not_null)
    }

    /// A domain takes a copy of the default beneath it, so its own is the one that counts.
    pub fn default_value(&self, oid: u32) -> Option<String> {
        self.0.get(&oid)?.default_value.clone()
    }

    /// A view's column may be null whatever its domain says, as after an outer join.
    pub fn complete(&self, column: &mut Column, oid: u32, is_view: bool) {
        column.enum_values = self.enum_values(oid);
        if !is_view && self.is_not_null(oid) {
            column.nullable = Some(false);
        }
        if !is_view && column.default_value.is_none() && column.generated.is_none() {
            column.default_value = self.default_value(oid);
        }
    }
}
