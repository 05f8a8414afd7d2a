//! An annotation file, read again whenever its bytes change.

use super::annotation::{Reading, Source};
use super::{csv, dbt, toml};
use crate::engines::Version;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1254};
use ivd_settings::{ConfigError, text_file};
use std::path::{Path, PathBuf};

/// A data dictionary of 500,000 columns fits.
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;

pub struct File {
    path: PathBuf,
    encoding: Option<&'static Encoding>,
    /// The digest of its bytes, or of why there were none. Size and time would not do: a copy that
    /// keeps times can leave both as they were.
    seen: Option<Version>,
    /// The last reading that was not broken, with the problems of the latest.
    source: Source,
    /// The digest of the bytes of that reading.
    sound: Option<Version>,
}

impl File {
    pub fn new(path: &Path, encoding: Option<&'static Encoding>) -> Self {
        let origin = path.display().to_string();
        let reports_misses = !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let source = Source { origin, reading: Reading::default(), reports_misses };
        Self { path: path.to_owned(), encoding, seen: None, source, sound: None }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn version(&self) -> Version {
        Version::of(&(self.seen, self.sound))
    }

    pub fn refresh(&mut self) {
        let bytes = text_file::read_bytes(&self.path, MAX_FILE_BYTES);
        let digest = Version::of(&bytes.as_ref().map_err(ToString::to_string));
        if self.seen.replace(digest) == Some(digest) {
            return;
        }
        match bytes.and_then(|bytes| self.read(&bytes)) {
            Ok(reading) => (self.source.reading, self.sound) = (reading, self.seen),
            Err(error) => self.source.reading.problems = problems(&error),
        }
    }

    fn read(&self, bytes: &[u8]) -> anyhow::Result<Reading> {
        anyhow::ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook; save it as CSV");
        let text = |fallback| {
            let assumed = self.encoding.unwrap_or(fallback);
            text_file::decode(bytes, if str::from_utf8(bytes).is_ok() { UTF_8 } else { assumed })
        };
        let extension = self.path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("toml") => toml::read(&text(UTF_8)?)?,
            Some("json") => dbt::read(&text(UTF_8)?)?,
            // Excel's plain "CSV" is in the system's code page. The Turkish one has the Western
            // letters too.
            _ => csv::read(&text(WINDOWS_1254)?)?,
        })
    }
}

fn problems(error: &anyhow::Error) -> Vec<(usize, String)> {
    match error.downcast_ref::<ConfigError>() {
        Some(broken) => broken.problems().map(|(line, why)| (line, why.to_owned())).collect(),
        None => vec![(0, format!("the file cannot be read: {error:#}"))],
    }
}
