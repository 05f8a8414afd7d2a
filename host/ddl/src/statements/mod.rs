//! Applies one statement to the draft. What says nothing of the catalog is passed over.

mod alter;
mod column;
mod comment;
mod constraint;
mod data_type;
mod definition;
mod index;
mod routine;
mod table;
mod view;

use crate::draft::Draft;
use crate::tokens::{Cursor, Name};

/// Statements that hold nothing for a catalog. Any other that is not known is a problem.
const OTHER_STATEMENTS: &str = "ADD|ALTER|ANALYZE|AUDIT|BACKUP|BEGIN|CHECKPOINT|CLOSE|CLUSTER|\
    COMMIT|CONNECT|DBCC|DEALLOCATE|DECLARE|DENY|DISABLE|DROP|ELSE|ENABLE|END|EXIT|FETCH|FLUSH|\
    GOTO|GRANT|IF|LOCK|NOAUDIT|OPEN|PREPARE|PRINT|PURGE|QUIT|RAISERROR|RECONFIGURE|REFRESH|\
    REINDEX|RESET|RESTORE|RETURN|REVOKE|ROLLBACK|SAVEPOINT|SECURITY|SELECT|SET|SETUSER|SHOW|START|\
    THROW|TRUNCATE|UNLOCK|USE|VACUUM|WAITFOR|WHILE|WITH";

/// What else `CREATE` can make.
const OTHER_KINDS: &str = "ACCESS|AGGREGATE|ASSEMBLY|ASYMMETRIC|CAST|CERTIFICATE|CLUSTER|\
    COLLATION|COLUMN|CONTEXT|CONTRACT|CONVERSION|CREDENTIAL|DATABASE|DATA|DEFAULT|DIMENSION|\
    DIRECTORY|ENDPOINT|EVENT|EXTENSION|FILE|FULLTEXT|JAVA|LANGUAGE|LIBRARY|LOGIN|MAPPING|MASTER|\
    MESSAGE|OPERATOR|PARTITION|POLICY|PROCEDURAL|PROFILE|PUBLICATION|QUEUE|ROLE|ROUTE|RULE|\
    SEARCH|SECURITY|SERVER|SERVICE|SHADOW|STATISTICS|SUBSCRIPTION|SYMMETRIC|TABLESPACE|TEXT|\
    TRANSFORM|TRUSTED|USER|XML";

/// Between `CREATE` and the kind of what it makes.
const MODIFIERS: &str = "OR REPLACE|OR ALTER|GLOBAL|LOCAL|PRIVATE|TEMPORARY|TEMP|UNLOGGED|FOREIGN|\
    EXTERNAL|MATERIALIZED|RECURSIVE|NO FORCE|NOFORCE|FORCE|EDITIONABLE|NONEDITIONABLE|EDITIONING|\
    UNIQUE|BITMAP|CLUSTERED|NONCLUSTERED|COLUMNSTORE|SPATIAL|PRIMARY|XML INDEX|ASCENDING|\
    DESCENDING|ASC|DESC|CONSTRAINT|PUBLIC|SQL SECURITY DEFINER|SQL SECURITY INVOKER";

/// Why a statement had no effect, or only a part of it.
pub enum Failure {
    /// The rest of "cannot be read: …".
    Unreadable(&'static str),
    /// It is about something that has not been made, and may yet be.
    Unknown(String),
}

impl From<&'static str> for Failure {
    fn from(why: &'static str) -> Self {
        Self::Unreadable(why)
    }
}

type Applied = Result<(), Failure>;

