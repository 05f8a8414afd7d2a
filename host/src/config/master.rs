//! `[master]`: a database that lists more records.

use super::database::{Database, Options, read_options};
use ivd_databases::engines::{DatabaseUrl, Target};
use ivd_settings::reader::Section;

#[derive(Clone, Debug, PartialEq)]
pub struct Master {
    pub url: DatabaseUrl,
    /// Gives each record's name and URL, in registry order.
    pub query: String,
    /// For MASTER itself, and for each of its records.
    pub options: Options,
}

impl Master {
    pub fn target(&self) -> Target {
        let options = Options { schemas: Vec::new(), ..self.options.clone() };
        Database { name: "MASTER".to_owned(), url: self.url.clone(), options }.target()
    }
}

pub fn read(root: &mut Section<'_>) -> Option<Master> {
    root.table(
        "master",
        "A database that lists more records, after those of [[database]].",
        |section| {
            let url = section.required("url", "The URL of the MASTER database.");
            let query =
                section.required("query", "SQL that gives each record's name and URL, in order.");
            if query.as_ref().is_some_and(|sql: &String| sql.trim().is_empty()) {
                section.problem("query", "must not be empty");
            }
            let options = read_options(section);
            Some(Master { url: url?, query: query?, options })
        },
    )?
}
