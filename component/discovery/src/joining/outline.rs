//! The little that joins need to know of a table, kept for all tables at once.

use ivd_catalog::names::position;
use ivd_catalog::relationships::UniqueKey;

/// A table, or a pair as one. That of a storage table is empty.
#[derive(Default)]
pub struct Outline {
    pub schema: Option<String>,
    /// Without the schema.
    pub name: String,
    pub columns: Vec<Field>,
    /// Places of columns. Empty where there is none, or where a part of it is not shown.
    pub primary_key: Vec<usize>,
    /// The primary key too.
    pub unique_keys: Vec<Vec<usize>>,
}

pub struct Field {
    pub name: String,
    pub family: TypeFamily,
    pub is_nullable: bool,
}

/// Types that every engine can compare with one another.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeFamily {
    Undeclared,
    Number,
    Text,
    Date,
    Uuid,
    /// One that keys do not have.
    Other,
}

impl Outline {
    pub fn set_keys(&mut self, keys: &[UniqueKey]) {
        for key in keys {
            let places: Option<Vec<_>> = key.columns.iter().map(|it| self.place(it)).collect();
            if key.primary {
                self.primary_key = places.clone().unwrap_or_default();
            }
            self.unique_keys.extend(places);
        }
    }

    pub fn place(&self, column: &str) -> Option<usize> {
        position(self.columns.iter().map(|it| it.name.as_str()), column)
    }

    /// Whether no two rows agree in all these columns.
    pub fn is_unique(&self, columns: &[usize]) -> bool {
        self.unique_keys.iter().any(|key| key.iter().all(|column| columns.contains(column)))
    }
}

impl TypeFamily {
    pub fn of(data_type: Option<&str>) -> Self {
        let Some(name) = data_type.map(str::to_ascii_lowercase) else { return Self::Undeclared };
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        match () {
            () if has(&["[", "point", "interval", "range", "blob", "enum"]) => Self::Other,
            () if has(&["uuid"]) => Self::Uuid,
            () if has(&["char", "text", "string", "binary"]) => Self::Text,
            () if has(&["int", "num", "dec", "serial"]) => Self::Number,
            () if has(&["date", "timestamp"]) => Self::Date,
            () => Self::Other,
        }
    }

    pub fn compares_with(self, other: Self) -> bool {
        (self == other && self != Self::Other)
            || self == Self::Undeclared
            || other == Self::Undeclared
    }
}
