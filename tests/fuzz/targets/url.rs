//! Any text is a database URL or a refusal.
#![no_main]

#[path = "../../../host/databases/src/engines/parameters.rs"]
mod parameters;
#[path = "../../../host/databases/src/engines/url/mod.rs"]
mod url;

use url::DatabaseUrl;

/// As much of an engine as a URL asks for.
pub struct Engine {
    name: &'static str,
    schemes: &'static [&'static str],
    check_url: fn(&DatabaseUrl) -> Result<Vec<String>, String>,
}

const ENGINES: &[&Engine] = &[
    &Engine { name: "firebird", schemes: &["firebird", "firebirdsql"], check_url },
    &Engine { name: "postgresql", schemes: &["postgres", "pgsql"], check_url },
    &Engine { name: "mysql", schemes: &["mysql", "mariadb"], check_url },
    &Engine { name: "sqlite", schemes: &["sqlite", "file"], check_url: |_| Ok(Vec::new()) },
];

fn check_url(url: &DatabaseUrl) -> Result<Vec<String>, String> {
    let mut given = parameters::Parameters::new(url);
    given.choice(&["sslmode"], &[("require", ())])?;
    given.path(&["sslcert"]);
    given.connect_timeout()?;
    given.finish(&["keepalives"])
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(url) = DatabaseUrl::parse(text, "/nowhere".as_ref()) {
        assert!(!url.short_name().is_empty());
        url.redact(&url.to_string());
    }
});
