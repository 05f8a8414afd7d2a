//! Constraints as DDL. One that rows may break is never shown as holding.

use crate::dialect::table_name;
use crate::model::{Constraint, Table};
use crate::{Database, rows};
use ivd_catalog::model::{CHECK, FOREIGN_KEY, PRIMARY_KEY, UNIQUE};
use ivd_catalog::relationships::{ENFORCED, PERIOD, VALIDATED};
use ivd_sql::Spelling;

/// The SQL of a constraint, and a comment. Either may be empty.
pub fn constraint(database: &Database, spelling: Spelling, key: &Constraint) -> (String, String) {
    let fields = || key.columns.iter().map(|column| &column.extra).chain([&key.extra]);
    let has = |name, value| fields().any(|fields| rows::flag(fields, name) == Some(value));
    let list = |names: Vec<&String>| {
        let mut names: Vec<_> =
            names.iter().map(|name| spelling.quote(name).into_owned()).collect();
        if let Some(last) = names.last_mut().filter(|_| has(PERIOD, true)) {
            *last = match key.kind == FOREIGN_KEY {
                true => format!("PERIOD {last}"),
                false => format!("{last} WITHOUT OVERLAPS"),
            };
        }
        names.join(", ")
    };
    let columns = list(key.columns.iter().map(|column| &column.name).collect());
    let sql = match (key.kind.as_str(), &key.referenced_table, &key.check_clause) {
        (CHECK, _, Some(clause)) => format!("CHECK ({clause})"),
        (FOREIGN_KEY, Some(target), _) => {
            let far: Option<_> = key.columns.iter().map(|it| it.referenced.as_ref()).collect();
            let far = far.map(|names| format!(" ({})", list(names))).unwrap_or_default();
            let target = target_name(database, spelling, target);
            format!("FOREIGN KEY ({columns}) REFERENCES {target}{far}")
        }
        (PRIMARY_KEY | UNIQUE, ..) => format!("{} ({columns})", key.kind),
        _ => return (String::new(), format!("{} {} {columns}", key.kind, key.name)),
    };
    let waiver = match (has(ENFORCED, false), has(VALIDATED, false)) {
        (true, _) => " NOT ENFORCED",
        (false, true) => " NOT VALID",
        (false, false) => "",
    };
    let partitions = fields().find_map(|fields| rows::text(fields, "DECLARED_ON"));
    let remark = partitions.map(|it| format!("declared on {it}")).unwrap_or_default();
    // No engine takes such words after a unique key, or after a key that only partitions have.
    let is_sql = matches!(key.kind.as_str(), CHECK | FOREIGN_KEY) && partitions.is_none();
    match waiver.is_empty() || is_sql {
        true => (sql + waiver, remark),
        false => (String::new(), format!("{sql}{waiver} {remark}").trim_end().to_owned()),
    }
}

/// View first.
fn target_name(database: &Database, spelling: Spelling, name: &str) -> String {
    match <[Table; 1]>::try_from(database.catalog.lookup(name)) {
        Ok([table]) => table_name(spelling, &database.subject(table).table),
        Err(_) => spelling.quote(name).into_owned(),
    }
}
