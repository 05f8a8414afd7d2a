//! Measures `ivd__check_sql` on the reference queries of Spider's development set, with SQLite's
//! own prepare as the judge.

use crate::bench::Bench;
use crate::recall::schema::Schema;
use crate::recall::spider_data::Sources;
use anyhow::{Context, Result, ensure};
use ivd_testbed::Server;
use rusqlite::Connection;
use serde_json::{Value, json};
use std::ops::Range;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    /// Measure this binary, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Default)]
struct Tally {
    accepted: usize,
    called_wrong: usize,
    unchecked: usize,
    join_warnings: usize,
    misspelled: usize,
    /// Where the slip makes another name that exists.
    still_valid: usize,
    caught: usize,
    mended: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let questions = options.sources.dev()?;
    let mut schemas = options.sources.schemas()?;
    schemas.retain(|schema| questions.iter().any(|question| question.schema == schema.name));

    let bench = Bench::new(options.binary.clone(), false)?;
    let (mut config, mut databases) = (String::new(), Vec::new());
    for schema in &schemas {
        let file = bench.path(&format!("{}.db", schema.name));
        let sqlite = Connection::open(&file)?;
        for table in schema.tables.iter().filter(|table| !table.is_sqlites_own()) {
            sqlite.execute_batch(&table.ddl(str::to_owned, ""))?;
        }
        config += &format!("[[database]]\nname = '{}'\nurl = '{}'\n", schema.name, file.display());
        databases.push((schema, sqlite));
    }
    let server = bench.serve(&config)?;

    let mut tally = Tally::default();
    for question in &questions {
        let database = databases.iter().find(|(schema, _)| schema.name == question.schema);
        let (schema, sqlite) = database.context("a question has no schema")?;
        if sqlite.prepare(&question.sql).is_ok() {
            tally.add(&server, schema, sqlite, &question.sql);
        }
    }
    tally.print(questions.len());
    ensure!(tally.called_wrong == 0, "queries that SQLite accepts were called wrong");
    ensure!(tally.caught * 100 >= tally.refused() * 99, "under 99% of the slips were caught");
    Ok(())
}

impl Tally {
    fn add(&mut self, server: &Server, schema: &Schema, sqlite: &Connection, sql: &str) {
        let check = |sql: &str| {
            server.result("ivd__check_sql", json!({"database": schema.name, "sql": sql}))
        };
        let verdict = check(sql);
        let problems = || verdict["problems"].as_array().into_iter().flatten();
        let is_on_join = |it: &Value| it["MESSAGE"].as_str().is_some_and(|it| it.contains(" join"));
        self.accepted += 1;
        self.unchecked += usize::from(problems().any(|it| it["SEVERITY"] == "unchecked"));
        self.join_warnings += usize::from(problems().any(is_on_join));
        if verdict["ok"] != true {
            self.called_wrong += 1;
            eprintln!("called wrong: {sql}\n{verdict}");
        }
        for place in names_in(sql, schema) {
            let name = &sql[place.clone()];
            let slip = misspell(name, self.misspelled);
            let wrong = format!("{}{slip}{}", &sql[..place.start], &sql[place.end..]);
            self.misspelled += 1;
            if sqlite.prepare(&wrong).is_ok() {
                self.still_valid += 1;
                continue;
            }
            let verdict = check(&wrong);
            if verdict["ok"] == false {
                self.caught += 1;
                let offer = verdict["problems"][0]["SUGGESTIONS"][0].as_str();
                self.mended += usize::from(offer.is_some_and(|it| it.eq_ignore_ascii_case(name)));
            } else {
                eprintln!("missed: {wrong}\n{verdict}");
            }
        }
    }

    fn refused(&self) -> usize {
        self.misspelled - self.still_valid
    }

    fn print(&self, queries: usize) {
        let row = |what: &str, count: usize, of: usize| {
            println!("| {what} | {count} of {of} | {:.2}% |", 100.0 * count as f64 / of as f64);
        };
        println!("| | Count | Share |\n|---|---|---|");
        row("Reference queries that SQLite accepts", self.accepted, queries);
        row("Of those, called wrong", self.called_wrong, self.accepted);
        row("Of those, with a part unchecked", self.unchecked, self.accepted);
        row("Of those, with a warning on a join", self.join_warnings, self.accepted);
        row("Misspelled queries that SQLite refuses", self.refused(), self.misspelled);
        row("Of those, caught", self.caught, self.refused());
        row("Of those, with the right name as the first suggestion", self.mended, self.refused());
    }
}

/// Each word outside quotes that is the name of a table or column, and is not called.
fn names_in(sql: &str, schema: &Schema) -> Vec<Range<usize>> {
    let is_name = |word: &str| {
        schema.tables.iter().any(|table| {
            let columns = table.columns.iter().map(|column| &column.name);
            columns.chain([&table.name]).any(|name| name.eq_ignore_ascii_case(word))
        })
    };
    let (mut places, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, letter) in sql.char_indices().chain([(sql.len(), ' ')]) {
        if letter.is_alphanumeric() || letter == '_' {
            continue;
        }
        if quote.is_none() && is_name(&sql[start..at]) && !sql[at..].trim_start().starts_with('(') {
            places.push(start..at);
        }
        start = at + letter.len_utf8();
        quote = match quote {
            None => Some(letter).filter(|letter| matches!(letter, '\'' | '"')),
            open => open.filter(|open| *open != letter),
        };
    }
    places
}

/// Swaps, drops, doubles or replaces a letter. `turn` picks the kind and the place in rotation.
fn misspell(name: &str, turn: usize) -> String {
    let mut letters: Vec<char> = name.chars().collect();
    let at = turn / 4 % letters.len();
    match turn % 4 {
        0 if letters.get(at + 1).is_some_and(|next| *next != letters[at]) => {
            letters.swap(at, at + 1)
        }
        1 if letters.len() > 1 => drop(letters.remove(at)),
        2 => letters.insert(at, letters[at]),
        _ => letters[at] = if letters[at].eq_ignore_ascii_case(&'q') { 'z' } else { 'q' },
    }
    letters.into_iter().collect()
}
