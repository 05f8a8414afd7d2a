//! `completion/complete`: the names that fit what has been typed into a prompt or a template.

use super::error::RpcError;
use super::message::{object, required_text};
use super::{prompts, resources, uri};
use crate::error::excerpt;
use crate::json::Members;
use crate::query::{self, Window};
use crate::rows::MAX_RESULT_BYTES;
use crate::toolbox::Toolbox;
use crate::tools::{describe_table, help, list_databases, list_tables, search_objects};
use crate::{Arguments, Database, Parameter, STORAGE_PREFIX, guides};
use ivd_catalog::names::fold_accents;
use serde_json::{Value, json};

/// The most that the specification allows.
const MAX_VALUES: u32 = 100;

const TYPED: Parameter = Parameter::text("value", "Give what has been typed so far.");
const TABLE: Parameter = Parameter::text("table", "");

/// The first of the names that fit, best first.
#[derive(Default)]
struct Fits {
    names: Vec<String>,
    total: usize,
}

pub fn complete(params: &Members<'_>, toolbox: Toolbox) -> Result<Value, RpcError> {
    let variables = variables(&object("ref", params.get("ref"))?, toolbox)?;
    let argument = object("argument", params.get("argument"))?;
    let name = required_text(&argument, "name", "in `argument`, the one to complete")?;
    let typed = Arguments(argument).text(&TYPED)?.unwrap_or_default();
    let context = object("context", params.get("context"))?;
    let others = Arguments(object("arguments", context.get("arguments"))?);

    // Someone is still typing, so a name that matches nothing is no error.
    let fits = variables.contains(&&*name).then(|| fits(&name, typed.trim(), &others, toolbox));
    let Fits { mut names, total } = fits.flatten().unwrap_or_default();
    let mut bytes = 0;
    names.truncate(MAX_VALUES as usize);
    names.retain(|name| {
        bytes += name.len();
        bytes <= MAX_RESULT_BYTES
    });
    Ok(json!({"completion": {"hasMore": total > names.len(), "values": names, "total": total}}))
}

/// The arguments of the prompt, or the variables of the template, that `ref` names.
fn variables(reference: &Members<'_>, toolbox: Toolbox) -> Result<Vec<&'static str>, RpcError> {
    match reference.text("type").as_deref() {
        Some("ref/prompt") => {
            let name = required_text(reference, "name", "in `ref`, one from prompts/list")?;
            Ok(prompts::find(&name, toolbox)?.arguments.iter().map(|it| it.name).collect())
        }
        Some("ref/resource") => {
            let asked = required_text(reference, "uri", "in `ref`, a resource template")?;
            match resources::offered(toolbox).find(|template| template.uri == asked) {
                Some(template) => Ok(uri::variables(template.uri).collect()),
                None => Err(RpcError::invalid_params(format!(
                    "There is no template {}. resources/templates/list gives them.",
                    excerpt(&asked)
                ))),
            }
        }
        _ => Err(RpcError::invalid_params("`ref.type` must be ref/prompt or ref/resource.")),
    }
}

/// Each kind of name is completed only where some tool would list it.
fn fits(variable: &str, typed: &str, others: &Arguments<'_>, toolbox: Toolbox) -> Option<Fits> {
    let offers = |tool: crate::Tool| toolbox.offers(tool.name);
    Some(match variable {
        "database" if offers(list_databases::TOOL) => among(query::database_names(), typed),
        "topic" if offers(help::INDEX) => {
            among(guides::topics().into_iter().map(|topic| topic.name.into_owned()), typed)
        }
        "table" if offers(list_tables::TOOL) || offers(search_objects::TOOL) => {
            tables(&Database::open(others).ok()?, typed)
        }
        "column" if offers(describe_table::TOOL) => {
            let database = Database::open(others).ok()?;
            let subject = database.find(&others.text(&TABLE).ok()??).ok()??;
            among(database.catalog.columns(subject.table.id).into_iter().map(|it| it.name), typed)
        }
        _ => return None,
    })
}

/// The names that start with the text, then those that hold it.
fn among(names: impl IntoIterator<Item = String>, typed: &str) -> Fits {
    let typed = fold_accents(typed);
    let place = |name: String| Some((fold_accents(&name).find(&typed)? > 0, name));
    let mut found: Vec<_> = names.into_iter().filter_map(place).collect();
    found.sort_by_key(|(is_inside, _)| *is_inside);
    Fits { total: found.len(), names: found.into_iter().map(|(_, name)| name).collect() }
}

/// As [`among`], but the host does the looking, since there may be thousands.
fn tables(database: &Database, typed: &str) -> Fits {
    let page = |pattern: String| {
        let window = Window { offset: 0, limit: MAX_VALUES };
        database.catalog.tables(Some(&pattern), Some(STORAGE_PREFIX), window)
    };
    let (starting, holding) = (page(format!("{typed}*")), page(format!("*{typed}*")));
    let mut names = Vec::new();
    for table in starting.tables.into_iter().chain(holding.tables) {
        if !names.contains(&table.name) {
            names.push(table.name);
        }
    }
    Fits { names, total: holding.total as usize }
}
