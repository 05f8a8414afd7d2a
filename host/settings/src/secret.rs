//! A value that must reach no log and no error.

use crate::Template;
use crate::setting::{Setting, Surroundings};
use std::fmt;
use toml::de::DeValue;

/// A password or token. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone)]
pub struct Secret {
    text: String,
    template: Option<Box<Template>>,
}

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), template: None }
    }

    pub fn expose(&self) -> &str {
        &self.text
    }

    pub fn is_from_file(&self) -> bool {
        self.template.is_some()
    }

    /// What its files give now, if it has any and they can be read. It blocks.
    pub fn reread(&self) -> Option<Self> {
        self.template.as_ref()?.expand().ok().map(Self::new)
    }
}

/// Where it came from does not count.
impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("***")
    }
}

impl Setting for Secret {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let text = String::read(value, around)?;
        if text.trim().is_empty() {
            return Err("must not be empty".into());
        }
        Ok(Self { text, template: Template::of(value, around).map(Box::new) })
    }
}