pub fn apply(draft: &mut Draft, mut sql: Cursor<'_>) -> Applied {
    let whole = sql;
    if sql.eat_any("CREATE|RECREATE").is_some() {
        return create(draft, sql, whole);
    }
    if sql.eat_any("ALTER TABLE|ALTER FOREIGN TABLE").is_some() {
        return alter::table(draft, sql);
    }
    // A later statement gives the body of what an earlier one declared.
    if sql.is_at_any("ALTER VIEW|ALTER PROCEDURE|ALTER PROC|ALTER FUNCTION") && sql.has("AS") {
        sql.step();
        return create(draft, sql, whole);
    }
    let starts = "ALTER SEQUENCE|ALTER DOMAIN|ALTER TYPE|ALTER TRIGGER|COMMENT ON|DROP TABLE|\
                  DROP VIEW|DROP MATERIALIZED VIEW|EXECUTE|EXEC|SET SQL DIALECT 1|SET SEARCH_PATH|\
                  ALTER SESSION SET CURRENT_SCHEMA|USE";
    match sql.eat_any(starts) {
        Some("ALTER SEQUENCE") => definition::own_sequence(draft, sql),
        Some("ALTER DOMAIN" | "ALTER TYPE") => definition::alter_type(draft, sql),
        Some("ALTER TRIGGER") => routine::alter_trigger(draft, sql),
        Some("COMMENT ON") => comment::comment_on(draft, sql),
        Some("DROP TABLE" | "DROP VIEW" | "DROP MATERIALIZED VIEW") => table::drop(draft, sql),
        Some("EXECUTE" | "EXEC") => comment::extended_property(draft, sql),
        Some("SET SQL DIALECT 1") => {
            draft.variant = Some("firebird-1");
            Ok(())
        }
        Some("USE") if !draft.dialect.uses_schemas => Ok(()),
        Some(_) => {
            sql.eat_any("=|TO");
            let named = |mut it: Cursor<'_>| it.literal().or_else(|| it.identifier().ok());
            let mut schemas = sql.split(",").filter_map(named);
            draft.current_schema = schemas.find(|it| !it.is_empty() && !it.starts_with('$'));
            Ok(())
        }
        None if sql.is_empty() || sql.is_at_any(OTHER_STATEMENTS) => Ok(()),
        // The first statement of a batch may call a procedure with no `EXEC`.
        None if { sql }.name().is_ok_and(|it| it.bare.to_lowercase().starts_with("sp_")) => {
            comment::extended_property(draft, sql)
        }
        None => Err("it starts with no word that a schema's statements start with".into()),
    }
}

fn create(draft: &mut Draft, mut sql: Cursor<'_>, whole: Cursor<'_>) -> Applied {
    let start = sql;
    let kinds = "TABLE|VIEW|FULLTEXT INDEX|INDEX|PROCEDURE|PROC|FUNCTION|TRIGGER|PACKAGE BODY|PACKAGE|\
                 TYPE BODY|TYPE|DOMAIN|SEQUENCE|GENERATOR|EXCEPTION|SYNONYM";
    while !sql.is_at("XML INDEX") && sql.eat_any(MODIFIERS).is_some() {}
    if sql.is_at_any("ALGORITHM =|DEFINER =|XML INDEX") {
        sql.until(&format!("{kinds}|EVENT"));
    }
    let modifiers = start.before(&sql);
    if sql.eat("SCHEMA") {
        sql.eat("IF NOT EXISTS");
        sql.eat("AUTHORIZATION");
        draft.enter_new_schema(sql.identifier()?);
        return Ok(());
    }
    let Some(kind) = sql.eat_any(kinds) else {
        let is_other = sql.is_at_any(OTHER_KINDS);
        return if is_other { Ok(()) } else { Err("it makes no known kind of object".into()) };
    };
    sql.eat("CONCURRENTLY");
    sql.eat("IF NOT EXISTS");
    match kind {
        "TABLE" => table::create(draft, sql, modifiers),
        "VIEW" if sql.is_at("LOG ON") => Ok(()),
        "VIEW" => view::create(draft, sql, modifiers),
        "INDEX" | "FULLTEXT INDEX" => index::create(draft, sql, modifiers),
        "PROCEDURE" | "PROC" => routine::create(draft, sql, "PROCEDURE", whole),
        "FUNCTION" => routine::create(draft, sql, kind, whole),
        "TRIGGER" => routine::trigger(draft, sql, whole),
        "PACKAGE" => routine::package(draft, sql),
        "PACKAGE BODY" | "TYPE BODY" => Ok(()),
        _ => definition::create(draft, sql, kind),
    }
}

/// The table that a statement is about, as far as its first words tell.
pub fn subject(sql: Cursor<'_>) -> Option<Name> {
    if let Some(mut column) = sql.after("COMMENT ON COLUMN") {
        let mut path = column.path().ok()?;
        path.pop();
        return Some(Name::of(path));
    }
    let mut rest = sql.after("TABLE|VIEW").or_else(|| sql.after("INDEX")?.after("ON"))?;
    while rest.eat_any("IF NOT EXISTS|IF EXISTS|ONLY").is_some() {}
    rest.name().ok()
}

/// The statement inside `EXEC sp_executesql N'CREATE VIEW …'` or `EXEC ('CREATE …')`, as Management
/// Studio writes one that must stand alone in its batch.
pub fn quoted_statement(mut sql: Cursor<'_>) -> Option<String> {
    sql.eat_any("EXECUTE|EXEC")?;
    let mut text = sql.group().unwrap_or(sql);
    if text.name().is_ok_and(|it| !it.bare.eq_ignore_ascii_case("sp_executesql")) {
        return None;
    }
    let literal = text.literal().or_else(|| {
        text.after("=").and_then(|it| {
            text = it;
            text.literal()
        })
    });
    literal.filter(|_| !text.is_at("+"))
}
