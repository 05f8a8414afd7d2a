//! `ivd-tools`

use ivd_tools::model::{Gap, Part, Summary, Table};
use ivd_tools::tools::{self, help};
use ivd_tools::{
    Arguments, DATABASE, Database, Parameter, STORAGE_PREFIX, Subject, Tool, ToolError, endpoint,
    query, to_json,
};
use std::fmt::Debug;

type Str = &'static str;
type Given = &'static Arguments<'static>;
type Outcome<T> = Result<T, ToolError>;

literals! {
    Tool {
        name: Str, title: Str, description: Str, parameters: &'static [Parameter],
        run: fn(&Arguments<'_>) -> Outcome<String>
    }
    Database { catalog: query::Catalog, summary: Summary }
}

fields! { Subject { table: Table, storage: Option<Table>, named_storage: bool } }

implements! {
    [Copy] Tool, Parameter;
    [Clone + Debug] Parameter, Subject;
    [Clone + Debug + Eq] ToolError;
}

/// A tool is a constant, so these must stay `const fn`.
const PARAMETERS: [Parameter; 5] = [
    Parameter::text("", "").required().max_bytes(1_usize),
    Parameter::list("", ""),
    Parameter::choice("", "", &[""]),
    Parameter::integer("", "", 0..=1_u32, 0),
    DATABASE,
];

const TOOLS: [Tool; 13] = [
    help::INDEX,
    help::GET,
    help::SEARCH,
    tools::check_sql::TOOL,
    tools::describe_object::TOOL,
    tools::describe_table::TOOL,
    tools::diagram::TOOL,
    tools::effective_attributes::TOOL,
    tools::find_tables::TOOL,
    tools::join_path::TOOL,
    tools::list_databases::TOOL,
    tools::list_tables::TOOL,
    tools::search_objects::TOOL,
];

typed! {
    tools::BUILT_IN => &[Tool];
    STORAGE_PREFIX => Str;
    endpoint::is_stdio => fn() -> bool;
    to_json => fn(&u32) -> String;
    [ToolError::InvalidArgument, ToolError::Unavailable, ToolError::QueryFailed]
        => [fn(String) -> ToolError; 3];

    Arguments::text => fn(Given, &Parameter) -> Outcome<Option<String>>;
    Arguments::required_text => fn(Given, &Parameter) -> Outcome<String>;
    Arguments::list => fn(Given, &Parameter) -> Outcome<Vec<String>>;
    Arguments::choice => fn(Given, &Parameter) -> Outcome<Str>;
    Arguments::integer => fn(Given, &Parameter) -> Outcome<u32>;

    Database::open => fn(Given) -> Outcome<Database>;
    Database::named => fn(Option<&str>) -> Outcome<Database>;
    Database::find => fn(&Database, &str) -> Outcome<Option<Subject>>;
    Database::subject => fn(&Database, Table) -> Subject;
    Database::view_of => fn(&Database, u32) -> Option<Table>;
    Database::suggestions => fn(&Database, &str) -> Vec<String>;
    Database::no_such_table => fn(&Database, &str) -> String;
    Database::missing => fn(&Database, Part) -> Option<&Gap>;
    Database::require => fn(&Database, &[Part]) -> Outcome<()>;
    Database::notes => fn(&Database, &[Part]) -> Vec<String>;
    Subject::storage_note => fn(&Subject) -> Option<String>;
}

ivd_tools::export_component!(TOOLS[0]);
