//! The Spider data set (Yu et al., 2018) and its questions in synonyms (Gan et al., 2021).

use super::download::read_list;
use super::schema::{Column, Schema, Table};
use anyhow::{Context, Result};
use serde_json::Value;
use std::path::PathBuf;

/// Each repository, with the commit that the figures are for.
const SPIDER: &str = "taoyds/spider/b7b5b8c890cd30e35427348bb9eb8c6d1350ca7c";
const SPIDER_SYN: &str = "ygan/Spider-Syn/0b996a57b7e329c14c300a8fb13661da128a9ddc";

/// Where the data is.
#[derive(clap::Args)]
pub struct Sources {
    /// A checkout of github.com/taoyds/spider. Without it, the files are downloaded.
    #[arg(long, value_name = "FOLDER")]
    spider: Option<PathBuf>,
    /// A checkout of github.com/ygan/Spider-Syn. Without it, the files are downloaded.
    #[arg(long, value_name = "FOLDER")]
    spider_syn: Option<PathBuf>,
}

pub struct Question {
    pub schema: String,
    pub text: String,
    /// The reference query.
    pub sql: String,
}

impl Sources {
    /// All 166, with their names as the databases spell them.
    pub fn schemas(&self) -> Result<Vec<Schema>> {
        let rows =
            read_list(self.spider.as_deref(), SPIDER, "evaluation_examples/examples/tables.json")?;
        rows.iter().map(|row| schema(row).context("tables.json is not Spider's")).collect()
    }

    /// The development set.
    pub fn dev(&self) -> Result<Vec<Question>> {
        questions(
            &read_list(self.spider.as_deref(), SPIDER, "evaluation_examples/examples/dev.json")?,
            "question",
        )
    }

    /// Spider-Syn's `dev` or `train_spider`, as `SpiderQuestion` or as `SpiderSynQuestion`.
    pub fn syn(&self, set: &str, wording: &str) -> Result<Vec<Question>> {
        questions(
            &read_list(self.spider_syn.as_deref(), SPIDER_SYN, &format!("Spider-Syn/{set}.json"))?,
            wording,
        )
    }
}

fn questions(rows: &[Value], key: &str) -> Result<Vec<Question>> {
    let question = |row: &Value| {
        let text = |key| Some(row[key].as_str()?.to_owned());
        Some(Question { schema: text("db_id")?, text: text(key)?, sql: text("query")? })
    };
    rows.iter().map(|row| question(row).with_context(|| format!("no question: {row}"))).collect()
}

/// Keys name a column by its place among those of all tables.
fn schema(row: &Value) -> Option<Schema> {
    let (tables, columns) = (&row["table_names_original"], &row["column_names_original"]);
    let place = |at: &Value| {
        let column = &columns[at.as_u64()? as usize];
        let table = tables[column[0].as_u64()? as usize].as_str()?;
        Some((table.to_owned(), column[1].as_str()?.to_owned()))
    };
    let table = |name: &Value| Some(Table { name: name.as_str()?.to_owned(), columns: Vec::new() });
    let mut tables: Vec<Table> = tables.as_array()?.iter().map(table).collect::<Option<_>>()?;
    // The first column is `*`.
    for (at, column) in columns.as_array()?.iter().enumerate().skip(1) {
        let keys = row["foreign_keys"].as_array()?.iter().filter(|key| key[0] == at);
        let mut references: Vec<_> = keys.map(|key| place(&key[1])).collect::<Option<_>>()?;
        references.dedup();
        tables.get_mut(column[0].as_u64()? as usize)?.columns.push(Column {
            name: column[1].as_str()?.to_owned(),
            data_type: row["column_types"][at].as_str()?.to_owned(),
            is_key: row["primary_keys"].as_array()?.iter().any(|key| *key == at),
            references,
        });
    }
    Some(Schema { name: row["db_id"].as_str()?.to_owned(), tables })
}
