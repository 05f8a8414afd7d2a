//! Has a real engine prepare queries.

use anyhow::{Result, ensure};
use ivd_testbed::databases::{Database, mysql, postgres, sqlite};
use rusqlite::fallible_iterator::FallibleIterator;

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Postgres,
    MySql,
    Sqlite,
}

const POSTGRES: &str = "SET client_min_messages = error;
    CREATE FUNCTION pg_temp.attempt(sql text) RETURNS int LANGUAGE plpgsql AS $$
    BEGIN EXECUTE 'DEALLOCATE ALL'; EXECUTE sql; RETURN 1; EXCEPTION WHEN OTHERS THEN RETURN 0; END $$;\n";

const MYSQL: &str = "DELIMITER //
    CREATE PROCEDURE attempt(query LONGTEXT) BEGIN
      DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT 0;
      SET @query = query; PREPARE it FROM @query; SELECT 1;
    END //
    DELIMITER ;\n";

impl Engine {
    /// A new database with a schema, and whether it accepts each query.
    pub fn judge(
        self,
        schema: &[String],
        queries: &[String],
    ) -> Result<(Box<dyn Database>, Vec<bool>)> {
        let verdicts = |printed: String| printed.lines().map(|it| it == "1").collect::<Vec<_>>();
        let (database, accepted) = match self {
            Self::Postgres => {
                let database = postgres::database()?;
                let attempt =
                    |sql: &str| format!("SELECT pg_temp.attempt('{}');\n", sql.replace('\'', "''"));
                let script: String = schema.iter().map(|it| attempt(it)).collect();
                database.execute(&format!("{POSTGRES}{script}"))?;
                let script: String =
                    queries.iter().map(|it| attempt(&format!("PREPARE it AS {it}"))).collect();
                let printed = database.execute(&format!("{POSTGRES}{script}"))?;
                (database, verdicts(printed))
            }
            Self::MySql => {
                let database = mysql::database()?;
                let attempt = |sql| format!("CALL attempt(X'{}');\n", hex::encode(sql));
                let script: String = queries.iter().map(attempt).collect();
                let printed =
                    database.execute(&format!("{};\n{MYSQL}{script}", schema.join(";\n")))?;
                (database, verdicts(printed))
            }
            Self::Sqlite => {
                let (database, judge) =
                    (sqlite::database()?, rusqlite::Connection::open_in_memory()?);
                let script = format!("BEGIN; {}; COMMIT;", schema.join(";\n"));
                database.execute(&script)?;
                judge.execute_batch(&script)?;
                let accepts = |sql: &String| rusqlite::Batch::new(&judge, sql).count().is_ok();
                (database, queries.iter().map(accepts).collect())
            }
        };
        ensure!(accepted.len() == queries.len(), "the engine did not judge every query");
        Ok((database, accepted))
    }
}
