//! MySQL and MariaDB.

use super::*;

/// The last releases that these rules were written for.
const NEWEST_MYSQL: Version = [9, u16::MAX, 0];
const NEWEST_MARIADB: Version = [11, u16::MAX, 0];

const COMMON: &str = include_str!("functions/mysql-mariadb.txt");
const LEGACY: &str = include_str!("functions/mysql-legacy.txt");
const MYSQL: &str = include_str!("functions/mysql.txt");
const MARIADB: &str = include_str!("functions/mariadb.txt");

/// Nothing where the catalog does not give `sql_mode`.
fn has_mode(server: &Server<'_>, mode: &str) -> Option<bool> {
    server.setting("sql_mode").map(|all| all.split(',').any(|it| it == mode))
}

pub fn dialect(server: &Server<'_>) -> Dialect {
    let is_mariadb = server.engine == "mariadb";
    let newest = if is_mariadb { NEWEST_MARIADB } else { NEWEST_MYSQL };
    let version = server.version_or(newest);
    // It is among MySQL's default modes, and not among MariaDB's.
    let groups_fully = has_mode(server, "ONLY_FULL_GROUP_BY").unwrap_or(!is_mariadb);
    Dialect {
        spelling: Spelling {
            quote: Some('`'),
            // Not `_`, since `_latin1` and its like introduce a string.
            starts_bare: char::is_alphabetic,
            reserved: include_str!("reserved/mysql.txt"),
        },
        brackets_defaults: true,
        unnamed_schema: None,
        texts_ignore_case: true,
        judges_structure: true,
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
            has_members: false,
        },
        system: System {
            table_prefixes: &[],
            tables: "dual",
            schemas: "information_schema performance_schema mysql sys",
            schema: "",
            columns: &[("dual", "")],
            pseudo_columns: "_rowid row_start row_end",
            full_text_columns: None,
            value_words: "CURRENT_ROLE CURRENT_USER UTC_DATE UTC_TIME UTC_TIMESTAMP",
            word_arguments: ["TIMESTAMPADD TIMESTAMPDIFF GET_FORMAT NEXTVAL LASTVAL SETVAL", ""],
            row_functions: None,
            reads_sequences: true,
            has_number_tables: is_mariadb,
        },
        aliases: AliasScopes {
            select_list: Aliases::Nested,
            filter: Aliases::Nowhere,
            having: Aliases::Preferred,
            group_key: Aliases::Preferred,
            groups_by_alias_first: false,
            refuses_constant_keys: false,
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
            skips_unused_ctes: !is_mariadb,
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
            may_omit_values: false,
            skips_generated: false,
            generated: if is_mariadb {
                GeneratedColumns::Ignored
            } else {
                GeneratedColumns::TakeDefault
            },
            guards_identity: false,
            inserts_once: true,
            updates_once: false,
            values_see_target: true,
            sets_fields: false,
            excluded_is_ambiguous: false,
            returns_old_and_new: false,
            returns_target_only: false,
        },
        typing: Typing::Converting(Conversions {
            numbers: ["BIGINT", "DECIMAL", "DOUBLE"],
            text: "VARCHAR",
            boolean: "INTEGER",
            divides_exactly: true,
            needs_booleans: false,
            needs_numbers: false,
            needs_whole_dates: !is_mariadb && version >= [8, 0, 16],
        }),
        functions: Functions {
            lists: match is_mariadb {
                true => &[COMMON, LEGACY, MARIADB],
                false if version < [8, 0, 0] => &[COMMON, LEGACY, MYSQL],
                false => &[COMMON, MYSQL],
            },
            advice: include_str!("advice/mysql.txt"),
            are_all_known: version <= newest && has_mode(server, "ORACLE") != Some(true),
            caveat: ", unless it is a loadable one or the catalog's login may not see it",
            ignores_distinct: false,
            windows_take_distinct: false,
            extract: "extract",
            trim: ["trim"; 3],
            time_zone: None,
        },
        grouping: GroupingRules {
            dependence: groups_fully.then_some(if is_mariadb {
                Dependence::None
            } else {
                Dependence::Functional
            }),
            checks_order: !is_mariadb,
            sorts_single_row: false,
            order_may_aggregate: is_mariadb,
            bare_having: BareHaving::Filters,
            having_sees_only_selected: true,
            keeps_misplaced_aggregates: true,
            simplifies_subqueries: true,
            distinct_order: match groups_fully && !is_mariadb {
                true => DistinctOrder::SelectedColumns,
                false => DistinctOrder::Any,
            },
        },
        rows: RowRules { are_values: false, limits_tested_subqueries: false },
        syntax: syntax(server),
    }
}

fn syntax(server: &Server<'_>) -> Syntax {
    let has_mode = |mode| has_mode(server, mode) == Some(true);
    let lexis = Lexis {
        name_quotes: if has_mode("ANSI_QUOTES") { "`\"" } else { "`" },
        text_prefixes: "BNX",
        radixes: &[2, 16],
        parameter_marks: "",
        has_plain_names_only: false,
        has_hashes_in_names: false,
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
        "mariadb" => Syntax::new(Engine::MariaDb, server, NEWEST_MARIADB, lexis),
        _ => Syntax::new(Engine::MySql, server, NEWEST_MYSQL, lexis),
    };
    // MariaDB has another grammar in this mode.
    syntax.is_complete &= !has_mode("ORACLE");
    syntax
}
