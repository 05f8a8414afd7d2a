//! What follows the scheme of a server's URL, and libpq's `keyword=value` strings.
//!
//! They are split by hand, since a standard parser misreads the `@`, `#`, `/` and `?` that people
//! leave unescaped in passwords, and then repeats the pieces in its errors.

use super::{DatabaseUrl, decode};
use ivd_settings::Secret;

/// A host, which may be empty, and its port.
pub type Address = (String, Option<u16>);

impl DatabaseUrl {
    /// Reads `user:password@host:port,host:port/database?name=value`.
    pub(super) fn read_server(&mut self, rest: &str) -> Result<(), String> {
        let (login, rest) = split_login(rest);
        if let Some(login) = login {
            let (user, password) =
                login.split_once(':').map_or((login, None), |it| (it.0, Some(it.1)));
            self.user = Some(decode(user)).filter(|user| !user.is_empty());
            self.password = password.map(|password| Secret::new(decode(password)));
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (addresses, database) = rest.split_once('/').unwrap_or((rest, ""));
        self.other_hosts = split_addresses(addresses).ok_or(
            "has a port that is no number from 1 to 65535; in a password, write @ as %40, \
             # as %23, / as %2F, ? as %3F and % as %25",
        )?;
        (self.host, self.port) = self.other_hosts.remove(0);
        self.database = decode(database);
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            self.add_parameter(&decode(name), decode(value));
        }
        Ok(())
    }

    /// Reads `host=db dbname=erp password='a b'`. PHP's PDO has semicolons for the spaces.
    pub(super) fn read_keywords(&mut self, text: &str, is_pdo: bool) -> Result<(), String> {
        let is_gap = |letter: char| letter.is_whitespace() || (is_pdo && letter == ';');
        let mut rest = text.trim_start_matches(is_gap);
        while !rest.is_empty() {
            let broken = "must be keyword=value pairs; put a value with a space in single quotes";
            let pair = rest.split_once('=').map(|(name, tail)| (name.trim_end(), tail));
            let (name, tail) = pair.filter(|(name, _)| is_name(name)).ok_or(broken)?;
            let (value, tail) = match tail.trim_start().strip_prefix('\'') {
                Some(quoted) => Some(unescape_until(quoted, |it| it == '\''))
                    .and_then(|(value, tail)| Some((value, tail.strip_prefix('\'')?)))
                    .ok_or(broken)?,
                None => unescape_until(tail.trim_start(), is_gap),
            };
            match name {
                "host" => self.host = value,
                "dbname" => self.database = value,
                _ => self.add_parameter(name, value),
            }
            rest = tail.trim_start_matches(is_gap);
        }
        Ok(())
    }

    fn add_parameter(&mut self, name: &str, value: String) {
        match name.to_ascii_lowercase().as_str() {
            "user" | "username" => self.user = Some(value),
            "password" => {
                self.password = Some(Secret::new(value));
                self.password_place.get_or_insert(self.parameters.len());
            }
            _ => self.parameters.push((name.to_owned(), value)),
        }
    }
}

/// Only libpq calls a database `dbname`.
pub fn is_libpq_string(text: &str) -> bool {
    text.split_once('=').is_some_and(|(first, _)| is_name(first.trim_end()))
        && text.split_whitespace().any(|word| word.split('=').next() == Some("dbname"))
}

fn is_name(name: &str) -> bool {
    name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
}

/// The text before the first `end` that no backslash escapes, and the rest.
fn unescape_until(text: &str, is_end: impl Fn(char) -> bool) -> (String, &str) {
    let (mut value, mut letters) = (String::new(), text.char_indices());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => value.extend(letters.next().map(|(_, escaped)| escaped)),
            _ if is_end(letter) => return (value, &text[at..]),
            _ => value.push(letter),
        }
    }
    (value, "")
}

/// The login ends at the last `@`, unless that one is in the value of a parameter.
fn split_login(rest: &str) -> (Option<&str>, &str) {
    let ends_cleanly = |at: usize| {
        let (before, query) = rest.split_at(at);
        let addresses = before.rsplit('@').next().and_then(|it| it.split('/').next());
        // The first may be a bare flag, such as JDBC's `ssl`.
        let names = query[1..].split_once('=').map(|(names, _)| names.split('&'));
        names.is_some_and(|mut names| names.all(is_name))
            && addresses.and_then(split_addresses).is_some()
    };
    let query = rest.match_indices('?').map(|(at, _)| at).find(|at| ends_cleanly(*at));
    match rest[..query.unwrap_or(rest.len())].rfind('@') {
        Some(at) => (Some(&rest[..at]), &rest[at + 1..]),
        None => (None, rest),
    }
}

/// At least one.
fn split_addresses(addresses: &str) -> Option<Vec<Address>> {
    addresses.split(',').map(split_address).collect()
}

fn split_address(address: &str) -> Option<Address> {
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
