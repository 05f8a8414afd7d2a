//! A value that is made from files, and can be made again when they have changed.

use crate::setting::Surroundings;
use crate::variables;
use std::path::PathBuf;
use toml::de::DeValue;

/// A text with `${file:PATH}` in it. It has no `Debug`, as the rest may be a password.
#[derive(Clone, PartialEq, Eq)]
pub struct Template {
    text: String,
    folder: PathBuf,
}

impl Template {
    /// There is none for a value that names no file.
    pub fn of(value: &DeValue<'_>, around: &Surroundings<'_>) -> Option<Self> {
        let text = value.as_str().filter(|_| around.expands_variables)?;
        let template = Self { text: text.to_owned(), folder: around.folder.to_owned() };
        (!template.files().is_empty()).then_some(template)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        variables::files(&self.text, &self.folder)
    }

    /// The value as it is now.
    pub fn expand(&self) -> Result<String, String> {
        variables::expand(&self.text, &self.folder)
    }
}
