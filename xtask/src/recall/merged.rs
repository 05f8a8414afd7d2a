//! Many schemas as one catalog.

use super::schema::Schema;
use std::collections::HashMap;

/// Its column is not named as an audit column is, so only the graph shows what it is.
const HUB: &str = "CREATE TABLE app_user (id INTEGER PRIMARY KEY, login TEXT);";
const HUB_COLUMN: &str = ", row_stamp INTEGER REFERENCES app_user (id)";

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// `concert_singer__stadium`
    Prefixed,
    /// The same, and one table that every other refers to.
    WithHub,
    /// `stadium`, `stadium_2`: a schema's name gives no clue.
    Numbered,
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::Prefixed, Self::WithHub, Self::Numbered];

    pub fn label(self) -> &'static str {
        match self {
            Self::Prefixed => "`schema__table`",
            Self::WithHub => "`schema__table`, with a hub",
            Self::Numbered => "`table`, `table_2`",
        }
    }
}

#[derive(Default)]
pub struct Merged {
    pub ddl: String,
    pub names: Vec<String>,
    /// Each table's name and its columns', for the baselines.
    pub documents: Vec<String>,
    /// By schema, and by the table's own name in lower case.
    places: HashMap<(String, String), usize>,
}

impl Merged {
    pub fn new(schemas: &[Schema], layout: Layout) -> Self {
        let mut merged = Self::default();
        let mut uses = HashMap::<String, usize>::new();
        let (hub_column, hub_words) =
            if layout == Layout::WithHub { (HUB_COLUMN, ", row_stamp") } else { ("", "") };
        for schema in schemas {
            let tables = schema.tables.iter().filter(|table| !table.is_sqlites_own());
            let key = |table: &str| (schema.name.clone(), table.to_lowercase());
            for table in tables.clone() {
                let count = uses.entry(table.name.to_lowercase()).or_default();
                *count += 1;
                let name = match (layout, *count) {
                    (Layout::Numbered, 1) => table.name.clone(),
                    (Layout::Numbered, count) => format!("{}_{count}", table.name),
                    _ => format!("{}__{}", schema.name, table.name),
                };
                let columns: Vec<&str> = table.columns.iter().map(|it| it.name.as_str()).collect();
                merged.documents.push(format!("{name}: {}{hub_words}", columns.join(", ")));
                merged.places.insert(key(&table.name), merged.names.len());
                merged.names.push(name);
            }
            for table in tables {
                let ddl =
                    table.ddl(|name| merged.names[merged.places[&key(name)]].clone(), hub_column);
                merged.ddl += &ddl;
            }
        }
        if layout == Layout::WithHub {
            merged.ddl += HUB;
            merged.names.push("app_user".to_owned());
            merged.documents.push("app_user: id, login".to_owned());
        }
        merged
    }

    /// The place of a table, by its schema and its own name in any case.
    pub fn place(&self, schema: &str, table: &str) -> Option<usize> {
        self.places.get(&(schema.to_owned(), table.to_lowercase())).copied()
    }
}
