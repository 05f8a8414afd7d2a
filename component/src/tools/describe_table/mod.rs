//! `ivd__describe_table`: everything about a table, or about a few.
//!
//! A call with no options is the server's most common one. It asks the host for nothing, and
//! allocates nothing, that only an option needs.

mod choice;
mod cut;
mod ddl;
mod extras;
mod facts;
mod found;
mod indexed;
mod json;
mod request;
mod sections;

use crate::model::Part;
use crate::rows::MAX_RESULT_BYTES;
use crate::{Arguments, DATABASE, Database, Subject, Tool, ToolError, to_json, typed_name};
use found::Found;
use request::{COLUMNS, FORMAT, LANGUAGE, OFFSET, Request, TABLE, TABLES};
use sections::SECTIONS;

/// The tool.
pub const TOOL: Tool = Tool {
    name: "ivd__describe_table",
    title: "Describe a table",
    description: "Describes a table or view: columns, keys, references, codes and filters. Call \
        it before you use a table in SQL. For a view X stored in NS_X it describes X, and the keys \
        are in storage_relations.",
    parameters: &[TABLE, TABLES, COLUMNS, FORMAT, SECTIONS, LANGUAGE, OFFSET, DATABASE],
    run,
};

const NEEDED: &[Part] = &[Part::Tables, Part::Columns, Part::Relations];

/// Each then has at least 9 KB of the result.
const MAX_TABLES: usize = 10;
/// For what stands around several descriptions.
const FRAME_BYTES: usize = 2_000;

/// A name as typed, and the table that it means.
type Named = (String, Option<Subject>);

fn run(arguments: &Arguments<'_>) -> Result<String, ToolError> {
    let more = arguments.list(&TABLES)?;
    let first = match more.is_empty() {
        true => Some(arguments.required_text(&TABLE)?),
        false => arguments.text(&TABLE)?,
    };
    let request = &Request::read(arguments)?;
    let database = &Database::open(arguments)?;
    database.require(NEEDED)?;

    let mut tables = first.map_or(Ok(Vec::new()), |typed| one_or_listed(database, typed))?;
    if let ([(typed, subject)], []) = (&*tables, &*more) {
        return Ok(describe(&Found::read(database, request, typed, subject)?, MAX_RESULT_BYTES));
    }
    tables.extend(find_each(database, more)?);
    let all: Vec<_> = distinct(tables)?;
    let all = all.iter().map(|it| Found::read(database, request, &it.0, &it.1));
    let all = all.collect::<Result<Vec<_>, _>>()?;
    let texts = describe_together(&all);
    Ok(match request.is_ddl {
        true => texts.join("\n"),
        false => {
            let database = to_json(&database.summary.database);
            format!(r#"{{"database":{database},"tables":[{}]}}"#, texts.join(","))
        }
    })
}

/// A name may hold a comma, so the text is a list only where it names no table and a part does.
fn one_or_listed(database: &Database, typed: String) -> Result<Vec<Named>, ToolError> {
    let subject = database.find(&typed)?;
    if subject.is_none() && typed.contains(',') {
        let listed = find_each(database, typed_name::split_list(&typed))?;
        if listed.iter().any(|(_, subject)| subject.is_some()) {
            return Ok(listed);
        }
    }
    Ok(vec![(typed, subject)])
}

fn find_each(database: &Database, names: Vec<String>) -> Result<Vec<Named>, ToolError> {
    let names = names.into_iter().filter(|typed| !typed.is_empty());
    names.map(|typed| database.find(&typed).map(|subject| (typed, subject))).collect()
}

fn distinct(tables: Vec<Named>) -> Result<Vec<Named>, ToolError> {
    let id = |(_, subject): &Named| subject.as_ref().map(|it| it.table.id);
    let mut kept: Vec<Named> = Vec::new();
    for table in tables {
        if id(&table).is_none() || kept.iter().all(|known| id(known) != id(&table)) {
            kept.push(table);
        }
    }
    if kept.len() > MAX_TABLES {
        return Err(TABLES.refuse(format_args!("names {} tables", kept.len())));
    }
    Ok(kept)
}

/// Short descriptions stay whole, and the long ones share the rest.
fn describe_together(all: &[Found<'_>]) -> Vec<String> {
    let whole: Vec<_> = all.iter().map(|found| describe(found, MAX_RESULT_BYTES)).collect();
    let sizes: Vec<_> = whole.iter().map(String::len).collect();
    let share = cut::largest_share(&sizes, MAX_RESULT_BYTES - FRAME_BYTES);
    let fitted =
        |(found, text): (_, String)| if text.len() > share { describe(found, share) } else { text };
    all.iter().zip(whole).map(fitted).collect()
}

fn describe(found: &Found<'_>, max_bytes: usize) -> String {
    match found.request.is_ddl {
        true => cut::finish(&mut ddl::Ddl::new(found), found, max_bytes),
        false => cut::finish(&mut json::Description::new(found), found, max_bytes),
    }
}
