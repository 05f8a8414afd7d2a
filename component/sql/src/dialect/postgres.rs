//! PostgreSQL.

use super::*;

pub fn dialect(server: &Server<'_>) -> Dialect {
    Dialect {
        spelling: Spelling {
            quote: Some('"'),
            starts_bare: |letter| letter.is_lowercase() || letter == '_',
            reserved: include_str!("reserved/postgresql.txt"),
        },
        brackets_defaults: false,
        unnamed_schema: None,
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
        },
        system: System {
            table_prefixes: &["pg_"],
            // The catalog leaves out what extensions bring, such as these of PostGIS.
            tables: "spatial_ref_sys geometry_columns geography_columns",
            schemas: "pg_catalog pg_toast pg_temp information_schema",
            columns: &[],
            pseudo_columns: "ctid xmin xmax cmin cmax tableoid",
            full_text_columns: None,
            value_words: "CURRENT_ROLE CURRENT_SCHEMA SYSTEM_USER",
            word_arguments: ["XMLELEMENT XMLPI XMLPARSE XMLSERIALIZE", "NORMALIZE"],
            row_functions: Some("count row_to_json to_json to_jsonb json_agg jsonb_agg array_agg"),
            reads_sequences: true,
            reads_partitions: true,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nowhere,
            filter: Aliases::Nowhere,
            having: Aliases::Nowhere,
            group_key: Aliases::Fallback,
            sort_expression: Aliases::Nowhere,
            sorts_through_collate: false,
            sorts_by_aliases_only: false,
            set_order: SetOrder::Output,
        },
        from: FromRules {
            required_table: None,
            is_flat: false,
            joins_from_left: false,
            using_takes_first: false,
            repeated_names: RepeatedNames::Refused,
            qualifier_goes_outward: false,
            is_always_recursive: false,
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
            values_see_target: false,
            sets_fields: true,
            excluded_is_ambiguous: true,
            returns_old_and_new: true,
            returns_target_only: false,
        },
        syntax: syntax(server),
    }
}

fn syntax(server: &Server<'_>) -> Syntax {
    let lexis = Lexis {
        name_quotes: "\"",
        text_prefixes: "BENUX",
        parameter_marks: "$",
        has_plain_names_only: false,
        longest_name: None,
        backslash_escapes: false,
        has_dollar_quotes: true,
        continues_texts: true,
        comments: Comments::Nested,
        letter_after_number: LetterAfterNumber::Refused,
        has_custom_operators: true,
        pipes_mean_or: false,
    };
    let mut syntax = Syntax::new(Engine::Postgres, server, [18, u16::MAX, 0], lexis);
    if !syntax.is_among("postgresql 15") {
        syntax.lexis.letter_after_number = LetterAfterNumber::NumberAndName;
    }
    syntax
}
