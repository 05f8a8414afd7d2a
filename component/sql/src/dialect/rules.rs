//! The rules by which names resolve. A `&str` here is a list of words, with spaces between them.

/// How a name in SQL is matched with those in the catalog.
pub struct Names {
    pub folding: Folding,
    /// The engine cuts a longer name to this many bytes, and goes on.
    pub cut_at: Option<usize>,
    /// Spaces at the end of a quoted name do not count.
    pub ignores_padding: bool,
    pub columns: Case,
    /// Also for schemas, and for tables' aliases.
    pub tables: Case,
    /// A double-quoted word that names no column is a text.
    pub quoted_may_be_text: bool,
    /// A reserved word needs its quotes after a dot too.
    pub reserves_after_dot: bool,
    /// A name that several tables have is the first one's.
    pub takes_first_of_several: bool,
    pub default_schema: Option<String>,
    /// Where else a bare name is looked for. Absent where there is a path, and it is unknown.
    pub search_path: Option<Vec<String>>,
    /// `a.b` may be a table of another database, which the catalog leaves out.
    pub reaches_other_databases: bool,
    /// Other engines' default schemas, which are typed from habit and name no database.
    pub foreign_schemas: &'static str,
    /// In `a.b`, `a` may be a column, a sequence or a package, and no table.
    pub has_members: bool,
}

/// What becomes of a name with no quotes.
#[derive(Clone, Copy)]
pub enum Folding {
    Upper,
    Lower,
    None,
}

/// How two folded names compare.
#[derive(Clone, Copy)]
pub enum Case {
    Sensitive,
    AsciiInsensitive,
    Insensitive,
}

/// The names that an engine knows, and that no catalog lists.
pub struct System {
    pub table_prefixes: &'static [&'static str],
    pub tables: &'static str,
    pub schemas: &'static str,
    /// The schema of its functions and types, which every search path has.
    pub schema: &'static str,
    /// The system tables that everyday queries use, with their columns in any version.
    pub columns: &'static [(&'static str, &'static str)],
    /// Every table has these without declaring them.
    pub pseudo_columns: &'static str,
    /// A table with no types may be a full-text one, with these columns and one of its own name.
    pub full_text_columns: Option<&'static str>,
    /// Bare words that stand for a value.
    pub value_words: &'static str,
    /// For the first and the second argument, the functions that take a unit or a like word there.
    pub word_arguments: [&'static str; 2],
    /// Where a table's name is its whole row, `t.f` is `f(t)`. These are the built-in `f`.
    pub row_functions: Option<&'static str>,
    /// A sequence may stand in FROM.
    pub reads_sequences: bool,
    /// `seq_1_to_10` is a table of those numbers.
    pub has_number_tables: bool,
}

/// How far the names of the select list count in a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aliases {
    Nowhere,
    /// In subqueries and windows.
    Nested,
    /// Where no table has the name.
    Fallback,
    /// Also where several tables have it.
    Preferred,
}

/// Where the names of the select list count.
pub struct AliasScopes {
    pub select_list: Aliases,
    /// WHERE and ON.
    pub filter: Aliases,
    /// HAVING, WINDOW, and expressions in GROUP BY.
    pub having: Aliases,
    /// A name by itself in GROUP BY.
    pub group_key: Aliases,
    /// That name is an alias even where one table has it.
    pub groups_by_alias_first: bool,
    /// A text or a NULL by itself is no key.
    pub refuses_constant_keys: bool,
    /// Expressions in ORDER BY.
    pub sort_expression: Aliases,
    /// `alias COLLATE c` in ORDER BY is the alias.
    pub sorts_through_collate: bool,
    /// ORDER BY finds in the select list only aliases, and what `*` gives.
    pub sorts_by_aliases_only: bool,
    pub set_order: SetOrder,
}

/// What the ORDER BY of a set operation may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SetOrder {
    Positions,
    /// Its columns, each by itself.
    Names,
    /// Any expression of its columns.
    Output,
    /// An expression of any of its queries.
    AnyQuery,
}

/// The FROM clause, and WITH.
pub struct FromRules {
    /// The table to name where a query reads none, if it must name one.
    pub required_table: Option<&'static str>,
    /// A comma is a join like any other, and every ON sees the whole clause.
    pub is_flat: bool,
    /// `a JOIN b JOIN c ON …` joins `a` and `b` first.
    pub joins_from_left: bool,
    /// A name in USING that a side has twice is the first.
    pub using_takes_first: bool,
    pub repeated_names: RepeatedNames,
    /// `t.c` goes on to an outer `t`, where the nearest has no `c`.
    pub qualifier_goes_outward: bool,
    /// The queries of a WITH see each other with no RECURSIVE.
    pub is_always_recursive: bool,
    /// A CTE that nothing reads is not looked at.
    pub skips_unused_ctes: bool,
    pub routines: Routines,
}

/// Whether two items of FROM may go by one name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RepeatedNames {
    Refused,
    AliasesRefused,
    Allowed,
}

/// What may be called in FROM.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Routines {
    /// Selectable procedures, also with no brackets.
    Procedures,
    /// Any function, built in or not.
    Functions,
    /// Virtual tables, which take arguments.
    VirtualTables,
}

/// The columns of a query's result.
pub struct OutputRules {
    pub naming: Naming,
    /// A bare `*` must be the only item.
    pub star_stands_alone: bool,
    /// Each column of a subquery in FROM must have a name.
    pub needs_names: bool,
    pub repeated_columns: RepeatedColumns,
    /// `t (a)` may name only the first of `t`'s columns.
    pub renames_in_part: bool,
    /// The name of the first column of VALUES, in two parts.
    pub values_columns: (&'static str, usize),
}

/// What an expression with no alias is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// By its function or type, or `?column?`.
    Function,
    /// By its text, and a string by its content.
    Content,
    /// By its text, or not at all.
    Text,
}

/// What becomes of two columns of one name in a subquery in FROM.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RepeatedColumns {
    Refused,
    /// The second gets a name that is made up.
    Renamed,
    /// Only a use of the name is refused.
    Kept,
}

/// INSERT, UPDATE, DELETE and MERGE.
pub struct WriteRules {
    /// The target may be a join, with CTEs in it.
    pub writes_joins: bool,
    /// An INSERT with no list of columns may give fewer values than the table has columns.
    pub may_omit_values: bool,
    /// There it gives none to generated columns.
    pub skips_generated: bool,
    pub generated: GeneratedColumns,
    /// An identity column that is GENERATED ALWAYS takes a value only with OVERRIDING.
    pub guards_identity: bool,
    /// An INSERT may not list a column twice.
    pub inserts_once: bool,
    /// A SET may not either.
    pub updates_once: bool,
    /// A value of an INSERT may name the columns that were set before it.
    pub values_see_target: bool,
    /// In `SET a.b`, `b` is a field of the column `a`.
    pub sets_fields: bool,
    /// In DO UPDATE, a bare name could be that of `excluded`.
    pub excluded_is_ambiguous: bool,
    /// RETURNING sees `old` and `new`.
    pub returns_old_and_new: bool,
    /// RETURNING sees only the target, and that by its own name, whatever its alias.
    pub returns_target_only: bool,
}

/// What becomes of a value for a generated column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GeneratedColumns {
    Refused,
    /// It must be DEFAULT.
    TakeDefault,
    /// It is dropped when the statement runs, or is refused then in a strict mode.
    Ignored,
}
