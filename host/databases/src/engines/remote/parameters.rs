//! The parameters of a URL. Each driver spells them in its own way, so `ssl-mode`, `ssl_mode` and
//! `sslMode` are one name here.

use crate::engines::DatabaseUrl;
use std::path::PathBuf;
use std::time::Duration;

/// Those that nobody has taken yet. Each error follows the words "the URL".
pub struct Parameters<'a> {
    url: &'a DatabaseUrl,
    left: Vec<&'a (String, String)>,
    known: Vec<&'static str>,
}

impl<'a> Parameters<'a> {
    pub fn new(url: &'a DatabaseUrl) -> Self {
        Self { url, left: url.parameters.iter().collect(), known: Vec::new() }
    }

    /// The last value under any of `names`, of which the first is the usual one.
    pub fn text(&mut self, names: &[&'static str]) -> Option<&'a str> {
        self.known.extend(names.first());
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

    /// Refuses any that is left, but for the `harmless`: a misspelt `sslmode` must not pass.
    pub fn finish(mut self, harmless: &[&str]) -> Result<(), String> {
        self.take(harmless);
        let is_cut_password = self.left.iter().any(|it| it.0.contains('@') || it.1.contains('@'));
        match self.left.first() {
            None => Ok(()),
            Some(_) if is_cut_password => {
                Err("has an unknown parameter; in a password, write ? as %3F and @ as %40".into())
            }
            Some((_, value)) if value.is_empty() => {
                Err("has an unknown parameter with no value; in a password, write & as %26".into())
            }
            Some((name, _)) => {
                Err(format!("has the unknown parameter {name}; use {}", self.known.join(", ")))
            }
        }
    }

    fn take(&mut self, names: &[&str]) -> Option<&'a str> {
        let is_wanted = |it: &mut &(String, String)| names.iter().any(|name| is_same(name, &it.0));
        self.left.extract_if(.., is_wanted).last().map(|(_, value)| value.as_str())
    }
}

fn is_same(a: &str, b: &str) -> bool {
    let letters = |word: &str| word.replace(['-', '_'], "").to_ascii_lowercase();
    letters(a) == letters(b)
}
