//! PostgreSQL.

use super::*;
use ivd_catalog::model::{SCRIPT, SOURCE};

/// The last release that these rules were written for.
const NEWEST: Version = [18, u16::MAX, 0];

pub fn dialect(server: &Server<'_>) -> Dialect {
    let version = server.version_or(NEWEST);
    // A script lacks the server's own types and functions, so neither can be judged.
    let is_script = server.setting(SOURCE) == Some(SCRIPT);
    let conversions = Conversions {
        numbers: ["bigint", "numeric", "double precision"],
        text: "text",
        boolean: "boolean",
        divides_exactly: false,
        needs_booleans: false,
        needs_numbers: false,
        needs_whole_dates: false,
    };
    Dialect {
        spelling: Spelling {
            quote: Some('"'),
            starts_bare: |letter| letter.is_lowercase() || letter == '_',
            reserved: include_str!("reserved/postgresql.txt"),
        },
        brackets_defaults: false,
        unnamed_schema: None,
        texts_ignore_case: false,
        judges_structure: true,
        names: Names {
            folding: Folding::Lower,
            cut_at: Some(63),
            ignores_padding: false,
            columns: Case::Sensitive,
            tables: Case::Sensitive,
            quoted_may_be_text: false,
            reserves_after_dot: false,
            takes_first_of_several: false,
            default_schema: server.default_schema.map(str::to_owned),
            search_path: server
                .setting("search_path")
                .map(|path| path.split(',').map(str::to_owned).collect()),
            reaches_other_databases: false,
            foreign_schemas: "",
            has_members: false,
        },
        system: System {
            table_prefixes: &["pg_"],
            tables: "",
            schemas: "pg_catalog pg_toast pg_temp information_schema",
            schema: "pg_catalog",
            columns: &[],
            pseudo_columns: "ctid xmin xmax cmin cmax tableoid",
            full_text_columns: None,
            value_words: "CURRENT_ROLE CURRENT_SCHEMA SYSTEM_USER",
            word_arguments: ["", "NORMALIZE"],
            row_functions: Some("count row_to_json to_json to_jsonb json_agg jsonb_agg array_agg"),
            reads_sequences: true,
            has_number_tables: false,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nowhere,
            filter: Aliases::Nowhere,
            having: Aliases::Nowhere,
            group_key: Aliases::Fallback,
            groups_by_alias_first: false,
            refuses_constant_keys: true,
            sort_expression: Aliases::Nowhere,
            sorts_through_collate: false,
            sorts_by_aliases_only: false,
            set_order: SetOrder::Names,
        },
        from: FromRules {
            required_table: None,
            is_flat: false,
            joins_from_left: false,
            using_takes_first: false,
            repeated_names: RepeatedNames::Refused,
            qualifier_goes_outward: false,
            is_always_recursive: false,
            skips_unused_ctes: false,
            routines: Routines::Functions,
        },
        output: OutputRules {
            naming: Naming::Function,
            star_stands_alone: false,
            needs_names: false,
            repeated_columns: RepeatedColumns::Kept,
            renames_in_part: true,
            values_columns: ("column", 1),
        },
        writes: WriteRules {
            writes_joins: false,
            may_omit_values: true,
            skips_generated: false,
            generated: GeneratedColumns::TakeDefault,
            guards_identity: true,
            inserts_once: true,
            updates_once: true,
            values_see_target: false,
            sets_fields: true,
            excluded_is_ambiguous: true,
            returns_old_and_new: true,
            returns_target_only: false,
        },
        typing: if is_script { Typing::Converting(conversions) } else { Typing::Strict },
        functions: Functions {
            lists: match is_script {
                true => &[
                    include_str!("functions/standard.txt"),
                    include_str!("functions/postgresql-script.txt"),
                ],
                false => &[include_str!("functions/postgresql.txt")],
            },
            advice: if is_script { "" } else { include_str!("advice/postgresql.txt") },
            are_all_known: !is_script,
            caveat: "",
            ignores_distinct: false,
            windows_take_distinct: false,
            extract: if version >= [14, 0, 0] { "extract" } else { "date_part" },
            trim: ["btrim", "ltrim", "rtrim"],
            time_zone: Some("timezone"),
        },
        grouping: GroupingRules {
            dependence: Some(Dependence::PrimaryKey),
            checks_order: true,
            sorts_single_row: true,
            order_may_aggregate: true,
            bare_having: BareHaving::Groups,
            having_sees_only_selected: false,
            keeps_misplaced_aggregates: false,
            simplifies_subqueries: false,
            distinct_order: DistinctOrder::SelectedExpressions,
        },
        rows: RowRules { are_values: true, limits_tested_subqueries: true },
        syntax: syntax(server),
    }
}

fn syntax(server: &Server<'_>) -> Syntax {
    let lexis = Lexis {
        name_quotes: "\"",
        text_prefixes: "BENUX",
        radixes: &[2, 8, 16],
        parameter_marks: "$",
        has_plain_names_only: false,
        has_hashes_in_names: false,
        longest_name: None,
        backslash_escapes: false,
        has_dollar_quotes: true,
        continues_texts: true,
        comments: Comments::Nested,
        letter_after_number: LetterAfterNumber::Refused,
        has_custom_operators: true,
        pipes_mean_or: false,
    };
    let mut syntax = Syntax::new(Engine::Postgres, server, NEWEST, lexis);
    if !syntax.is_among("postgresql 15") {
        syntax.lexis.letter_after_number = LetterAfterNumber::NumberAndName;
    }
    syntax
}
