//! `ivd-mcp init`

use crate::config::database::{self, Database};
use anyhow::{Context, Result};
use ivd_databases::loader::{LazyConnection, dictionary};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use std::path::PathBuf;
use std::time::Duration;

const HEAD: &str = include_str!("../../assets/init/head.toml");
const RECORD: &str = include_str!("../../assets/init/record.toml");
const TAIL: &str = include_str!("../../assets/init/tail.toml");

/// What would end a part of a URL, or start a variable.
const RESERVED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'%').add(b'@').add(b'?').add(b'&').add(b'#').add(b'{');

/// A hint is worth no longer wait.
const MAX_LOOK: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ivd-mcp init postgres://reader:secret@localhost/erp
  ivd-mcp init shop.db --output /etc/ivd-mcp/ivd.toml")]
pub struct Args {
    /// Databases. A password is not written: the config names a variable for it
    #[arg(value_name = "URL", required = true)]
    urls: Vec<String>,
    /// The file to write, which must not exist
    #[arg(short, long, value_name = "FILE", default_value = "ivd.toml")]
    output: PathBuf,
}

pub async fn run(args: &Args) -> Result<()> {
    let (mut config, mut next) = (HEAD.to_owned(), String::new());
    let records = database::from_urls(&args.urls)?;
    let dictionaries = futures_util::future::join_all(records.iter().map(fitting_dictionary)).await;
    let mut hints = String::new();
    for (record, dictionary) in records.into_iter().zip(dictionaries) {
        let variable = record.url.password.as_ref().map(|_| password_variable(&record.name));
        let [name, url] =
            [record.name.replace("${", "$${"), url_text(&record, variable.as_deref())?]
                .map(toml::Value::from);
        config += &format!("\n[[database]]\nname = {name}\nurl = {url}\n{RECORD}");
        if let Some(fitting) = dictionary {
            config += &format!(
                "# dictionary = \"{fitting}\"    # the application's own labels, references and codes\n"
            );
            hints += &format!(
                "{} has the dictionary tables of {fitting}. To read them, uncomment `dictionary`.\n",
                record.name
            );
        }
        next.extend(
            variable.map(|name| format!("  export {name}=…    # the password; write % as %25\n")),
        );
    }
    let file = args.output.display();
    super::write_new(&args.output, format!("{config}\n{TAIL}").as_bytes())
        .with_context(|| format!("cannot write {file}; choose another file with --output"))?;
    super::print(format_args!(
        "{hints}Wrote {file}. Next:\n\n{next}  ivd-mcp check --config {file}\n  ivd-mcp serve --config {file}"
    ))
}

/// There is none for a database that does not answer, since a config may be written anywhere.
async fn fitting_dictionary(record: &Database) -> Option<&'static str> {
    let mut connection = LazyConnection::new(record.target());
    let reading = tokio::task::spawn_blocking(move || connection.run(|it, _| it.native_catalog()));
    dictionary::suggest(&tokio::time::timeout(MAX_LOOK, reading).await.ok()?.ok()?.ok()?)
}

fn password_variable(record: &str) -> String {
    let plain = ivd_catalog::names::fold_accents(record).to_ascii_uppercase();
    let name = plain.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let prefix = if name.starts_with(|letter: char| letter.is_ascii_digit()) { "DB_" } else { "" };
    format!("{prefix}{name}_PASSWORD")
}

fn url_text(Database { url, .. }: &Database, password_variable: Option<&str>) -> Result<String> {
    let (scheme, encode) =
        (url.engine.schemes[0], |text| utf8_percent_encode(text, RESERVED).to_string());
    let pairs = url.parameters.iter().map(|(name, value)| format!("{name}={}", encode(value)));
    let parameters = pairs.collect::<Vec<_>>().join("&");
    let query = if parameters.is_empty() { parameters } else { format!("?{parameters}") };
    if url.is_file() {
        // A relative path would be taken from the config's folder.
        let path = std::path::absolute(&url.database)?;
        return Ok(format!("{scheme}:{}{query}", path.display()).replace("${", "$${"));
    }
    let user = url.user.as_deref().map(encode).unwrap_or_default().replace(':', "%3A");
    let login = user + &password_variable.map(|name| format!(":${{{name}}}")).unwrap_or_default();
    let login = if login.is_empty() { login } else { login + "@" };
    let host = if url.host.contains(':') {
        format!("[{}]", url.host)
    } else {
        encode(&url.host).replace('/', "%2F")
    };
    let port = url.port.map(|port| format!(":{port}")).unwrap_or_default();
    Ok(format!("{scheme}://{login}{host}{port}/{}{query}", encode(&url.database)))
}
