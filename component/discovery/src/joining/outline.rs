//! The little that joins need to know of a table, kept for all tables at once.

use ivd_catalog::model::{Table, is_view};
use ivd_catalog::names::position;
use ivd_catalog::relationships::UniqueKey;

/// Only so much of a caption or description is searched for a table's name.
const MAX_LABEL_BYTES: usize = 200;
const MAX_LABELS: usize = 3;

/// A table, or a pair as one. That of a storage table is empty. Columns go by their positions.
#[derive(Default)]
pub struct Outline {
    pub schema: Option<String>,
    /// Without the schema.
    pub name: String,
    /// Whether it is a view with no storage table, and so only shows the rows of other tables.
    pub is_derived: bool,
    /// Its captions and description.
    pub labels: Vec<String>,
    pub columns: Vec<Field>,
    /// Empty where there is none.
    pub primary_key: Vec<usize>,
    /// The primary key too.
    pub unique_keys: Vec<Vec<usize>>,
}

pub struct Field {
    pub name: String,
    pub key_type: KeyType,
    pub is_nullable: bool,
    /// Its captions and description.
    pub labels: Vec<String>,
}

/// A column's type, as far as it tells which keys the column could hold.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyType {
    Undeclared,
    /// An integer of one or two bytes, which is more often a flag or a code.
    SmallNumber,
    Number,
    Text,
    Date,
    Uuid,
    /// One that keys do not have.
    Other,
}

impl Outline {
    /// `storage` is the other half of the table's pair.
    pub fn new(table: &Table, storage: Option<&Table>, keys: &[UniqueKey]) -> Self {
        let field = |column: &ivd_catalog::model::Column| Field {
            name: column.name.clone(),
            key_type: KeyType::of(column.data_type.as_deref()),
            is_nullable: true,
            labels: Vec::new(),
        };
        let mut outline = Self {
            schema: table.schema.clone(),
            name: table.bare_name.clone(),
            is_derived: is_view(&table.kind) && storage.is_none(),
            columns: table.columns.iter().map(field).collect(),
            ..Self::default()
        };
        [table].into_iter().chain(storage).for_each(|layer| outline.add_layer(layer));
        for key in keys {
            let columns = key.columns.iter().map(|name| outline.position(name));
            let Some(columns) = columns.collect::<Option<Vec<_>>>() else { continue };
            if key.primary {
                columns.iter().for_each(|at| outline.columns[*at].is_nullable = false);
                outline.primary_key.clone_from(&columns);
            }
            outline.unique_keys.push(columns);
        }
        outline
    }

    fn add_layer(&mut self, layer: &Table) {
        add_label(&mut self.labels, layer.description.as_deref());
        for (at, column) in layer.columns.iter().enumerate() {
            let in_step = self.columns.get(at).is_some_and(|it| it.name == column.name);
            let Some(at) = in_step.then_some(at).or_else(|| self.position(&column.name)) else {
                continue;
            };
            self.columns[at].is_nullable &= column.nullable != Some(false);
            add_label(&mut self.columns[at].labels, column.description.as_deref());
        }
        for row in &layer.captions {
            let labels = match row.column.as_ref().map(|name| self.position(name)) {
                None => &mut self.labels,
                Some(Some(at)) => &mut self.columns[at].labels,
                Some(None) => continue,
            };
            add_label(labels, row.caption.as_deref());
        }
    }

    pub fn position(&self, column: &str) -> Option<usize> {
        position(self.columns.iter().map(|it| it.name.as_str()), column)
    }

    /// Whether no two rows agree in all these columns.
    pub fn is_unique(&self, columns: &[usize]) -> bool {
        self.unique_keys.iter().any(|key| key.iter().all(|column| columns.contains(column)))
    }
}

fn add_label(labels: &mut Vec<String>, text: Option<&str>) {
    let text = text.filter(|_| labels.len() < MAX_LABELS);
    labels.extend(text.map(|text| text[..text.floor_char_boundary(MAX_LABEL_BYTES)].to_owned()));
}

impl KeyType {
    pub const ALL: [Self; 7] = [
        Self::Undeclared,
        Self::SmallNumber,
        Self::Number,
        Self::Text,
        Self::Date,
        Self::Uuid,
        Self::Other,
    ];

    fn of(data_type: Option<&str>) -> Self {
        let Some(name) = data_type.map(str::to_ascii_lowercase) else { return Self::Undeclared };
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let scale = name.split([',', ')']).nth(1).and_then(|it| it.trim().parse::<u32>().ok());
        match () {
            () if has(&["[", "point", "interval", "range", "blob", "enum"]) => Self::Other,
            () if has(&["uuid", "uniqueidentifier"]) => Self::Uuid,
            () if has(&["char", "text", "string", "binary"]) => Self::Text,
            () if scale.is_some_and(|digits| digits > 0) => Self::Other,
            () if has(&["tinyint", "smallint", "smallserial", "int2"]) => Self::SmallNumber,
            () if has(&["int", "num", "dec", "serial"]) => Self::Number,
            () if has(&["date", "timestamp"]) => Self::Date,
            () => Self::Other,
        }
    }

    /// Whether every engine can compare the two.
    pub fn compares_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Other, _) | (_, Self::Other) => false,
            (Self::Undeclared, _) | (_, Self::Undeclared) => true,
            (Self::Number | Self::SmallNumber, Self::Number | Self::SmallNumber) => true,
            _ => self == other,
        }
    }
}
