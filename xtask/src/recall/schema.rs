//! A database of a public data set, to be made in SQLite.

pub struct Schema {
    pub name: String,
    pub tables: Vec<Table>,
}

pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    pub data_type: String,
    pub is_key: bool,
    /// The names of a table and its column.
    pub references: Vec<(String, String)>,
}

impl Table {
    /// Its `CREATE TABLE` for SQLite. `rename` gives each table's name, and `more` ends the columns.
    pub fn ddl(&self, rename: impl Fn(&str) -> String, more: &str) -> String {
        let columns = self.columns.iter().map(|column| {
            let mut sql = format!("{} {}", quoted(&column.name), column.data_type);
            for (table, column) in &column.references {
                sql += &format!(" REFERENCES {} ({})", quoted(&rename(table)), quoted(column));
            }
            sql
        });
        let key: Vec<_> =
            self.columns.iter().filter(|it| it.is_key).map(|it| quoted(&it.name)).collect();
        let key = if key.is_empty() {
            String::new()
        } else {
            format!(", PRIMARY KEY ({})", key.join(", "))
        };
        let columns = columns.collect::<Vec<_>>().join(", ");
        format!("CREATE TABLE {} ({columns}{more}{key});\n", quoted(&rename(&self.name)))
    }

    /// SQLite makes such a table by itself, and refuses a `CREATE TABLE` for it.
    pub fn is_sqlites_own(&self) -> bool {
        self.name.starts_with("sqlite_")
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
