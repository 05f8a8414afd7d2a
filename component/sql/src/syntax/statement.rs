//! Reads one query or write.

use super::grammar::GRAMMAR;
use super::lexer::{Kind, Lexeme};
use super::matcher::{Failure, Matcher};
use super::{depth, mistakes};
use crate::dialect::{Dialect, Engine, listed};
use crate::{Problems, Severity, excerpt};
use sqlparser::ast::{Ident, Query};
use sqlparser::dialect::{self, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

/// How often the parser may enter itself: once for a bracket, and two or three times for a subquery.
const MAX_RECURSION: usize = 64;

/// Each costs a few runs of the grammar over the whole statement.
const MAX_MISTAKES: usize = 4;

const TOO_DEEP: &str =
    "The statement is nested or chained too deeply to be checked. Check it in parts.";

pub struct Reader<'a> {
    dialect: &'a Dialect,
    problems: &'a mut Problems,
    /// For each of the grammar's guards, whether the server passes it. A feature that it lacks
    /// passes once it has been reported, so that the rest of the SQL is checked too.
    passes: Vec<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(dialect: &'a Dialect, problems: &'a mut Problems) -> Self {
        let guards = GRAMMAR.guards.iter();
        let passes =
            guards.map(|it| dialect.syntax.is_among(it.servers) != it.is_negated).collect();
        Self { dialect, problems, passes }
    }

    pub fn problems(&mut self) -> &mut Problems {
        self.problems
    }

    /// A write is a [`Query`] too, which spares the component the parser of all other statements.
    pub fn read(&mut self, lexemes: &[Lexeme<'_>]) -> Option<Query> {
        let start = lexemes[0].span.start;
        if let Some((at, message)) = mistakes::unpaired(lexemes) {
            self.problems.error(at, message.to_owned());
            return None;
        }
        if let Some((at, message)) = mistakes::long_name(lexemes, &self.dialect.syntax) {
            self.problems.error(at, message);
        }
        if let Some(name) = lexemes.iter().find(|it| it.kind == Kind::Undecoded) {
            self.unreadable(name.span.start, "a name with Unicode escapes");
            return None;
        }
        let tokens = self.rewrite(lexemes.to_vec())?;
        if depth::is_too_deep(&tokens) {
            self.problems.unchecked(start, TOO_DEEP.to_owned());
            return None;
        }
        let parsed = parse(tokens, self.dialect.syntax.engine);
        let tell = |error: &ParserError| match error {
            ParserError::RecursionLimitExceeded => {
                self.problems.unchecked(start, TOO_DEEP.to_owned())
            }
            ParserError::ParserError(why) | ParserError::TokenizerError(why) => {
                self.unreadable(start, why)
            }
        };
        parsed.inspect_err(tell).ok()
    }

    fn unreadable(&mut self, at: Location, why: &str) {
        if !self.problems.has_error() {
            let why = excerpt(why);
            let message = format!(
                "The parser cannot read this statement, so none of its names is checked ({why})."
            );
            self.problems.unchecked(at, message);
        }
    }

    /// Goes on past each mistake whose meaning is plain.
    fn rewrite(&mut self, mut lexemes: Vec<Lexeme<'_>>) -> Option<Vec<TokenWithSpan>> {
        let syntax = &self.dialect.syntax;
        for _ in 0..MAX_MISTAKES {
            let (at, expected) = match Matcher::new(&lexemes, &self.passes).rewrite(&syntax.lexis) {
                Ok(tokens) => return Some(tokens),
                Err(Failure::Stuck { at, expected }) => (at, expected),
                Err(Failure::TooDeep) => {
                    self.problems.unchecked(lexemes[0].span.start, TOO_DEEP.to_owned());
                    return None;
                }
            };
            let (place, message) = mistakes::unexpected(&lexemes, at, &expected);
            if !syntax.is_complete {
                if self.admit_feature(&lexemes, at) {
                    continue;
                }
                let doubt = "This server may have syntax that the checker lacks";
                self.problems
                    .unchecked(place, format!("{doubt}, so nothing is checked. {message}"));
                return None;
            }
            if !self.admit_feature(&lexemes, at) && !self.admit_name(&mut lexemes, at) {
                self.problems.error(place, message);
                return None;
            }
        }
        None
    }

    /// Whether the lexeme `at` is a part of another engine's syntax.
    fn admit_feature(&mut self, lexemes: &[Lexeme<'_>], at: usize) -> bool {
        let Some(guard) = Matcher::new(lexemes, &self.passes).lacking(at) else { return false };
        let place = lexemes[at.min(lexemes.len() - 1)].span.start;
        let (feature, syntax) = (GRAMMAR.guards[guard].feature.as_ref(), &self.dialect.syntax);
        if !syntax.is_complete && !feature.is_some_and(|it| listed(syntax.surely_lacks, it.name)) {
            return false;
        }
        if let Some(feature) = feature {
            self.problems.error(place, feature.complaint(syntax));
        }
        self.passes[guard] = true;
        true
    }

    /// Whether the lexeme `at`, or the one before it, is a reserved word that was meant as a name.
    fn admit_name(&mut self, lexemes: &mut [Lexeme<'_>], at: usize) -> bool {
        /// With fewer, the word has only hidden another mistake.
        const LEXEMES_GAINED: usize = 3;
        for suspect in (at.saturating_sub(1)..lexemes.len().min(at + 1)).rev() {
            let word = lexemes[suspect];
            if word.kind != Kind::Reserved || word.is(mistakes::CLAUSE_WORDS) {
                continue;
            }
            lexemes[suspect].kind = Kind::Word;
            match Matcher::new(lexemes, &self.passes).rewrite(&self.dialect.syntax.lexis) {
                Err(Failure::Stuck { at: next, .. }) if next < at + LEXEMES_GAINED => {}
                Err(Failure::TooDeep) => {}
                _ => {
                    let (name, engine) = (excerpt(word.text), self.dialect.syntax.engine.title());
                    let why = if word.text.is_ascii() {
                        "is a reserved word"
                    } else {
                        "has letters beyond ASCII"
                    };
                    let text =
                        format!("{name} {why}, so {engine} takes it as a name only in quotes.");
                    let quoted = self.dialect.spell(&self.dialect.fold(&Ident::new(name)));
                    self.problems.add(Severity::Error, word.span.start, text, vec![quoted]);
                    return true;
                }
            }
            lexemes[suspect] = word;
        }
        false
    }
}

fn parse(tokens: Vec<TokenWithSpan>, engine: Engine) -> Result<Query, ParserError> {
    let dialect: &dyn dialect::Dialect = match engine {
        Engine::Firebird | Engine::Oracle => &StandardDialect { has_aliases_first: false },
        Engine::SqlServer => &StandardDialect { has_aliases_first: true },
        Engine::Postgres => &PostgreSqlDialect {},
        Engine::MySql | Engine::MariaDb => &MySqlDialect {},
        Engine::Sqlite => &SQLiteDialect {},
    };
    let mut parser =
        Parser::new(dialect).with_recursion_limit(MAX_RECURSION).with_tokens_with_locations(tokens);
    let query = parser.parse_query()?;
    match parser.peek_token_ref() {
        rest if rest.token == Token::EOF => Ok(*query),
        rest => parser.expected_ref("end of statement", rest),
    }
}

/// For the engines whose own forms the grammar rewrites into standard SQL.
#[derive(Debug)]
struct StandardDialect {
    /// `SELECT total = a + b`
    has_aliases_first: bool,
}

impl dialect::Dialect for StandardDialect {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_ascii_alphabetic()
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        super::lengths::is_name_part(letter)
    }

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    fn supports_eq_alias_assignment(&self) -> bool {
        self.has_aliases_first
    }

    fn supports_group_by_expr(&self) -> bool {
        true
    }

    fn supports_update_order_by(&self) -> bool {
        true
    }

    fn allow_extract_custom(&self) -> bool {
        true
    }
}
