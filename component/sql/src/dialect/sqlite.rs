//! SQLite.

use super::*;

/// The last release that these rules were written for.
const NEWEST: Version = [3, u16::MAX, 0];

pub fn dialect(server: &Server<'_>) -> Dialect {
    Dialect {
        spelling: Spelling {
            quote: Some('"'),
            starts_bare: |letter| letter.is_alphabetic() || letter == '_',
            reserved: include_str!("reserved/sqlite.txt"),
        },
        brackets_defaults: true,
        unnamed_schema: Some("main"),
        names: Names {
            folding: Folding::None,
            cut_at: None,
            ignores_padding: false,
            columns: Case::AsciiInsensitive,
            tables: Case::AsciiInsensitive,
            quoted_may_be_text: true,
            reserves_after_dot: true,
            takes_first_of_several: false,
            default_schema: server.default_schema.map(str::to_owned),
            search_path: Some(Vec::new()),
            reaches_other_databases: true,
            foreign_schemas: "dbo public",
        },
        system: System {
            table_prefixes: &["sqlite_", "pragma_"],
            tables: "dbstat json_each json_tree generate_series",
            schemas: "",
            schema: "",
            columns: &[
                ("sqlite_schema sqlite_master", "type name tbl_name rootpage sql"),
                ("sqlite_sequence", "name seq"),
            ],
            pseudo_columns: "rowid oid _rowid_",
            full_text_columns: Some("rank docid"),
            value_words: "",
            word_arguments: ["", ""],
            row_functions: None,
            reads_sequences: true,
            has_number_tables: false,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nowhere,
            filter: Aliases::Fallback,
            having: Aliases::Fallback,
            group_key: Aliases::Fallback,
            groups_by_alias_first: false,
            refuses_constant_keys: false,
            sort_expression: Aliases::Fallback,
            sorts_through_collate: true,
            sorts_by_aliases_only: true,
            set_order: SetOrder::AnyQuery,
        },
        from: FromRules {
            required_table: None,
            is_flat: true,
            joins_from_left: false,
            using_takes_first: true,
            repeated_names: RepeatedNames::Allowed,
            qualifier_goes_outward: true,
            is_always_recursive: true,
            skips_unused_ctes: true,
            routines: Routines::VirtualTables,
        },
        output: OutputRules {
            naming: Naming::Text,
            star_stands_alone: false,
            needs_names: false,
            repeated_columns: RepeatedColumns::Renamed,
            renames_in_part: false,
            values_columns: ("column", 1),
        },
        writes: WriteRules {
            writes_joins: false,
            may_omit_values: false,
            skips_generated: true,
            generated: GeneratedColumns::Refused,
            guards_identity: false,
            inserts_once: false,
            updates_once: false,
            values_see_target: false,
            sets_fields: false,
            excluded_is_ambiguous: false,
            returns_old_and_new: false,
            returns_target_only: true,
        },
        typing: Typing::Converting(Conversions {
            numbers: ["INTEGER", "REAL", "REAL"],
            text: "TEXT",
            boolean: "INTEGER",
            divides_exactly: false,
            needs_booleans: false,
            needs_numbers: false,
        }),
        functions: Functions {
            lists: &[include_str!("functions/sqlite.txt")],
            advice: include_str!("advice/sqlite.txt"),
            are_all_known: true,
            caveat: ", unless the application adds one",
            ignores_distinct: true,
            windows_take_distinct: false,
            extract: "extract",
            trim: ["trim"; 3],
            time_zone: None,
        },
        grouping: GroupingRules {
            dependence: None,
            checks_order: false,
            sorts_single_row: false,
            order_may_aggregate: false,
            bare_having: BareHaving::Refused,
            having_sees_only_selected: false,
            keeps_misplaced_aggregates: true,
            distinct_order: DistinctOrder::Any,
        },
        rows: RowRules { are_values: false, limits_tested_subqueries: true },
        syntax: syntax(server),
    }
}

fn syntax(server: &Server<'_>) -> Syntax {
    let lexis = Lexis {
        name_quotes: "\"`[",
        text_prefixes: "X",
        radixes: &[16],
        parameter_marks: "?@$",
        has_plain_names_only: false,
        longest_name: None,
        backslash_escapes: false,
        has_dollar_quotes: false,
        continues_texts: false,
        comments: Comments::MayStayOpen,
        letter_after_number: LetterAfterNumber::Refused,
        has_custom_operators: false,
        pipes_mean_or: false,
    };
    Syntax::new(Engine::Sqlite, server, NEWEST, lexis)
}
