//! A column's definition, in a table or as a domain.

use super::{constraint, data_type};
use crate::draft::Draft;
use crate::tokens::{Cursor, Result};
use ivd_catalog::model::{Column, Constraint, Field, Value};

/// The clauses that say something of the column. Each ends the one before it.
const CLAUSES: &str = "CONSTRAINT|NOT NULL|NULL|DEFAULT ON NULL|DEFAULT|PRIMARY KEY|UNIQUE|\
    FOREIGN KEY|REFERENCES|CHECK|GENERATED|COMPUTED BY|COMPUTED|AS|IDENTITY|AUTO_INCREMENT|COMMENT|\
    INVISIBLE|HIDDEN|ON DELETE|ON UPDATE|COLLATE|CHARACTER SET|CHARSET";

/// What a column may have beside those, with nothing after it.
const FLAGS: &str = "NOT FOR REPLICATION|ROWGUIDCOL|SPARSE|FILESTREAM|PERSISTED|PERSISTENT|STORED|\
    VIRTUAL|VISIBLE|ENABLE|DISABLE|VALIDATE|NOVALIDATE|RELY|NORELY|NOT DEFERRABLE|DEFERRABLE|\
    INITIALLY DEFERRED|INITIALLY IMMEDIATE|NO INHERIT|NOT ENFORCED|ENFORCED|SORT|FIRST|WITH VALUES";

/// The first words of storage clauses, each of which lasts until the next of [`CLAUSES`].
const STORAGE: &str = "USING|WITH|WITHOUT|ON|INDEX|ENCRYPT|ENCRYPTED|MASKED|STORAGE|COMPRESSION|\
    COMPRESSED|COLUMN_FORMAT|COLUMN_SET|ENGINE_ATTRIBUTE|SECONDARY_ENGINE_ATTRIBUTE|NOT SECONDARY|\
    SRID|OPTIONS|SCOPE|ANNOTATIONS|MATCH|INCLUDE|AFTER|POSITION|START|INCREMENT|MINVALUE|MAXVALUE|\
    NOMINVALUE|NOMAXVALUE|CACHE|NOCACHE|CYCLE|NOCYCLE|ORDER|NOORDER|(";

/// In T-SQL the next statement may follow with no terminator.
const NEXT_STATEMENT: &str = "END|ELSE|IF|BEGIN|SET|UPDATE|DELETE|SELECT|COMMIT|USE";

/// Reads what follows a column's name into it, and adds its keys and checks to `constraints`.
/// What was read before a mistake stays.
pub fn read(
    mut sql: Cursor<'_>,
    draft: &Draft,
    column: &mut Column,
    constraints: &mut Vec<Constraint>,
) -> Result<()> {
    if !sql.is_empty() && !sql.is_at_any(CLAUSES) && !sql.is_at_any(FLAGS) {
        column.enum_values = data_type::enum_values(sql);
        let data_type = data_type::read(&mut sql, draft)?;
        if data_type.to_ascii_lowercase().ends_with("serial") {
            (column.nullable, column.identity) = (Some(false), Some("SERIAL".to_owned()));
        }
        column.data_type = Some(data_type);
    }
    let mut name = String::new();
    while !sql.is_empty() && !sql.is_at_any(NEXT_STATEMENT) {
        if let Some(mut key) = constraint::read(&mut sql, draft, Some(&column.name))? {
            key.name = if key.name.is_empty() { std::mem::take(&mut name) } else { key.name };
            constraints.push(key);
            continue;
        }
        let Some(clause) = sql.eat_any(CLAUSES) else {
            let start = sql;
            if sql.eat_any(FLAGS).is_some() {
                constraints
                    .last_mut()
                    .into_iter()
                    .for_each(|it| constraint::mark_state(it, start.before(&sql)));
            } else if sql.is_at_any(STORAGE) {
                sql.step();
                sql.until(CLAUSES);
            } else {
                return Err("a column has a clause that is not known, or a comma is missing");
            }
            continue;
        };
        name = if clause == "CONSTRAINT" { sql.identifier()? } else { String::new() };
        read_clause(clause, &mut sql, column)?;
    }
    Ok(())
}

fn read_clause(clause: &str, sql: &mut Cursor<'_>, column: &mut Column) -> Result<()> {
    match clause {
        "NOT NULL" | "NULL" => column.nullable = Some(clause == "NULL" || sql.is_at("DISABLE")),
        "DEFAULT" | "DEFAULT ON NULL" => column.default_value = default_value(expression(sql)?),
        "GENERATED" => {
            let when = sql.eat_any("ALWAYS|BY DEFAULT").ok_or("GENERATED lacks its ALWAYS")?;
            sql.eat("ON NULL");
            if sql.eat("AS IDENTITY") {
                (column.nullable, column.identity) = (Some(false), Some(when.to_owned()));
            } else if sql.eat("AS") && !sql.is_at("(") {
                // `ROW START` and the like: the engine fills it, by no expression.
                column.generated = Some(String::new());
                sql.until(CLAUSES);
            } else {
                return read_clause("AS", sql, column);
            }
        }
        "AS" | "COMPUTED" | "COMPUTED BY" => {
            column.generated = Some(expression(sql)?.unwrapped().text().to_owned());
        }
        "IDENTITY" | "AUTO_INCREMENT" => {
            (column.nullable, column.identity) = (Some(false), Some(clause.to_owned()));
        }
        "COMMENT" => column.description = sql.literal().filter(|text| !text.is_empty()),
        "INVISIBLE" | "HIDDEN" => {
            column.extra.push(Field { name: "INVISIBLE".to_owned(), value: Value::Boolean(true) });
        }
        "ON DELETE" | "ON UPDATE" if sql.eat_any("SET NULL|SET DEFAULT|NO ACTION").is_none() => {
            expression(sql)?;
        }
        "COLLATE" | "CHARACTER SET" | "CHARSET" if sql.literal().is_none() => _ = sql.path()?,
        _ => {}
    }
    Ok(())
}

/// All up to the next clause. A `CASE` may hold the words of one.
fn expression<'a>(sql: &mut Cursor<'a>) -> Result<Cursor<'a>> {
    let (start, mut open_cases) = (*sql, 0_usize);
    loop {
        let step = sql.step();
        open_cases += usize::from(step.is_at("CASE"));
        open_cases -= usize::from(open_cases > 0 && step.is_at("END"));
        let is_over = || [CLAUSES, FLAGS, NEXT_STATEMENT].iter().any(|it| sql.is_at_any(it));
        if sql.is_empty() || open_cases == 0 && is_over() {
            return Some(start.before(sql)).filter(|it| !it.is_empty()).ok_or("a value is missing");
        }
    }
}

/// Without the brackets that SQL Server adds. `NULL` is no default.
pub fn default_value(value: Cursor<'_>) -> Option<String> {
    let text = value.unwrapped().text();
    (!text.eq_ignore_ascii_case("NULL")).then(|| text.to_owned())
}
