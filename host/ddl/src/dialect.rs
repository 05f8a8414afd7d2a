//! All that differs between the engines' scripts, as one value for each.

use sqlparser::dialect::{MsSqlDialect, MySqlDialect, OracleDialect, PostgreSqlDialect};

/// How one engine's tools write a schema. It has no default, so a new one decides every rule.
pub struct Dialect {
    /// As in the catalog's `dialect`.
    pub name: &'static str,
    /// Other names that people know it by.
    pub(crate) aliases: &'static [&'static str],
    pub(crate) tokenizer: &'static (dyn sqlparser::dialect::Dialect + Sync),
    pub(crate) lexis: Lexis,
    pub(crate) script: Script,
    /// What becomes of a name with no quotes.
    pub(crate) fold: fn(&str) -> String,
    pub(crate) ignores_case: bool,
    /// With none, it is the schema of the first thing that the script makes.
    pub(crate) default_schema: Option<&'static str>,
    /// `USE x` chooses a schema, rather than a database of many.
    pub(crate) uses_schemas: bool,
    /// A column's type is shown as the one beneath its domain.
    pub(crate) expands_domains: bool,
    /// The array `[5]` is shown as `[1:5]`.
    pub(crate) shows_lower_bounds: bool,
    /// The words that start an index among a table's columns, with `|` between them.
    pub(crate) inline_indexes: Option<&'static str>,
    /// What every primary key is called, whatever the script says.
    pub(crate) primary_key_name: Option<&'static str>,
    /// Routines of one name may differ in their parameters.
    pub(crate) has_overloads: bool,
    /// What a dump's heading has before the server's version.
    pub(crate) version_label: Option<&'static str>,
    /// Runs of tokens that only this engine's scripts have, with `|` between them. Quoted text is
    /// its opening quote.
    pub(crate) telltales: &'static str,
}

/// What hides a terminator.
pub(crate) struct Lexis {
    /// The quotes of a name, beside `"`.
    pub name_quotes: Option<(u8, u8)>,
    pub has_backslash_escapes: bool,
    /// `$tag$…$tag$`, and `E'…'` with backslash escapes.
    pub has_dollar_quotes: bool,
    /// `q'[…]'`.
    pub has_q_quotes: bool,
    pub nests_comments: bool,
    /// `# …`, and `/*!50001 … */`, which holds SQL.
    pub has_mysql_comments: bool,
}

/// What the engine's client adds to SQL.
pub(crate) struct Script {
    /// On a line by itself, it ends whatever is open.
    pub batch_end: Option<&'static str>,
    /// The command that replaces `;`.
    pub sets_terminator: Option<&'static str>,
    /// Each takes the rest of its line, and needs no terminator.
    pub line_commands: &'static str,
    /// The kinds of object that have a body, in which `;` ends nothing.
    pub batch_bodies: &'static [&'static str],
    /// `BEGIN` and `DECLARE` open such a body too.
    pub has_blocks: bool,
    /// A routine's body may hold `CREATE` and `ALTER`.
    pub bodies_hold_ddl: bool,
    /// Statements need no terminator, and several may share a line.
    pub runs_statements_together: bool,
}

