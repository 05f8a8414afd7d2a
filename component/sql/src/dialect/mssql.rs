//! SQL Server. No server has judged these rules, so each doubt is settled for the SQL.

use super::*;

const NEWEST: Version = [17, 0, 0];

pub fn dialect(server: &Server<'_>) -> Dialect {
    Dialect {
        spelling: Spelling {
            quote: Some('['),
            starts_bare: |letter| letter.is_alphabetic() || letter == '_',
            reserved: include_str!("reserved/mssql.txt"),
        },
        brackets_defaults: false,
        unnamed_schema: None,
        texts_ignore_case: true,
        judges_structure: false,
        names: Names {
            folding: Folding::None,
            cut_at: None,
            ignores_padding: true,
            // It depends on the collation, and the usual ones ignore case.
            columns: Case::Insensitive,
            tables: Case::Insensitive,
            quoted_may_be_text: false,
            reserves_after_dot: true,
            takes_first_of_several: false,
            default_schema: server.default_schema.map(str::to_owned),
            // A user's own default schema comes before dbo.
            search_path: None,
            reaches_other_databases: false,
            foreign_schemas: "",
            has_members: true,
        },
        system: System {
            table_prefixes: &["sys", "spt_"],
            tables: "",
            schemas: "sys INFORMATION_SCHEMA cdc",
            schema: "sys",
            columns: &[],
            pseudo_columns: "IDENTITYCOL ROWGUIDCOL",
            full_text_columns: None,
            value_words: "CURRENT_USER SESSION_USER SYSTEM_USER USER",
            word_arguments: [
                "DATEADD DATEDIFF DATEDIFF_BIG DATENAME DATEPART DATETRUNC DATE_BUCKET",
                "",
            ],
            row_functions: None,
            reads_sequences: false,
            has_number_tables: false,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nowhere,
            filter: Aliases::Nowhere,
            having: Aliases::Nowhere,
            group_key: Aliases::Nowhere,
            groups_by_alias_first: false,
            refuses_constant_keys: false,
            sort_expression: Aliases::Fallback,
            sorts_through_collate: true,
            sorts_by_aliases_only: false,
            set_order: SetOrder::AnyQuery,
        },
        from: FromRules {
            required_table: None,
            is_flat: false,
            joins_from_left: false,
            using_takes_first: true,
            repeated_names: RepeatedNames::Refused,
            qualifier_goes_outward: true,
            is_always_recursive: true,
            skips_unused_ctes: false,
            routines: Routines::Functions,
        },
        output: OutputRules {
            naming: Naming::Text,
            star_stands_alone: false,
            // `FOR XML` gives a subquery one column, whatever it selects.
            needs_names: false,
            repeated_columns: RepeatedColumns::Kept,
            renames_in_part: true,
            values_columns: ("column", 1),
        },
        writes: WriteRules {
            writes_joins: true,
            // Identity and rowversion columns take no value.
            may_omit_values: true,
            skips_generated: true,
            generated: GeneratedColumns::Ignored,
            guards_identity: false,
            inserts_once: true,
            updates_once: false,
            values_see_target: false,
            sets_fields: false,
            excluded_is_ambiguous: false,
            returns_old_and_new: false,
            returns_target_only: false,
        },
        typing: Typing::Converting(Conversions {
            numbers: ["int", "decimal", "float"],
            text: "nvarchar",
            boolean: "bit",
            divides_exactly: false,
            needs_booleans: false,
            needs_numbers: false,
            needs_whole_dates: false,
        }),
        functions: Functions {
            lists: &[include_str!("functions/standard.txt"), include_str!("functions/mssql.txt")],
            advice: include_str!("advice/mssql.txt"),
            are_all_known: false,
            caveat: "",
            ignores_distinct: true,
            windows_take_distinct: true,
            extract: "extract",
            trim: ["trim"; 3],
            time_zone: None,
        },
        grouping: GroupingRules {
            dependence: None,
            checks_order: false,
            sorts_single_row: false,
            order_may_aggregate: true,
            bare_having: BareHaving::Groups,
            having_sees_only_selected: false,
            keeps_misplaced_aggregates: true,
            simplifies_subqueries: false,
            distinct_order: DistinctOrder::Any,
        },
        rows: RowRules { are_values: false, limits_tested_subqueries: true },
        syntax: syntax(server),
    }
}

fn syntax(server: &Server<'_>) -> Syntax {
    let lexis = Lexis {
        name_quotes: "\"[",
        text_prefixes: "N",
        radixes: &[16],
        parameter_marks: "@",
        has_plain_names_only: false,
        has_hashes_in_names: true,
        longest_name: Some(128),
        backslash_escapes: false,
        has_dollar_quotes: false,
        continues_texts: false,
        comments: Comments::Nested,
        letter_after_number: LetterAfterNumber::NumberAndName,
        has_custom_operators: false,
        pipes_mean_or: false,
    };
    Syntax {
        is_complete: false,
        surely_lacks: "backticks limit ilike nulls_order minus distinct_on first_skip interval_text",
        ..Syntax::new(Engine::SqlServer, server, NEWEST, lexis)
    }
}
