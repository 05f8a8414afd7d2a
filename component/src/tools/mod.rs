//! The built-in tools: a file each, with its schema, description and logic together.

pub mod check_sql;
pub mod describe_object;
pub mod describe_table;
pub mod diagram;
pub mod effective_attributes;
pub mod find_tables;
pub mod help;
pub mod join_path;
pub mod list_databases;
pub mod list_tables;
pub mod overview;
pub mod search_objects;

use crate::Tool;

/// In the order that `tools/list` gives them.
pub const BUILT_IN: &[Tool] = &[
    help::INDEX,
    help::GET,
    help::SEARCH,
    list_databases::TOOL,
    list_tables::TOOL,
    overview::TOOL,
    find_tables::TOOL,
    search_objects::TOOL,
    describe_table::TOOL,
    effective_attributes::TOOL,
    describe_object::TOOL,
    join_path::TOOL,
    diagram::TOOL,
    check_sql::TOOL,
];