/// Every dialect that can be read.
pub static DIALECTS: [Dialect; 5] = [
    Dialect {
        name: "mssql",
        aliases: &["sqlserver", "tsql", "t-sql"],
        tokenizer: &MsSqlDialect {},
        lexis: Lexis {
            name_quotes: Some((b'[', b']')),
            nests_comments: true,
            has_backslash_escapes: false,
            has_dollar_quotes: false,
            has_q_quotes: false,
            has_mysql_comments: false,
        },
        script: Script {
            batch_end: Some("GO"),
            sets_terminator: None,
            line_commands: ": !!",
            batch_bodies: &["PROCEDURE", "PROC", "FUNCTION", "TRIGGER"],
            has_blocks: false,
            bodies_hold_ddl: true,
            runs_statements_together: true,
        },
        fold: str::to_owned,
        ignores_case: true,
        default_schema: Some("dbo"),
        uses_schemas: false,
        expands_domains: true,
        shows_lower_bounds: false,
        inline_indexes: Some("INDEX"),
        primary_key_name: None,
        has_overloads: false,
        version_label: None,
        telltales: "TABLE [|TABLE DBO .|IDENTITY ( 1 ,|( MAX )|ANSI_NULLS|NONCLUSTERED|\
            UNIQUEIDENTIFIER|DATETIME2|GETDATE (",
    },
    Dialect {
        name: "oracle",
        aliases: &["plsql"],
        tokenizer: &OracleDialect {},
        lexis: Lexis {
            has_q_quotes: true,
            name_quotes: None,
            has_backslash_escapes: false,
            has_dollar_quotes: false,
            nests_comments: false,
            has_mysql_comments: false,
        },
        script: Script {
            batch_end: Some("/"),
            sets_terminator: None,
            line_commands: "@ . ACCEPT BREAK CLEAR COL COLUMN CONN CONNECT DEF DEFINE DESC DESCRIBE DISCONNECT \
                EXEC EXECUTE EXIT HOST LOAD PAUSE PRINT PRO PROMPT QUIT REM REMARK SET SHOW \
                SPOOL START TTITLE UNDEFINE VAR VARIABLE WHENEVER",
            batch_bodies: &["PROCEDURE", "FUNCTION", "TRIGGER", "PACKAGE", "TYPE", "JAVA"],
            has_blocks: true,
            bodies_hold_ddl: false,
            runs_statements_together: false,
        },
        fold: str::to_uppercase,
        ignores_case: false,
        default_schema: None,
        uses_schemas: false,
        expands_domains: false,
        shows_lower_bounds: false,
        inline_indexes: None,
        primary_key_name: None,
        has_overloads: false,
        version_label: None,
        telltales: "VARCHAR2 (|NUMBER (|PCTFREE|SEGMENT CREATION|DEFAULT SYSDATE ,",
    },
    Dialect {
        name: "postgresql",
        aliases: &["postgres", "pg"],
        tokenizer: &PostgreSqlDialect {},
        lexis: Lexis {
            has_dollar_quotes: true,
            nests_comments: true,
            name_quotes: None,
            has_backslash_escapes: false,
            has_q_quotes: false,
            has_mysql_comments: false,
        },
        script: Script {
            batch_end: None,
            sets_terminator: None,
            line_commands: "\\",
            batch_bodies: &[],
            has_blocks: false,
            bodies_hold_ddl: false,
            runs_statements_together: false,
        },
        fold: str::to_ascii_lowercase,
        ignores_case: false,
        default_schema: Some("public"),
        uses_schemas: false,
        expands_domains: false,
        shows_lower_bounds: false,
        inline_indexes: None,
        primary_key_name: None,
        has_overloads: true,
        version_label: Some("-- Dumped from database version"),
        telltales: "PG_CATALOG .|TABLE PUBLIC .|TABLE ONLY|OWNER TO|' ::|SET STATEMENT_TIMEOUT|\
            BIGSERIAL|TIMESTAMPTZ|JSONB|BYTEA",
    },
    Dialect {
        name: "mysql",
        aliases: &["mariadb"],
        tokenizer: &MySqlDialect {},
        lexis: Lexis {
            name_quotes: Some((b'`', b'`')),
            has_backslash_escapes: true,
            has_mysql_comments: true,
            has_dollar_quotes: false,
            has_q_quotes: false,
            nests_comments: false,
        },
        script: Script {
            batch_end: None,
            sets_terminator: Some("DELIMITER"),
            line_commands: "\\ SOURCE",
            batch_bodies: &[],
            has_blocks: false,
            bodies_hold_ddl: true,
            runs_statements_together: false,
        },
        fold: str::to_owned,
        ignores_case: false,
        default_schema: None,
        uses_schemas: true,
        expands_domains: false,
        shows_lower_bounds: false,
        inline_indexes: Some("KEY|INDEX|FULLTEXT|SPATIAL|VECTOR KEY"),
        primary_key_name: Some("PRIMARY"),
        has_overloads: false,
        version_label: Some("-- Server version"),
        telltales: "TABLE `|EXISTS `|ENGINE =|AUTO_INCREMENT|DEFAULT CHARSET",
    },
    Dialect {
        name: "firebird",
        aliases: &["interbase"],
        // Its names, literals and comments are written as Oracle's are.
        tokenizer: &OracleDialect {},
        lexis: Lexis {
            has_q_quotes: true,
            name_quotes: None,
            has_backslash_escapes: false,
            has_dollar_quotes: false,
            nests_comments: false,
            has_mysql_comments: false,
        },
        script: Script {
            batch_end: None,
            sets_terminator: Some("SET TERM"),
            line_commands: "",
            batch_bodies: &[],
            has_blocks: false,
            bodies_hold_ddl: false,
            runs_statements_together: false,
        },
        fold: str::to_ascii_uppercase,
        ignores_case: false,
        default_schema: None,
        uses_schemas: false,
        expands_domains: true,
        shows_lower_bounds: true,
        inline_indexes: None,
        primary_key_name: None,
        has_overloads: false,
        version_label: None,
        telltales: "SET SQL DIALECT|SET TERM|SET AUTODDL|CREATE GENERATOR|\
            BLOB SUB_TYPE|COMPUTED BY",
    },
];

impl Dialect {
    /// The dialect that goes by a name, in any case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let is_wanted = |known: &&str| known.eq_ignore_ascii_case(name);
        DIALECTS.iter().find(|it| is_wanted(&it.name) || it.aliases.iter().any(is_wanted))
    }
}
