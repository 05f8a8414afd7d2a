//! Resources: tools' results by URI, for a person to attach to a chat.

use super::error::RpcError;
use super::message::required_text;
use super::revision::Era;
use super::uri;
use crate::error::excerpt;
use crate::guides::{self, shorten};
use crate::json::Members;
use crate::query::Window;
use crate::rows::MAX_RESULT_BYTES;
use crate::toolbox::Toolbox;
use crate::tools::{describe_table, effective_attributes, help, list_tables};
use crate::{Database, STORAGE_PREFIX, ToolError};
use ivd_protocol::INVALID_PARAMS;
use serde::Deserialize;
use serde_json::{Value, json};

const LEGACY_RESOURCE_NOT_FOUND: i32 = -32002;

const TABLES_PER_PAGE: u32 = 500;

/// Three names of the longest kind, every byte of them percent-encoded.
const MAX_URI_BYTES: usize = 10_000;

/// A kind of resource. It is there only where its tool is.
pub struct Template {
    pub uri: &'static str,
    name: &'static str,
    title: &'static str,
    description: &'static str,
    mime_type: &'static str,
    tool: &'static str,
    /// The tool's arguments, from the values of the URI's variables.
    arguments: fn(&[&str]) -> Value,
}

pub const TABLE: Template = Template {
    uri: "ivd://table/{database}/{table}",
    name: "table",
    title: "A table or view",
    description: "Its columns, keys, references, attributes and captions.",
    mime_type: "application/json",
    tool: describe_table::TOOL.name,
    arguments: |values| json!({"database": values[0], "table": values[1]}),
};

pub const COLUMN: Template = Template {
    uri: "ivd://column/{database}/{table}/{column}",
    name: "column",
    title: "A column's attributes",
    description: "Its allowed values and rules, with the conditions under which they hold.",
    mime_type: "application/json",
    tool: effective_attributes::TOOL.name,
    arguments: |values| json!({"database": values[0], "object": qualify(values[1], values[2])}),
};

const HELP: Template = Template {
    uri: "ivd://help/{topic}",
    name: "help",
    title: "A guide",
    description: "How to use these tools, or a convention of this database.",
    mime_type: "text/markdown",
    tool: help::GET.name,
    arguments: |values| json!({"topic": values[0]}),
};

const TEMPLATES: [&Template; 3] = [&TABLE, &COLUMN, &HELP];

/// The tool splits at the last dot that is outside quotes.
fn qualify(table: &str, column: &str) -> String {
    match column.contains('.') {
        true => format!("{table}.\"{}\"", column.replace('"', "\"\"")),
        false => format!("{table}.{column}"),
    }
}

pub fn offered(toolbox: Toolbox) -> impl Iterator<Item = &'static Template> {
    TEMPLATES.into_iter().filter(move |template| toolbox.lists(template.tool))
}

pub fn templates(toolbox: Toolbox) -> Value {
    let listing = |template: &Template| {
        json!({
            "uriTemplate": template.uri,
            "name": template.name,
            "title": template.title,
            "description": template.description,
            "mimeType": template.mime_type,
        })
    };
    json!({"resourceTemplates": offered(toolbox).map(listing).collect::<Vec<_>>()})
}

/// One page of the guides and then the default database's tables, from number `start`.
pub fn list(start: u32, toolbox: Toolbox) -> Value {
    let shows_guides = toolbox.offers(HELP.tool) && toolbox.offers(help::INDEX.name);
    let topics = if shows_guides { guides::topics() } else { Vec::new() };
    let mut total = topics.len() as u32;
    let mut tables = Vec::new();
    let shows_tables = toolbox.offers(TABLE.tool) && toolbox.offers(list_tables::TOOL.name);
    // Clients ask as they connect, and some give up on a server whose list fails.
    if shows_tables && let Ok(database) = Database::named(None) {
        let window = Window { offset: start.saturating_sub(total), limit: TABLES_PER_PAGE };
        let page = database.catalog.tables(None, Some(STORAGE_PREFIX), window);
        tables.extend(page.tables.iter().map(|table| {
            TABLE.listing(&[&database.summary.database, &table.name], table.description.as_deref())
        }));
        total += page.total;
    }

    let guides =
        topics.iter().skip(start as usize).map(|it| HELP.listing(&[&it.name], Some(it.summary())));
    let (mut resources, mut bytes, mut next) = (Vec::new(), 0, start);
    for listing in guides.chain(tables) {
        // One with a longer URI could not be read.
        if listing["uri"].as_str().is_some_and(|uri| uri.len() <= MAX_URI_BYTES) {
            bytes += listing.to_string().len();
            if bytes > MAX_RESULT_BYTES {
                break;
            }
            resources.push(listing);
        }
        next += 1;
    }
    let mut result = json!({"resources": resources});
    if next < total {
        result["nextCursor"] = next.to_string().into();
    }
    result
}

pub fn read(params: &Members<'_>, era: Era, toolbox: Toolbox) -> Result<Value, RpcError> {
    let uri = required_text(params, "uri", "one from resources/list")?;
    if uri.len() > MAX_URI_BYTES {
        let why = format!("The `uri` is over {MAX_URI_BYTES} bytes. Give one from resources/list.");
        return Err(RpcError::invalid_params(why));
    }
    let not_found = |why: &str| {
        let code = if era == Era::Legacy { LEGACY_RESOURCE_NOT_FOUND } else { INVALID_PARAMS };
        let message = format!("There is no resource {}. {why}", excerpt(&uri));
        RpcError::new(code, message).with_data(json!({"uri": uri}))
    };
    let mut templates = TEMPLATES.into_iter().filter(|template| toolbox.offers(template.tool));
    let (template, values) = templates
        .find_map(|template| Some((template, uri::values(template.uri, &uri)?)))
        .ok_or_else(|| not_found("resources/templates/list gives the forms of URI."))?;
    match template.read(&values.iter().map(String::as_str).collect::<Vec<_>>(), toolbox) {
        Ok(mut contents) => {
            contents["uri"] = json!(uri);
            Ok(json!({"contents": [contents]}))
        }
        Err(ToolError::InvalidArgument(why)) => Err(not_found(&why)),
        Err(error) => Err(error.into()),
    }
}

/// To a tool, a name that matches nothing is a result. To a resource it is an error.
#[derive(Deserialize)]
struct Outcome {
    found: bool,
    #[serde(default)]
    notes: Vec<String>,
}

impl Template {
    /// The contents of the resource whose variables have these values.
    pub fn read(&self, values: &[&str], toolbox: Toolbox) -> Result<Value, ToolError> {
        let absent = |why: &str| ToolError::InvalidArgument(why.to_owned());
        let tool =
            toolbox.find(self.tool).ok_or_else(|| absent("This endpoint does not show it."))?;
        let text = tool.run_with(&(self.arguments)(values))?;
        match serde_json::from_str(&text) {
            Ok(Outcome { found: false, notes }) => {
                Err(absent(notes.first().map_or("Check the names of table and column.", |it| it)))
            }
            _ => {
                let uri = uri::expand(self.uri, values);
                Ok(json!({"uri": uri, "mimeType": self.mime_type, "text": text}))
            }
        }
    }

    fn listing(&self, values: &[&str], description: Option<&str>) -> Value {
        let uri = uri::expand(self.uri, values);
        let mut listing = json!({"uri": uri, "name": values.last(), "mimeType": self.mime_type});
        if let Some(description) = description {
            listing["description"] = shorten(description).into();
        }
        listing
    }
}
