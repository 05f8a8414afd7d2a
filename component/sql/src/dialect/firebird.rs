//! Firebird.

use super::*;

/// The last release that these rules were written for.
const NEWEST: Version = [5, u16::MAX, 0];

pub fn dialect(server: &Server<'_>) -> Dialect {
    // In dialect 1, double quotes make a string, and so no name can be quoted.
    let is_dialect_1 = server.dialect == "firebird-1";
    let version = server.version_or(NEWEST);
    Dialect {
        spelling: Spelling {
            quote: (!is_dialect_1).then_some('"'),
            starts_bare: |letter| letter.is_ascii_uppercase(),
            reserved: include_str!("reserved/firebird.txt"),
        },
        brackets_defaults: false,
        unnamed_schema: None,
        texts_ignore_case: false,
        judges_structure: true,
        names: Names {
            folding: Folding::Upper,
            cut_at: None,
            ignores_padding: true,
            columns: Case::Sensitive,
            tables: Case::Sensitive,
            quoted_may_be_text: false,
            reserves_after_dot: true,
            takes_first_of_several: is_dialect_1,
            default_schema: server.default_schema.map(str::to_owned),
            search_path: Some(Vec::new()),
            reaches_other_databases: false,
            foreign_schemas: "",
            has_members: false,
        },
        system: System {
            table_prefixes: &["RDB$", "MON$", "SEC$", "PLG$"],
            tables: "",
            schemas: "SYSTEM",
            schema: "SYSTEM",
            columns: &[(
                "RDB$DATABASE",
                "RDB$DESCRIPTION RDB$RELATION_ID RDB$SECURITY_CLASS RDB$CHARACTER_SET_NAME \
                 RDB$LINGER RDB$SQL_SECURITY",
            )],
            pseudo_columns: "RDB$DB_KEY RDB$RECORD_VERSION",
            full_text_columns: None,
            value_words: "CURRENT_CONNECTION CURRENT_ROLE CURRENT_TRANSACTION CURRENT_USER USER \
                UNKNOWN ROW_COUNT SQLCODE SQLSTATE GDSCODE INSERTING UPDATING DELETING RESETTING",
            word_arguments: ["DATEADD DATEDIFF GEN_ID RDB$SYSTEM_PRIVILEGE RDB$ERROR", ""],
            row_functions: None,
            reads_sequences: false,
            has_number_tables: false,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nowhere,
            filter: Aliases::Nowhere,
            having: Aliases::Nowhere,
            group_key: Aliases::Preferred,
            groups_by_alias_first: true,
            refuses_constant_keys: false,
            sort_expression: Aliases::Nowhere,
            sorts_through_collate: true,
            sorts_by_aliases_only: false,
            set_order: SetOrder::Positions,
        },
        from: FromRules {
            required_table: Some("RDB$DATABASE"),
            is_flat: false,
            joins_from_left: false,
            using_takes_first: true,
            repeated_names: RepeatedNames::AliasesRefused,
            qualifier_goes_outward: false,
            is_always_recursive: true,
            skips_unused_ctes: false,
            routines: Routines::Procedures,
        },
        output: OutputRules {
            naming: Naming::Text,
            star_stands_alone: true,
            needs_names: true,
            repeated_columns: RepeatedColumns::Refused,
            renames_in_part: false,
            values_columns: ("column", 1),
        },
        writes: WriteRules {
            writes_joins: false,
            may_omit_values: false,
            skips_generated: true,
            generated: GeneratedColumns::TakeDefault,
            guards_identity: false,
            inserts_once: true,
            updates_once: true,
            values_see_target: false,
            sets_fields: false,
            excluded_is_ambiguous: false,
            returns_old_and_new: true,
            returns_target_only: false,
        },
        typing: Typing::Converting(Conversions {
            numbers: ["BIGINT", "NUMERIC", "DOUBLE PRECISION"],
            text: "VARCHAR",
            boolean: "BOOLEAN",
            divides_exactly: false,
            needs_booleans: true,
            needs_numbers: !is_dialect_1,
            needs_whole_dates: false,
        }),
        functions: Functions {
            lists: &[include_str!("functions/firebird.txt")],
            advice: include_str!("advice/firebird.txt"),
            are_all_known: version <= NEWEST,
            caveat: "",
            ignores_distinct: false,
            windows_take_distinct: true,
            extract: "extract",
            trim: ["trim"; 3],
            time_zone: None,
        },
        grouping: GroupingRules {
            dependence: Some(Dependence::None),
            checks_order: true,
            sorts_single_row: true,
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
        name_quotes: if server.dialect == "firebird-1" { "" } else { "\"" },
        text_prefixes: "QX",
        radixes: &[16],
        parameter_marks: "",
        has_plain_names_only: true,
        has_hashes_in_names: false,
        longest_name: Some(63),
        backslash_escapes: false,
        has_dollar_quotes: false,
        continues_texts: false,
        comments: Comments::Flat,
        letter_after_number: LetterAfterNumber::NumberAndName,
        has_custom_operators: false,
        pipes_mean_or: false,
    };
    let mut syntax = Syntax::new(Engine::Firebird, server, NEWEST, lexis);
    if !syntax.is_among("firebird 4") {
        syntax.lexis.longest_name = Some(31);
    }
    syntax
}
