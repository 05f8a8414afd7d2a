//! Runs a query whose columns we do not know, and prepares no named statement for it.
//!
//! The driver would prepare one to look up each type of the user's, and keep it for as long as the
//! connection. Behind a pooler that is another client's connection. So the query is wrapped in one
//! that gives only text. The wrapping also refuses a second statement, which could end the
//! read-only transaction.

use super::Postgres;
use crate::engines::{DatabaseError, Result, Rows, remote};
use ivd_catalog::model::Value;
use tokio_postgres::types::Type;

pub fn fetch(link: &Postgres, sql: &str) -> Result<Rows> {
    let sql = without_terminator(sql);
    let mut rows = Rows::new(column_names(link, sql)?);
    let aliases: Vec<_> = (0..rows.columns.len()).map(|at| format!("c{at}")).collect();
    // `concat` prints a value as psql does, and `coalesce` gives the type beneath a domain.
    let cell = |it| {
        format!(
            "CASE num_nulls({it}) WHEN 0 THEN pg_catalog.concat({it}) END, pg_typeof(coalesce({it}, NULL))::oid"
        )
    };
    let cells = aliases.iter().map(cell).collect::<Vec<_>>().join(", ");
    let wrapped = format!("SELECT {cells} FROM (\n{sql}\n) AS given ({})", aliases.join(", "));
    link.each(&wrapped, &[], |row| {
        let cells = (0..aliases.len()).map(|at| {
            let (text, oid): (Option<String>, _) = (row.try_get(2 * at)?, row.try_get(2 * at + 1)?);
            Ok(text.map(|text| value(text, oid)))
        });
        rows.push(cells.collect::<Result<_>>()?)
    })?;
    Ok(rows)
}

/// They come from one row of nulls, so the query itself does not run.
fn column_names(link: &Postgres, sql: &str) -> Result<Vec<String>> {
    let nulls =
        format!("SELECT given.* FROM (SELECT) AS one LEFT JOIN (\n{sql}\n) AS given ON false");
    let keys = format!("SELECT json_object_keys(to_json(blank.*)) FROM ({nulls}) AS blank");
    let mut names = Vec::new();
    match link.each(&keys, &[], |row| row.try_get(0).map(|name| names.push(name))) {
        Err(DatabaseError::Query(why)) if why.starts_with("syntax error") => {
            Err(DatabaseError::Query(format!("{why}; write one SELECT")))
        }
        Ok(()) if names.is_empty() => Err(remote::not_a_query()),
        outcome => outcome.map(|()| names),
    }
}

/// Without a last semicolon, and the comments after it.
fn without_terminator(sql: &str) -> &str {
    let is_blank = |line: &str| line.trim().is_empty() || line.trim().starts_with("--");
    let end = sql.rsplit_once(';').filter(|(_, rest)| rest.lines().all(is_blank));
    // After an odd number of quotes, it is in a string.
    end.filter(|(query, rest)| !rest.contains('\'') || query.matches('\'').count() % 2 == 0)
        .map_or(sql, |(query, _)| query)
}

fn value(text: String, oid: u32) -> Value {
    match Type::from_oid(oid) {
        Some(Type::BOOL) => Value::Boolean(text == "t"),
        Some(Type::INT2 | Type::INT4 | Type::INT8 | Type::OID) => Value::Number(text),
        Some(Type::NUMERIC | Type::FLOAT4 | Type::FLOAT8) => remote::number(text),
        _ => Value::Text(text),
    }
}
