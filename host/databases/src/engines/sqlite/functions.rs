//! The functions of the SQLite that is compiled in, by which SQL is checked.

use ivd_catalog::types::{AGGREGATE, FUNCTION, Member, Signature};

const QUERY: &str = "SELECT DISTINCT name, type = 's', narg FROM pragma_function_list";

/// They are the same for every file, so none is opened.
pub fn read() -> rusqlite::Result<Vec<Signature>> {
    let signature = |row: &rusqlite::Row<'_>| {
        // A negative count stands for any number.
        let count = usize::try_from(row.get::<_, i64>(2)?).ok();
        Ok(Signature {
            name: row.get(0)?,
            kind: if row.get(1)? { FUNCTION } else { AGGREGATE }.to_owned(),
            inputs: vec![Member::default(); count.unwrap_or(1)],
            defaults: count.is_none().into(),
            variadic: count.is_none(),
            ..Signature::default()
        })
    };
    let link = rusqlite::Connection::open_in_memory()?;
    link.prepare(QUERY)?.query_map([], signature)?.collect()
}
