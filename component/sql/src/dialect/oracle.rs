//! Oracle. No server has judged these rules, so each doubt is settled for the SQL.

use super::*;

const NEWEST: Version = [26, 0, 0];

pub fn dialect(server: &Server<'_>) -> Dialect {
    Dialect {
        spelling: Spelling {
            quote: Some('"'),
            starts_bare: |letter| letter.is_ascii_uppercase(),
            reserved: include_str!("reserved/oracle.txt"),
        },
        brackets_defaults: false,
        unnamed_schema: None,
        texts_ignore_case: false,
        judges_structure: false,
        names: Names {
            folding: Folding::Upper,
            cut_at: None,
            ignores_padding: false,
            columns: Case::Sensitive,
            tables: Case::Sensitive,
            quoted_may_be_text: false,
            reserves_after_dot: true,
            takes_first_of_several: false,
            default_schema: server.default_schema.map(str::to_owned),
            // A synonym that the script lacks may lead to any schema.
            search_path: None,
            reaches_other_databases: true,
            foreign_schemas: "",
            has_members: true,
        },
        system: System {
            table_prefixes: &[
                "ALL_", "DBA_", "USER_", "CDB_", "NLS_", "V$", "GV$", "DBMS_", "UTL_",
            ],
            tables: "DUAL DICT DICTIONARY TAB TABS COLS CAT",
            schemas: "SYS SYSTEM MDSYS CTXSYS XDB",
            schema: "SYS",
            columns: &[("DUAL", "DUMMY")],
            pseudo_columns: "ROWID ORA_ROWSCN OBJECT_ID OBJECT_VALUE",
            full_text_columns: None,
            value_words: "SYSDATE SYSTIMESTAMP ROWNUM LEVEL USER UID DBTIMEZONE SESSIONTIMEZONE \
                CONNECT_BY_ISLEAF CONNECT_BY_ISCYCLE COLUMN_VALUE SYS_GUID ORA_INVOKING_USER",
            word_arguments: ["", ""],
            row_functions: None,
            reads_sequences: false,
            has_number_tables: false,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nowhere,
            filter: Aliases::Nowhere,
            // Since version 23.
            having: Aliases::Fallback,
            group_key: Aliases::Fallback,
            groups_by_alias_first: false,
            refuses_constant_keys: false,
            sort_expression: Aliases::Preferred,
            sorts_through_collate: true,
            sorts_by_aliases_only: false,
            set_order: SetOrder::AnyQuery,
        },
        from: FromRules {
            required_table: None,
            is_flat: false,
            joins_from_left: false,
            using_takes_first: true,
            repeated_names: RepeatedNames::Allowed,
            qualifier_goes_outward: true,
            is_always_recursive: true,
            skips_unused_ctes: true,
            routines: Routines::Functions,
        },
        output: OutputRules {
            naming: Naming::Text,
            star_stands_alone: false,
            needs_names: false,
            repeated_columns: RepeatedColumns::Kept,
            renames_in_part: true,
            values_columns: ("column", 1),
        },
        writes: WriteRules {
            writes_joins: true,
            // Invisible and virtual columns take no value.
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
            numbers: ["NUMBER"; 3],
            text: "VARCHAR2",
            boolean: "BOOLEAN",
            divides_exactly: false,
            needs_booleans: false,
            needs_numbers: false,
            needs_whole_dates: false,
        }),
        functions: Functions {
            lists: &[include_str!("functions/standard.txt"), include_str!("functions/oracle.txt")],
            advice: include_str!("advice/oracle.txt"),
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
        name_quotes: "\"",
        text_prefixes: "NQ",
        radixes: &[],
        parameter_marks: "",
        has_plain_names_only: false,
        has_hashes_in_names: true,
        longest_name: Some(128),
        backslash_escapes: false,
        has_dollar_quotes: false,
        continues_texts: false,
        comments: Comments::Flat,
        letter_after_number: LetterAfterNumber::NumberAndName,
        has_custom_operators: false,
        pipes_mean_or: false,
    };
    Syntax {
        is_complete: false,
        surely_lacks: "backticks square_brackets limit top ilike distinct_on first_skip cast_operator",
        ..Syntax::new(Engine::Oracle, server, NEWEST, lexis)
    }
}
