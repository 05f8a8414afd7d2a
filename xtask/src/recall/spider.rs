//! `cargo xtask spider`: small, clean schemas, merged into one catalog.

use super::measure::{self, Case, Contest};
use super::merged::{Layout, Merged};
use super::spider_data::{Question, Sources};
use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    /// Ask the training questions, which are the only ones to tune on
    #[arg(long)]
    train: bool,
    #[command(flatten)]
    measure: measure::Options,
}

pub fn run(options: &Options) -> Result<()> {
    let Options { sources, train, .. } = options;
    let schemas = sources.schemas()?;
    let sets = match train {
        true => [
            ("as asked", sources.syn("train_spider", "SpiderQuestion")?),
            ("in synonyms", sources.syn("train_spider", "SpiderSynQuestion")?),
        ],
        false => [
            ("as asked", sources.dev()?),
            ("in synonyms", sources.syn("dev", "SpiderSynQuestion")?),
        ],
    };
    let contest = Contest::start(&options.measure)?;
    for layout in Layout::ALL {
        let catalog = Merged::new(&schemas, layout);
        let server = contest.serve(&catalog)?;
        for (wording, questions) in &sets {
            let cases: Vec<Case> =
                questions.iter().map(|it| case(it, &catalog)).collect::<Result<_>>()?;
            contest.print_row([layout.label(), wording], &server, &catalog, &cases)?;
        }
    }
    Ok(())
}

/// Spider names each table of a reference query after `FROM` or `JOIN`.
fn case(question: &Question, catalog: &Merged) -> Result<Case> {
    let sql = question.sql.to_lowercase();
    let words = sql.split(|it: char| !it.is_alphanumeric() && it != '_');
    let words: Vec<&str> = words.filter(|it| !it.is_empty()).collect();
    let named = words.windows(2).filter(|pair| matches!(pair[0], "from" | "join"));
    let tables: Vec<usize> =
        named.filter_map(|pair| catalog.place(&question.schema, pair[1])).collect();
    ensure!(!tables.is_empty(), "no table of {} is in: {}", question.schema, question.sql);
    Ok(Case { question: question.text.clone(), tables })
}
