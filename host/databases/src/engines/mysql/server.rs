//! What a server says of itself.

use crate::engines::{DatabaseError, Result};
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Value, from_row_opt};

#[derive(Clone)]
pub struct Server {
    pub is_mariadb: bool,
    pub version: (u16, u16, u16),
    pub database: Option<String>,
    pub lower_case_table_names: u8,
    /// The one that a new session gets.
    pub sql_mode: String,
}

impl Server {
    pub async fn ask(connection: &mut Conn) -> Result<Self> {
        let sql = "SELECT VERSION(), DATABASE(), @@lower_case_table_names, @@sql_mode LIMIT 1";
        let row = connection.query_first(sql).await?.map(from_row_opt::<(String, _, _, _)>);
        let (version, database, lower_case_table_names, sql_mode) =
            row.and_then(Result::ok).ok_or_else(|| {
                DatabaseError::Unreachable("the server is neither MySQL nor MariaDB".to_owned())
            })?;
        let mut numbers = version.split(['.', '-']).map(|number| number.parse().unwrap_or(0));
        let mut next = || numbers.next().unwrap_or(0);
        let (is_mariadb, version) = (version.contains("MariaDB"), (next(), next(), next()));
        Ok(Self { is_mariadb, version, database, lower_case_table_names, sql_mode })
    }

    pub fn literal(&self, text: &str) -> String {
        Value::from(text).as_sql(self.sql_mode.contains("NO_BACKSLASH_ESCAPES"))
    }

    /// Whether it is at least the version given for its make.
    pub fn is_at_least(&self, mysql: (u16, u16, u16), mariadb: Option<(u16, u16, u16)>) -> bool {
        let needed = if self.is_mariadb { mariadb } else { Some(mysql) };
        needed.is_some_and(|needed| self.version >= needed)
    }
}
