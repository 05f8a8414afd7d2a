//! Puts the same questions to the server and to the baselines.

use super::merged::Merged;
use super::{Answers, TOP, baselines};
use crate::bench::Bench;
use anyhow::{Context, Result};
use ivd_testbed::Server;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "measure")]
pub struct Options {
    /// Measure this binary, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Leave out the embedding model, which needs Python and a download
    #[arg(long)]
    no_embeddings: bool,
}

pub struct Case {
    pub question: String,
    /// The places of those that it needs.
    pub tables: Vec<usize>,
}

pub struct Contest {
    bench: Bench,
    has_embeddings: bool,
}

impl Contest {
    /// Prints the head of the table of figures.
    pub fn start(options: &Options) -> Result<Self> {
        let bench = Bench::new(options.binary.clone(), false)?;
        println!(
            "| Catalog | Questions | `ivd__find_tables` | With `more_tables` | BM25 | all-MiniLM-L6-v2 |"
        );
        println!("|---|---|--:|--:|--:|--:|");
        Ok(Self { bench, has_embeddings: !options.no_embeddings })
    }

    pub fn serve(&self, catalog: &Merged) -> Result<Server> {
        let file = self.bench.path("catalog.db");
        rusqlite::Connection::open(&file)?
            .execute_batch(&format!("BEGIN; {} COMMIT", catalog.ddl))?;
        self.bench.serve(&format!("[[database]]\nurl = 'sqlite:{}'", file.display()))
    }

    pub fn print_row(
        &self,
        labels: [&str; 2],
        server: &Server,
        catalog: &Merged,
        cases: &[Case],
    ) -> Result<()> {
        let questions: Vec<&str> = cases.iter().map(|case| case.question.as_str()).collect();
        let ours = questions.iter().map(|question| find_tables(server, catalog, question));
        let (best, all): (Answers, Answers) = ours.collect::<Result<_>>()?;
        let bm25 = baselines::bm25(&catalog.documents, &questions);
        let embedded = match self.has_embeddings {
            true => {
                let scratch = self.bench.path("texts.json");
                recall(cases, &baselines::embedded(&catalog.documents, &questions, &scratch)?)
            }
            false => "not run".to_owned(),
        };
        let figures = [best, all, bm25].map(|answers| recall(cases, &answers));
        println!("| {} | {} | {embedded} |", labels.join(" | "), figures.join(" | "));
        Ok(())
    }
}

/// The best tables, and those with the ones that are only named.
fn find_tables(
    server: &Server,
    catalog: &Merged,
    question: &str,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let result = server.result("ivd__find_tables", json!({"question": question, "limit": TOP}));
    let place = |name: &Value| {
        let place = catalog.names.iter().position(|known| name == known);
        place.with_context(|| format!("{name} is not in the catalog"))
    };
    let rows = result["tables"].as_array().context("the result has no tables")?;
    let best: Vec<usize> =
        rows.iter().map(|row| place(&row["TABLE_NAME"])).collect::<Result<_>>()?;
    let more = result["more_tables"].as_array().into_iter().flatten().map(place);
    let all = best.iter().copied().map(Ok).chain(more).collect::<Result<_>>()?;
    Ok((best, all))
}

fn recall(cases: &[Case], answers: &Answers) -> String {
    let is_found =
        |(case, answer): &(&Case, &Vec<usize>)| case.tables.iter().all(|it| answer.contains(it));
    let found = cases.iter().zip(answers).filter(is_found).count();
    format!("{:.1}%", 100.0 * found as f64 / cases.len() as f64)
}
