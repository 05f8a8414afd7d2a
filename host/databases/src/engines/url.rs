//! Database URLs. They are split by hand, since a standard parser misreads the `@`, `#`, `/` and
//! `?` that people leave unescaped in passwords, and then repeats the pieces in its errors.

use super::{ENGINES, Engine};
use ivd_settings::Secret;
use ivd_settings::setting::{Setting, Surroundings};
use percent_encoding::percent_decode_str;
use std::fmt;
use std::path::{Path, PathBuf};
use toml::de::DeValue;

/// Its `Display` and `Debug` leave out the password and the parameters.
#[derive(Clone)]
pub struct DatabaseUrl {
    pub engine: &'static Engine,
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// Decoded, and without the brackets of IPv6. It may be empty.
    pub host: String,
    pub port: Option<u16>,
    /// The path without its first slash. For SQLite, the file.
    pub database: String,
    /// Decoded. `user` and `password` have moved to their own fields.
    pub parameters: Vec<(String, String)>,
    /// A path in a parameter is relative to this.
    pub folder: PathBuf,
}

impl DatabaseUrl {
    /// The error follows the words "the URL", and repeats nothing that could be a password.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let text = text.trim();
        let (scheme, rest) = split_scheme(text.strip_prefix("jdbc:").unwrap_or(text))?;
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
            database: String::new(),
            parameters: Vec::new(),
            folder: folder.to_owned(),
        };
        if engine.name == "sqlite" {
            url.read_file(rest)?;
        } else {
            let shape = || format!("must look like {scheme}://user:password@host:port/database");
            url.read_server(rest.strip_prefix("//").ok_or_else(shape)?)?;
        }
        (engine.check_url)(&url)?;
        Ok(url)
    }

    fn read_file(&mut self, rest: &str) -> Result<(), String> {
        // Parameters such as `mode=ro` say nothing to a reader that never writes.
        let path =
            rest.split_once('?').filter(|(_, query)| query.contains('=')).map_or(rest, |it| it.0);
        let path = match path.strip_prefix("//") {
            // `sqlite:///C:/shop.db`
            Some(path) if cfg!(windows) && path.get(2..3) == Some(":") => decode(&path[1..]),
            Some(path) => decode(path),
            None => path.to_owned(),
        };
        if path.is_empty() || path == ":memory:" {
            return Err("names no file; write sqlite:PATH".to_owned());
        }
        self.database = self.folder.join(path).to_string_lossy().into_owned();
        Ok(())
    }

    fn read_server(&mut self, rest: &str) -> Result<(), String> {
        let (login, rest) = split_login(rest);
        if let Some(login) = login {
            let (user, password) =
                login.split_once(':').map_or((login, None), |it| (it.0, Some(it.1)));
            self.user = Some(decode(user)).filter(|user| !user.is_empty());
            self.password = password.map(|password| Secret::new(decode(password)));
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (address, database) = rest.split_once('/').unwrap_or((rest, ""));
        (self.host, self.port) = split_address(address).ok_or(
            "has a port that is no number from 1 to 65535; in a password, write @ as %40, \
             # as %23, / as %2F, ? as %3F and % as %25",
        )?;
        self.database = decode(database);
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            match &*decode(name) {
                "user" => self.user = Some(decode(value)),
                "password" => self.password = Some(Secret::new(decode(value))),
                name => self.parameters.push((name.to_owned(), decode(value))),
            }
        }
        Ok(())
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
    let is_scheme = |word: &str| {
        word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+')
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

/// The login ends at the last `@`, unless that one is in the value of a parameter.
fn split_login(rest: &str) -> (Option<&str>, &str) {
    let ends_cleanly = |at: usize| {
        let (before, query) = rest.split_at(at);
        let address = before.rsplit('@').next().and_then(|it| it.split('/').next());
        let is_name =
            |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
        let has_parameter = query[1..].split_once('=').is_some_and(|(name, _)| is_name(name));
        has_parameter && address.and_then(split_address).is_some()
    };
    let query = rest.match_indices('?').map(|(at, _)| at).find(|at| ends_cleanly(*at));
    match rest[..query.unwrap_or(rest.len())].rfind('@') {
        Some(at) => (Some(&rest[..at]), &rest[at + 1..]),
        None => (None, rest),
    }
}

fn split_address(address: &str) -> Option<(String, Option<u16>)> {
    let (host, port) = match address.strip_prefix('[') {
        Some(rest) => {
            rest.split_once(']').map(|(host, port)| (host, port.trim_start_matches(':')))?
        }
        None => address.split_once(':').unwrap_or((address, "")),
    };
    let port =
        if port.is_empty() { None } else { Some(port.parse().ok().filter(|port| *port > 0)?) };
    Some((decode(host), port))
}

/// A `%` that starts no valid escape stands for itself.
fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), Into::into)
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:", self.engine.schemes[0])?;
        if self.engine.name != "sqlite" {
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
    }
}

impl Setting for DatabaseUrl {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        Self::parse(&String::read(value, around)?, around.folder)
    }
}

#[cfg(test)]
#[cfg(all(feature = "postgres", feature = "sqlite"))]
mod tests {
    use super::*;

    fn parse(text: &str) -> DatabaseUrl {
        DatabaseUrl::parse(text, Path::new("/etc/ivd")).unwrap()
    }

    #[test]
    fn a_password_may_hold_what_urls_reserve() {
        for password in ["p@ss", "a#b", "100%", "a/b?c", "a:b@c/d", "x?y=z", "%zz"] {
            let url = parse(&format!("postgres://me:{password}@db:5433/erp?application_name=a@b"));
            assert_eq!(url.password.as_ref().unwrap().expose(), password);
            assert_eq!(format!("{url:?}"), "postgres://me@db:5433/erp");
            assert_eq!(url.parameters, [("application_name".to_owned(), "a@b".to_owned())]);
        }
        assert_eq!(parse("postgresql://me:p%40ss@[::1]/erp").password.unwrap().expose(), "p@ss");
    }

    #[test]
    fn a_file_is_relative_to_the_config() {
        for text in
            ["shop.db", "sqlite:shop.db", "sqlite://shop.db?mode=ro", "file:///etc/ivd/shop.db"]
        {
            assert_eq!(parse(text).database, "/etc/ivd/shop.db");
            assert_eq!(parse(text).short_name(), "shop");
        }
    }

    #[test]
    fn a_broken_url_is_refused_without_its_password() {
        for text in
            ["postgres://me:hunter2/erp", "oracle://me:hunter2@db", "host=db password=hunter2"]
        {
            let why = DatabaseUrl::parse(text, Path::new("")).unwrap_err();
            assert!(!why.contains("hunter2"), "{why}");
        }
    }
}
