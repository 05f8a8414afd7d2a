//! `[[database]]`: a record of the registry.

use anyhow::anyhow;
use ivd_catalog::names::same;
use ivd_databases::engines::DatabaseUrl;
use ivd_databases::loader::views::VIEWS;
pub use ivd_databases::options::{CatalogMode, Database, Options};
use ivd_settings::reader::Section;
use std::path::Path;
use std::time::Duration;

/// The records, and the names of all, the broken ones too.
pub fn read_all(root: &mut Section<'_>) -> (Vec<Database>, Vec<String>) {
    let mut names: Vec<String> = Vec::new();
    let records = root.tables("database", "The registry, in order.", |section| {
        let url: Option<DatabaseUrl> =
            section.required("url", "A database URL, such as sqlite:shop.db.");
        let name =
            section.optional("name", "What callers pass as `database`. Default: from the URL.");
        let options = read_options(section);
        let name: String = name.or_else(|| Some(url.as_ref()?.short_name()))?;
        if name.trim().is_empty() {
            section.problem("name", "must not be empty");
        } else if names.iter().any(|other| same(other, &name)) {
            section
                .problem("name", format!("another record is called {name}; case does not count"));
        }
        names.push(name.clone());
        Some(Database { name, url: url?, options })
    });
    (records.into_iter().flatten().collect(), names)
}

pub fn read_options(section: &mut Section<'_>) -> Options {
    let default = Options::default();
    let modes =
        [("auto", CatalogMode::Auto), ("ivd", CatalogMode::Ivd), ("native", CatalogMode::Native)];
    let mut timeout = |key, about| {
        section.checked(key, about, |time: Duration| {
            if time.is_zero() { Err("must be more than 0") } else { Ok(time) }
        })
    };
    Options {
        connect_timeout: timeout("connect_timeout", "How long connecting may take. Default: 5s.")
            .unwrap_or(default.connect_timeout),
        query_timeout: timeout("query_timeout", "How long one catalog query may take. Default: 60s.")
            .unwrap_or(default.query_timeout),
        catalog: section
            .choice(
                "catalog",
                "Read the IVD$ views, the engine's own catalog, or whichever is there. Default: auto.",
                &modes,
            )
            .unwrap_or(default.catalog),
        schemas: section.optional("schemas", "Load only these schemas. Default: all in PostgreSQL, and the URL's in MySQL.").unwrap_or_default(),
        max_age: section
            .optional("max_age", "A snapshot older than this is revalidated before use. Default: 2s, or ten times what \
                 the last revalidation took if that is more."),
        max_wait: section
            .optional(
                "max_wait",
                "How long a caller waits for revalidation before it gets the last snapshot. \
                 Default: 1s.",
            )
            .unwrap_or(default.max_wait),
        serve_stale: section
            .optional("serve_stale", "Answer from the last snapshot while the database is down. Default: false.")
            .unwrap_or(default.serve_stale),
        annotations: section
            .optional("annotations", "TOML or CSV files of references, attributes and captions.")
            .unwrap_or_default(),
        annotations_encoding: section.checked(
            "annotations_encoding",
            "The encoding of annotation and SQL files that are not UTF-8, such as windows-1254.",
            |label: String| {
                encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
                    .ok_or("is no encoding; Turkish Windows uses \"windows-1254\"")
            },
        ),
        dictionary: section.optional(
            "dictionary",
            "Read the application's own dictionary tables: odoo, frappe, idempiere, or a TOML file of queries. Default: none.",
        ),
        saved_sql: section
            .optional("saved_sql", "Folders of .sql files, which teach joins and serve as examples.")
            .unwrap_or_default(),
        queries: section
            .table("queries", "SQL that stands in for IVD$ views.", |queries| {
                let given =
                    VIEWS.iter().map(|view| (view.key, queries.optional(view.key, view.name)));
                given.filter_map(|(key, sql)| Some((key, sql?))).collect()
            })
            .unwrap_or_default(),
    }
}

/// Records for the URLs of a command line, each named after its database.
pub fn from_urls(urls: impl IntoIterator<Item = impl AsRef<str>>) -> anyhow::Result<Vec<Database>> {
    let mut records: Vec<Database> = Vec::new();
    for (number, url) in (1..).zip(urls) {
        let url = DatabaseUrl::parse(url.as_ref(), Path::new(""))
            .map_err(|why| anyhow!("database URL number {number} {why}"))?;
        let mut name = url.short_name();
        while records.iter().any(|record| same(&record.name, &name)) {
            name = format!("{name}_{number}");
        }
        records.push(Database { name, url, options: Options::default() });
    }
    Ok(records)
}
