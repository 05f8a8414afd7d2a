//! SQLite's own catalog. It asks table by table, since one broken view or virtual table would
//! fail a joined query whole.

use super::ddl::{self, KeyDdl};
use ivd_catalog::Catalog;
use ivd_catalog::model::{
    CHECK, Column, Constraint, Definition, FOREIGN_KEY, Index, KeyColumn, PRIMARY_KEY, TABLE,
    Table, Trigger, UNIQUE, VIEW,
};
use ivd_catalog::names::same;
use ivd_catalog::parts::SHADOW_TABLE;
use rusqlite::{Connection, ErrorCode, Params, Result, Row};
use std::collections::HashMap;

/// `hidden` in `table_xinfo`, for a virtual table's own columns. Generated ones have 2 and 3.
const HIDDEN_BY_MODULE: i64 = 1;

/// The statement that made each table, view and index, by name.
type Statements = HashMap<String, String>;

pub fn read(link: &Connection) -> Result<Catalog> {
    let mut catalog = Catalog {
        engine: "sqlite".to_owned(),
        dialect: "sqlite".to_owned(),
        version: Some(rusqlite::version().to_owned()),
        ..Catalog::default()
    };
    let sql = "SELECT name, sql FROM sqlite_schema WHERE type <> 'trigger'";
    let statements: Statements = query(link, sql, [], pair)?.into_iter().collect();
    let estimates = row_estimates(link, &statements)?;

    let sql = r"SELECT name, type FROM pragma_table_list
                WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'";
    for (name, kind) in query(link, sql, [], pair)? {
        let mut table = catalog.new_table(None, &name, if kind == "view" { VIEW } else { TABLE });
        let statement = statements.get(&name).map_or("", String::as_str);
        table.row_estimate = estimates.get(&name).copied();
        table.source = if kind == "view" { ddl::view_query(statement) } else { None };
        match read_columns(link, &mut table) {
            Ok(primary_key) if kind == "table" => {
                let indexes = read_indexes(link, &name, &statements)?;
                read_constraints(link, &mut table, primary_key, &indexes, statement)?;
                catalog.indexes.extend(indexes.into_iter().map(|(index, _)| index));
            }
            Ok(_) => {}
            // A plain SQL error is this table's own: a missing module, or a table that is gone.
            Err(error) if error.sqlite_error_code().is_none_or(|it| it == ErrorCode::Unknown) => {
                table.note = Some(format!("SQLite cannot tell the columns of {name}: {error}."));
            }
            Err(error) => return Err(error),
        }
        catalog.tables.push(table);
    }
    catalog.triggers = read_triggers(link)?;
    catalog.definitions = read_shadow_tables(link, &catalog.tables)?;
    Ok(catalog)
}

fn query<T>(
    link: &Connection,
    sql: &str,
    parameters: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    link.prepare_cached(sql)?.query_map(parameters, read)?.collect()
}

/// SQLite does not check that its text is UTF-8.
fn text(row: &Row<'_>, at: usize) -> Result<Option<String>> {
    let bytes = row.get_ref(at)?.as_bytes_or_null().ok().flatten();
    Ok(bytes.map(|bytes| String::from_utf8_lossy(bytes).into_owned()))
}

fn pair(row: &Row<'_>) -> Result<(String, String)> {
    Ok((text(row, 0)?.unwrap_or_default(), text(row, 1)?.unwrap_or_default()))
}

fn row_estimates(link: &Connection, statements: &Statements) -> Result<HashMap<String, u64>> {
    if !statements.contains_key("sqlite_stat1") {
        return Ok(HashMap::new());
    }
    // The largest, since a partial index counts only its own rows.
    let sql = "SELECT tbl, CAST(max(CAST(stat AS INTEGER)) AS TEXT) FROM sqlite_stat1 GROUP BY tbl";
    let rows = query(link, sql, [], pair)?.into_iter();
    Ok(rows.filter_map(|(table, count)| Some((table, count.parse().ok()?))).collect())
}

/// Fills in the columns, and gives those of the primary key in key order.
fn read_columns(link: &Connection, table: &mut Table) -> Result<Vec<String>> {
    let sql = r#"SELECT name, type, dflt_value, "notnull", pk FROM pragma_table_xinfo(?1)
                 WHERE hidden <> ?2 ORDER BY cid"#;
    let mut primary_key = Vec::new();
    let mut columns = query(link, sql, (&table.name, HIDDEN_BY_MODULE), |row| {
        let (name, data_type) = pair(row)?;
        if let place @ 1.. = row.get::<_, i64>(4)? {
            primary_key.push((place, name.clone()));
        }
        Ok(Column {
            name,
            data_type: Some(data_type).filter(|data_type| !data_type.is_empty()),
            default_value: text(row, 2)?,
            nullable: Some(!row.get::<_, bool>(3)?),
            ..Column::default()
        })
    })?;
    // They are most of a load's memory, so they keep no room to spare.
    table.columns.reserve_exact(columns.len());
    table.columns.append(&mut columns);
    primary_key.sort();
    Ok(primary_key.into_iter().map(|(_, name)| name).collect())
}

