//! What one script teaches.

use super::lexemes::{self, Lexeme};
use super::script::Script;
use super::statements::{self, Statement, Variables};
use super::{joins, question};
use ivd_catalog::SnapshotRef;
use ivd_catalog::model::STORAGE_PREFIX;
use ivd_catalog::names::same;
use ivd_catalog::supplement::{LearnedJoin, SavedQuery};
use ivd_sql::plan::{Plan, SourceKind};
use ivd_sql::{Dialect, Problems, Severity, SnapshotSchema};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A function's body, and a statement that this executes.
const MAX_NESTING: usize = 2;

/// A longer query would crowd out the rest of an answer, so its example has no text.
const MAX_EXAMPLE_BYTES: usize = 4_000;

/// Each costs about as much as a kilobyte of text does.
const MAX_STATEMENTS: usize = 1_000;

#[derive(Default)]
pub struct Lesson {
    /// One for a view, routine or trigger, and one for each statement of a file.
    pub usages: Vec<Usage>,
    /// Their names are empty, since equal files share a lesson.
    pub examples: Vec<SavedQuery>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct Usage {
    pub tables: BTreeSet<String>,
    /// Their counts are 0.
    pub joins: BTreeSet<LearnedJoin>,
}

impl Lesson {
    /// A fault of the parser costs one script, and not the catalog.
    pub fn of(script: &Script<'_>, snapshot: &SnapshotRef) -> Self {
        let failed = |_| Self {
            warnings: vec!["it is skipped, since the parser failed on it".to_owned()],
            ..Self::default()
        };
        catch_unwind(AssertUnwindSafe(|| Self::read(script, snapshot))).unwrap_or_else(failed)
    }

    fn read(script: &Script<'_>, snapshot: &SnapshotRef) -> Self {
        // With no pairs, the columns that only a storage table has are read like any other.
        let schema = SnapshotSchema::new(snapshot, "");
        let Some(dialect) = schema.dialect() else { return Self::default() };
        let row_table = script.row_table().map(|table| {
            let parts = table.schema.iter().chain([&table.bare_name]);
            parts.map(|part| dialect.spelling.quote(part).to_string()).collect::<Vec<_>>().join(".")
        });
        let mut reader = ScriptReader {
            script,
            engine: &snapshot.catalog().engine,
            variables: Variables { row_table, parameters: script.parameters() },
            dialect,
            schema,
            lesson: Self::default(),
        };
        reader.read(script.text, 0);
        let mut lesson = reader.lesson;
        if lesson.usages.is_empty() && lesson.warnings.is_empty() {
            lesson.warnings.push("it is skipped, since it holds no query".to_owned());
        }
        lesson
    }
}

struct ScriptReader<'a> {
    script: &'a Script<'a>,
    engine: &'a str,
    variables: Variables<'a>,
    dialect: Dialect,
    schema: SnapshotSchema<'a>,
    lesson: Lesson,
}

impl ScriptReader<'_> {
    fn read(&mut self, text: &str, nesting: usize) {
        let is_saved = self.script.file().is_some() && nesting == 0;
        let (lexemes, error) = lexemes::split(text, self.engine);
        let mut statements = statements::find(&lexemes);
        if let Some(error) = error {
            statements.pop_if(|last| last.range.end == lexemes.len());
            let line = error.location.line;
            let warning = format!("from line {line} on it is skipped: {}", error.message);
            self.lesson.warnings.extend(is_saved.then_some(warning));
        }
        statements.retain(|it| !(is_saved && it.is_data(&lexemes)));
        if let Some(first) = statements.get(MAX_STATEMENTS) {
            let line = lexemes[first.range.start].line;
            let why = format!("it has over {MAX_STATEMENTS} statements; split it");
            self.lesson.warnings.push(format!("from line {line} on it is skipped: {why}"));
        }
        for statement in statements.into_iter().take(MAX_STATEMENTS) {
            let sql = statement.sql(&lexemes, &self.variables);
            let analysis = ivd_sql::analyze(&sql, &self.dialect, &self.schema);
            analysis.plans.iter().for_each(|plan| self.learn(plan));
            if is_saved {
                let plan = analysis.plans.first();
                self.keep(text, &lexemes, &statement, plan, analysis.problems);
            }
        }
        for body in statements::bodies(&lexemes).filter(|_| nesting < MAX_NESTING) {
            self.read(body, nesting + 1);
        }
    }

    fn learn(&mut self, plan: &Plan) {
        let tables = self.tables(plan);
        let usages = &mut self.lesson.usages;
        if self.script.file().is_some() || usages.is_empty() {
            usages.push(Usage::default());
        }
        if let Some(usage) = usages.last_mut() {
            usage.tables.extend(tables);
            usage.joins.extend(joins::in_plan(plan));
        }
    }

    /// That a view reads its own storage table says nothing of that table.
    fn tables(&self, plan: &Plan) -> BTreeSet<String> {
        let storage = self.script.view().map(|view| format!("{STORAGE_PREFIX}{}", view.bare_name));
        let tables = plan.sources.iter().filter_map(|source| match &source.kind {
            SourceKind::Table(table) => Some(table),
            _ => None,
        });
        let others =
            tables.filter(|it| storage.as_ref().is_none_or(|name| !same(name, &it.bare_name)));
        others.map(|table| table.name.clone()).collect()
    }

    /// Makes an example of a file's statement, or says what is wrong with it.
    fn keep(
        &mut self,
        text: &str,
        lexemes: &[Lexeme<'_>],
        statement: &Statement,
        plan: Option<&Plan>,
        problems: Problems,
    ) {
        let (first, last) = (&lexemes[statement.range.start], &lexemes[statement.range.end - 1]);
        let question = question::in_gap(first.gap, statement.range.start == 0);
        let problem = problems.sorted().into_iter().next();
        let (outcome, problem) = match (plan, question.filter(|_| statement.stands_alone), problem)
        {
            (None, _, problem) => ("is skipped", problem),
            (_, None, _) => return,
            // An agent would copy its mistake.
            (_, _, Some(problem)) if problem.severity == Severity::Error => {
                ("is no example", Some(problem))
            }
            (Some(plan), Some(question), _) => {
                let sql =
                    Some(&text[first.start..last.end()]).filter(|it| it.len() <= MAX_EXAMPLE_BYTES);
                let tables = self.tables(plan).into_iter().collect();
                let example =
                    SavedQuery { name: String::new(), question, tables, sql: sql.map(Into::into) };
                return self.lesson.examples.push(example);
            }
        };
        let why = problem.map(|it| it.message).unwrap_or_default();
        self.lesson.warnings.push(format!("the statement at line {} {outcome}: {why}", first.line));
    }
}
