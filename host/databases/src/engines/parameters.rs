//! The parameters of a URL. Each driver spells them in its own way, so `ssl-mode`, `ssl_mode` and
//! `sslMode` are one name here.

use super::DatabaseUrl;
use super::url::Address;
use std::path::PathBuf;
use std::time::Duration;

/// A parameter with one of these in its name may be what keeps a connection safe.
const SECURITY_WORDS: &str = "auth binding cert cipher credential crypt gss identity jaas kerberos \
    krb pass peer publickey pubkey pwd proxy sasl scram secret secur socketfactory ssh ssl sspi tls token trust \
    tunnel verif";

/// Those that nobody has taken yet. Each error follows the words "the URL".
pub struct Parameters<'a> {
    url: &'a DatabaseUrl,
    /// Each with its place in the URL.
    left: Vec<(usize, &'a (String, String))>,
    /// Every name that was asked for, and the usual ones among them.
    known: Vec<&'static str>,
    usual: Vec<&'static str>,
    tries_other_hosts: bool,
}

impl<'a> Parameters<'a> {
    pub fn new(url: &'a DatabaseUrl) -> Self {
        Self {
            url,
            left: url.parameters.iter().enumerate().collect(),
            known: vec!["user", "password"],
            usual: Vec::new(),
            tries_other_hosts: false,
        }
    }

    /// Every host, in order. Without this call, any after the first gets a warning.
    pub fn addresses(&mut self) -> Vec<Address> {
        self.tries_other_hosts = true;
        let first = (self.url.host.clone(), self.url.port);
        [first].into_iter().chain(self.url.other_hosts.clone()).collect()
    }

    /// Whether one stands with no value, as `?ssl` does. It is not taken.
    pub fn is_bare(&self, name: &str) -> bool {
        self.url.parameters.iter().any(|(given, value)| is_same(given, name) && value.is_empty())
    }

    /// The last value under any of `names`, of which the first is the usual one.
    pub fn text(&mut self, names: &[&'static str]) -> Option<&'a str> {
        self.known.extend(names);
        self.usual.extend(names.first());
        self.take(names).filter(|value| !value.is_empty())
    }

    pub fn path(&mut self, names: &[&'static str]) -> Option<PathBuf> {
        self.text(names).map(|path| self.url.folder.join(path))
    }

    pub fn choice<T: Copy>(
        &mut self,
        names: &[&'static str],
        choices: &[(&str, T)],
    ) -> Result<Option<T>, String> {
        let Some(value) = self.text(names) else { return Ok(None) };
        let chosen = choices.iter().find(|(word, _)| is_same(word, value));
        chosen.map(|(_, choice)| Some(*choice)).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            format!("has an unknown value for {}; use one of {}", names[0], words.join(", "))
        })
    }

    /// `connect_timeout` in seconds, unless it is 0.
    pub fn connect_timeout(&mut self) -> Result<Option<Duration>, String> {
        let seconds = self.text(&["connect_timeout"]).map(str::parse::<u32>).transpose();
        let seconds = seconds.map_err(|_| "must give connect_timeout in whole seconds")?;
        Ok(seconds.filter(|it| *it > 0).map(|it| Duration::from_secs(it.into())))
    }

    /// Gives a warning for each that is left, but for the `harmless`. One that may concern
    /// security or be a slip for a known one is refused: a misspelt `sslmode` must not pass.
    pub fn finish(mut self, harmless: &[&str]) -> Result<Vec<String>, String> {
        self.take(harmless);
        let unknown =
            self.left.iter().map(|(place, (name, value))| self.judge(*place, name, value));
        let mut warnings = unknown.collect::<Result<Vec<_>, _>>()?;
        warnings.dedup();
        if !self.tries_other_hosts && !self.url.other_hosts.is_empty() {
            warnings.push("names several hosts, of which only the first is used".to_owned());
        }
        Ok(warnings)
    }

    /// The warning for an unknown parameter, or its refusal.
    fn judge(&self, place: usize, name: &str, value: &str) -> Result<String, String> {
        if name.contains('@') || value.contains('@') {
            return Err(
                "has an unknown parameter; in a password, write ? as %3F and @ as %40".into()
            );
        }
        let may_be_password = self.url.password_place.is_some_and(|password| place >= password);
        let unknown = match may_be_password {
            true if value.is_empty() => {
                return Err(
                    "has an unknown parameter with no value; in a password, write & as %26".into(),
                );
            }
            true => "has an unknown parameter after `password` (in which & is written %26)".into(),
            false => format!("has the unknown parameter {}", name.escape_debug()),
        };
        let name = letters(name);
        let slips = if name.len() < 8 { 1 } else { 2 };
        let distances = self.known.iter().map(|it| (strsim::osa_distance(&name, &letters(it)), it));
        match distances.min().filter(|(distance, _)| *distance <= slips) {
            Some((_, near)) => Err(format!("{unknown}; use {near}, or leave it out")),
            None if SECURITY_WORDS.split(' ').any(|word| name.contains(word)) => Err(format!(
                "{unknown}, which may concern security; leave it out, or use {}",
                self.usual.join(", ")
            )),
            None => Ok(format!("{unknown}, which is ignored")),
        }
    }

    fn take(&mut self, names: &[&str]) -> Option<&'a str> {
        let is_wanted = |name: &str| names.iter().any(|wanted| is_same(wanted, name));
        let taken = self.left.extract_if(.., |(_, (name, _))| is_wanted(name));
        taken.last().map(|(_, (_, value))| value.as_str())
    }
}

fn letters(word: &str) -> String {
    word.replace(['-', '_'], "").to_ascii_lowercase()
}

fn is_same(a: &str, b: &str) -> bool {
    letters(a) == letters(b)
}