/// Each with its origin: `c` for `CREATE INDEX`, `u` for a unique constraint, `pk`.
fn read_indexes(
    link: &Connection,
    table: &str,
    statements: &Statements,
) -> Result<Vec<(Index, String)>> {
    query(link, r#"SELECT name, origin, "unique" FROM pragma_index_list(?1)"#, [table], |row| {
        let (name, origin) = pair(row)?;
        let (terms, predicate) = ddl::index(statements.get(&name).map_or("", String::as_str));
        let sql = "SELECT name FROM pragma_index_xinfo(?1) WHERE key ORDER BY seqno";
        let names = query(link, sql, [&name], |row| text(row, 0))?.into_iter().enumerate();
        let columns =
            names.map(|(at, name)| name.or_else(|| terms.get(at).cloned()).unwrap_or_default());
        let index = Index {
            table: table.to_owned(),
            unique: row.get(2)?,
            columns: columns.collect(),
            system: origin != "c",
            name,
            predicate,
            ..Index::default()
        };
        Ok((index, origin))
    })
}

fn read_constraints(
    link: &Connection,
    table: &mut Table,
    primary_key: Vec<String>,
    indexes: &[(Index, String)],
    statement: &str,
) -> Result<()> {
    let mut ddl = ddl::table(statement);
    // The one primary key that needs no index is the rowid, which is never null.
    let is_rowid = indexes.iter().all(|(_, origin)| origin != "pk");
    for column in &mut table.columns {
        if is_rowid && primary_key.contains(&column.name) {
            column.nullable = Some(false);
            column.identity =
                Some(if ddl.autoincrement { "AUTOINCREMENT" } else { "ROWID" }.to_owned());
        }
        let generated = ddl.generated.iter().find(|(name, _)| *name == column.name);
        column.generated = generated.map(|(_, expression)| expression.clone());
    }

    let key = |kind: &str, columns: &[String]| Constraint {
        kind: kind.to_owned(),
        columns: columns.iter().map(|name| KeyColumn::new(name, None)).collect(),
        ..Constraint::default()
    };
    let mut keys = read_foreign_keys(link, &table.name)?;
    keys.extend((!primary_key.is_empty()).then(|| key(PRIMARY_KEY, &primary_key)));
    for key in &mut keys {
        key.name = take_name(&mut ddl.keys, key).unwrap_or_default();
    }
    // From the statement, since SQLite makes one index of constraints on the same columns.
    let unique = ddl.keys.iter().filter(|declared| declared.kind == UNIQUE);
    keys.extend(unique.map(|it| Constraint { name: it.name.clone(), ..key(UNIQUE, &it.columns) }));
    keys.extend(ddl.checks.into_iter().map(|(name, clause)| Constraint {
        name,
        check_clause: Some(clause),
        ..key(CHECK, &[])
    }));
    table.constraints = keys;
    Ok(())
}

/// In declared order, which the pragma reverses.
fn read_foreign_keys(link: &Connection, table: &str) -> Result<Vec<Constraint>> {
    let sql = r#"SELECT "table", "from", "to", seq FROM pragma_foreign_key_list(?1) ORDER BY id DESC, seq"#;
    let mut keys: Vec<Constraint> = Vec::new();
    query(link, sql, [table], |row| {
        let (target, name) = pair(row)?;
        let column = KeyColumn::new(name, text(row, 2)?);
        match keys.last_mut() {
            Some(key) if row.get::<_, i64>(3)? > 0 => key.columns.push(column),
            _ => keys.push(Constraint {
                kind: FOREIGN_KEY.to_owned(),
                columns: vec![column],
                referenced_table: Some(target),
                ..Constraint::default()
            }),
        }
        Ok(())
    })?;
    Ok(keys)
}

/// Removes the first declaration of a key, and gives its name.
fn take_name(declared: &mut Vec<KeyDdl>, key: &Constraint) -> Option<String> {
    let is_key = |ddl: &KeyDdl| {
        ddl.kind == key.kind
            && ddl.columns.len() == key.columns.len()
            && ddl.columns.iter().zip(&key.columns).all(|(a, b)| same(a, &b.name))
    };
    Some(declared.remove(declared.iter().position(is_key)?).name)
}

/// Each is called as its virtual table is, with one more word.
fn read_shadow_tables(link: &Connection, tables: &[Table]) -> Result<Vec<Definition>> {
    let sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'shadow'";
    query(link, sql, [], |row| {
        let name = text(row, 0)?.unwrap_or_default();
        let sql = "SELECT name FROM pragma_table_info(?1) ORDER BY cid";
        let columns = query(link, sql, [&name], |row| text(row, 0))?.into_iter().flatten();
        let stem = name.rsplit_once('_').map_or(&*name, |(stem, _)| stem);
        let owner = tables.iter().find(|it| it.name.eq_ignore_ascii_case(stem));
        let part = Definition::part(SHADOW_TABLE, name.clone(), owner.map_or(stem, |it| &it.name));
        Ok(Definition { values: columns.collect(), ..part })
    })
}

fn read_triggers(link: &Connection) -> Result<Vec<Trigger>> {
    // A trigger keeps its table's name as it was typed.
    let sql = "SELECT it.name, it.sql, owner.name FROM sqlite_schema AS it
               JOIN sqlite_schema AS owner ON owner.name = it.tbl_name COLLATE NOCASE
               WHERE it.type = 'trigger' AND owner.type IN ('table', 'view')";
    query(link, sql, [], |row| {
        let (name, source) = pair(row)?;
        Ok(Trigger {
            name,
            table: text(row, 2)?,
            fires: ddl::trigger_timing(&source),
            enabled: true,
            source: Some(source),
            ..Trigger::default()
        })
    })
}
