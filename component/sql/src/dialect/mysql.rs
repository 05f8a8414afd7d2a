//! MySQL and MariaDB.

use super::*;

pub fn dialect(server: &Server<'_>) -> Dialect {
    Dialect {
        spelling: Spelling {
            quote: Some('`'),
            // Not `_`, since `_latin1` and its like introduce a string.
            starts_bare: char::is_alphabetic,
            reserved: include_str!("reserved/mysql.txt"),
        },
        brackets_defaults: true,
        unnamed_schema: None,
        names: Names {
            folding: Folding::None,
            cut_at: None,
            ignores_padding: false,
            columns: Case::Insensitive,
            tables: match server.setting("lower_case_table_names") {
                Some("0") => Case::Sensitive,
                _ => Case::Insensitive,
            },
            quoted_may_be_text: false,
            reserves_after_dot: false,
            takes_first_of_several: false,
            default_schema: server.default_schema.map(str::to_owned),
            search_path: Some(Vec::new()),
            reaches_other_databases: true,
            foreign_schemas: "",
        },
        system: System {
            table_prefixes: &[],
            tables: "dual",
            schemas: "information_schema performance_schema mysql sys",
            columns: &[("dual", "")],
            pseudo_columns: "_rowid row_start row_end",
            full_text_columns: None,
            value_words: "CURRENT_ROLE CURRENT_USER UTC_DATE UTC_TIME UTC_TIMESTAMP",
            word_arguments: ["TIMESTAMPADD TIMESTAMPDIFF GET_FORMAT NEXTVAL LASTVAL SETVAL", ""],
            row_functions: None,
            reads_sequences: true,
            reads_partitions: false,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nested,
            filter: Aliases::Nowhere,
            having: Aliases::Preferred,
            group_key: Aliases::Preferred,
            sort_expression: Aliases::Preferred,
            sorts_through_collate: true,
            sorts_by_aliases_only: false,
            set_order: SetOrder::Output,
        },
        from: FromRules {
            required_table: None,
            is_flat: false,
            joins_from_left: true,
            using_takes_first: true,
            repeated_names: RepeatedNames::Refused,
            qualifier_goes_outward: true,
            is_always_recursive: false,
            routines: Routines::Functions,
        },
        output: OutputRules {
            naming: Naming::Content,
            star_stands_alone: false,
            needs_names: false,
            repeated_columns: RepeatedColumns::Refused,
            renames_in_part: false,
            values_columns: ("column_", 0),
        },
        writes: WriteRules {
            writes_joins: true,
            may_omit_values: true,
            values_see_target: true,
            sets_fields: false,
            excluded_is_ambiguous: false,
            returns_old_and_new: false,
            returns_target_only: false,
        },
        syntax: syntax(server),
    }
}

fn syntax(server: &Server<'_>) -> Syntax {
    let has_mode =
        |mode| server.setting("sql_mode").is_some_and(|all| all.split(',').any(|it| it == mode));
    let lexis = Lexis {
        name_quotes: if has_mode("ANSI_QUOTES") { "`\"" } else { "`" },
        text_prefixes: "BNX",
        parameter_marks: "",
        has_plain_names_only: false,
        longest_name: None,
        backslash_escapes: !has_mode("NO_BACKSLASH_ESCAPES"),
        has_dollar_quotes: false,
        continues_texts: false,
        comments: Comments::MySql,
        letter_after_number: LetterAfterNumber::Name,
        has_custom_operators: false,
        pipes_mean_or: !has_mode("PIPES_AS_CONCAT"),
    };
    let mut syntax = match server.engine {
        "mariadb" => Syntax::new(Engine::MariaDb, server, [11, u16::MAX, 0], lexis),
        _ => Syntax::new(Engine::MySql, server, [9, u16::MAX, 0], lexis),
    };
    // MariaDB has another grammar in this mode.
    syntax.is_complete &= !has_mode("ORACLE");
    syntax
}
