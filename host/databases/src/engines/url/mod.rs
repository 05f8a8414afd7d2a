//! Database URLs, as applications hold them.

mod file;
mod jaybird;
mod mysql;
mod server;

use super::{ENGINES, Engine};
use ivd_settings::setting::{Setting, Surroundings};
use ivd_settings::{Secret, Template};
use percent_encoding::percent_decode_str;
pub use server::Address;
use std::fmt;
use std::path::{Path, PathBuf};
use toml::de::DeValue;

/// Splitting takes quadratic time at worst. The longest real ones hold a cloud's token.
const MAX_BYTES: usize = 16 * 1024;

/// Its `Display` and `Debug` leave out the password and the parameters.
#[derive(Clone)]
pub struct DatabaseUrl {
    pub engine: &'static Engine,
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// Decoded, and without the brackets of IPv6. It may be empty.
    pub host: String,
    pub port: Option<u16>,
    /// Those to try after `host`.
    pub other_hosts: Vec<Address>,
    /// The path without its first slash. For SQLite, the file.
    pub database: String,
    /// Decoded. `user` and `password` have moved to their own fields.
    pub parameters: Vec<(String, String)>,
    /// Where `password` stood among them. Those after it may be its tail, cut off at a `&`.
    pub password_place: Option<usize>,
    /// A path in a parameter is relative to this.
    pub folder: PathBuf,
    /// What is not used, or is in doubt. Each follows the words "the URL".
    pub warnings: Vec<String>,
    /// Where a file holds it, or a part of it.
    template: Option<Template>,
}

impl DatabaseUrl {
    /// The error follows the words "the URL", and repeats nothing that could be a password.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("is over {MAX_BYTES} bytes long; check for a missing quote"));
        }
        let (scheme, rest) = split_scheme(text.trim())?;
        let engine =
            ENGINES.iter().find(|engine| engine.schemes.contains(&&*scheme)).ok_or_else(|| {
                let known: Vec<_> = ENGINES.iter().map(|engine| engine.schemes[0]).collect();
                format!("has the unknown scheme {scheme}; this build reads {}", known.join(", "))
            })?;
        let mut url = Self {
            engine,
            user: None,
            password: None,
            host: String::new(),
            port: None,
            other_hosts: Vec::new(),
            database: String::new(),
            parameters: Vec::new(),
            password_place: None,
            folder: folder.to_owned(),
            warnings: Vec::new(),
            template: None,
        };
        let rest = &match engine.name {
            "firebird" if text.trim().starts_with("jdbc:") => jaybird::standard_form(rest)?,
            "mysql" => mysql::standard_form(rest),
            _ => rest.to_owned(),
        };
        match (engine.name, rest.strip_prefix("//")) {
            ("sqlite", _) => url.read_file(&scheme, rest)?,
            ("schema", _) => url.read_scripts(rest)?,
            (_, Some(rest)) => url.read_server(rest)?,
            ("postgresql", None) if server::is_libpq_string(&rest.replace(';', " ")) => {
                url.read_keywords(rest, scheme == "pgsql")?;
            }
            // JDBC's short form, for a database on this machine.
            ("postgresql", None) if is_word(rest.split('?').next().unwrap_or(rest)) => {
                url.read_server(&format!("/{rest}"))?;
            }
            _ => return Err(format!("must look like {scheme}://user:password@host:port/database")),
        }
        let warnings = (engine.check_url)(&url)?;
        url.warnings.extend(warnings);
        Ok(url)
    }

    /// The URL as its files have it now, if it is made from any.
    pub fn read_again(&self) -> Option<Result<Self, String>> {
        let template = self.template.as_ref()?;
        let url = template.expand().and_then(|text| Self::parse(&text, &self.folder));
        Some(url.map(|url| Self { template: Some(template.clone()), ..url }))
    }

    /// All that says which database it is and who reads it, without any password.
    pub fn identity(&self) -> String {
        let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).ok();
        let file = self.is_file().then(|| absolute(Path::new(&self.database)));
        let is_open = |(name, _): &&(String, String)| {
            !["pass", "pwd", "secret", "token"].iter().any(|it| name.to_lowercase().contains(it))
        };
        let parameters: Vec<_> = self.parameters.iter().filter(is_open).collect();
        format!("{self} {file:?} {:?} {parameters:?}", self.other_hosts)
    }

    /// Whether `database` is a path on this machine, with no server before it.
    pub fn is_file(&self) -> bool {
        matches!(self.engine.name, "sqlite" | "schema")
    }

    /// A name for its record: the database's, without folders or extension.
    pub fn short_name(&self) -> String {
        let file = self.database.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        [stem, file]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or(self.engine.name)
            .to_owned()
    }

    /// Text from a driver or server, without the password in case it repeats it.
    pub fn redact(&self, text: &str) -> String {
        // Blanking every `a` would spell out a password as short as that.
        match self.password.as_ref().map(Secret::expose).filter(|password| password.len() > 3) {
            Some(password) => text.replace(password, "***"),
            None => text.to_owned(),
        }
    }
}

/// A bare path is SQLite's, and `postgresql+asyncpg` is `postgresql`.
fn split_scheme(text: &str) -> Result<(String, &str), String> {
    if server::is_libpq_string(text) {
        return Ok(("postgres".to_owned(), text));
    }
    if let Some(file) = file::data_source(text) {
        return Ok(("sqlite".to_owned(), file));
    }
    let wrappers = ["jdbc:", "r2dbc:pool:", "r2dbc:"];
    let text = wrappers.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    let is_scheme = |word: &str| {
        let (engine, driver) = word.split_once('+').unwrap_or((word, "x"));
        engine.len() > 1
            && engine.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && driver.split('+').all(is_word)
    };
    match text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some((scheme, rest)) => {
            Ok((scheme.split('+').next().unwrap_or(scheme).to_ascii_lowercase(), rest))
        }
        // As a file's name, these would be repeated in an error, password and all.
        None if text.contains("://") || may_hold_a_login(text) => {
            Err("must look like postgres://user:password@host/database, or sqlite:PATH".to_owned())
        }
        None => Ok(("sqlite".to_owned(), text)),
    }
}

/// As `user:password@host` and `Uid=…;Pwd=…` do.
pub fn may_hold_a_login(text: &str) -> bool {
    text.contains('=') || (text.contains('@') && text.contains([':', '/']))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-'))
}

/// A `%` that starts no valid escape stands for itself.
fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), Into::into)
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:", self.engine.schemes[0])?;
        if !self.is_file() {
            let user = self.user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
            let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
            write!(out, "//{user}{}{port}/", self.host)?;
        }
        out.write_str(&self.database)
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl PartialEq for DatabaseUrl {
    fn eq(&self, other: &Self) -> bool {
        (self.to_string(), &self.password, &self.parameters, &self.folder)
            == (other.to_string(), &other.password, &other.parameters, &other.folder)
            && (&self.other_hosts, &self.template) == (&other.other_hosts, &other.template)
    }
}

impl Setting for DatabaseUrl {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let url = Self::parse(&String::read(value, around)?, around.folder)?;
        Ok(Self { template: Template::of(value, around), ..url })
    }
}

#[cfg(test)]
#[cfg(all(feature = "postgres", feature = "sqlite"))]
mod tests;
