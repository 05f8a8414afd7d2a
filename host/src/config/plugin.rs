//! `plugins`, `[[plugin]]`, and an endpoint's choice among them.

use super::component::Source;
use super::limits::{self, Limits};
use ivd_settings::reader::Section;
use std::path::PathBuf;
use std::time::Duration;

const MAX_NAME_BYTES: usize = 64;

/// The default share of a request's time, which leaves as much for the previous version to answer.
const TIME_SHARE: f32 = 0.4;

#[derive(Clone, Debug, Default)]
pub struct Plugins {
    /// Each `NAME.wasm` in it is a plugin.
    pub folder: Option<PathBuf>,
    declared: Vec<Declared>,
}

/// One `[[plugin]]`.
#[derive(Clone, Debug)]
struct Declared {
    name: String,
    path: Option<Source>,
    replaces: Vec<String>,
    limits: Option<Limits>,
    time: Option<Duration>,
}

/// What holds for one plugin, whether or not the config names it.
#[derive(Debug)]
pub struct Plugin {
    pub name: String,
    pub source: Source,
    /// The tools of the component whose place it may take.
    pub replaces: Vec<String>,
    pub limits: Limits,
}

impl Plugins {
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|it| it.name.as_str())
    }

    /// `limits` are those of a request.
    pub fn named(&self, name: &str, limits: &Limits) -> Plugin {
        let declared = self.declared.iter().find(|it| it.name == name);
        let in_folder = self.folder.as_ref().map(|it| it.join(format!("{name}.wasm")));
        let source = declared.and_then(|it| it.path.clone()).or(in_folder.map(Source::Optional));
        let own = declared.and_then(|it| it.limits.as_ref()).unwrap_or(limits);
        let time = declared.and_then(|it| it.time).unwrap_or(limits.time.mul_f32(TIME_SHARE));
        Plugin {
            name: name.to_owned(),
            source: source.unwrap_or(Source::ByHand),
            replaces: declared.map(|it| it.replaces.clone()).unwrap_or_default(),
            limits: Limits { time, ..own.clone() },
        }
    }
}

pub fn read(root: &mut Section<'_>, limits: &Limits) -> Plugins {
    let about = "A folder, which is watched. Each NAME.wasm in it is a plugin.";
    let folder = root.optional("plugins", about);
    let mut names = Vec::new();
    let about = "A few more tools, which are loaded and swapped by themselves.";
    let declared = root.tables("plugin", about, |section| {
        let plugin = read_one(section, limits)?;
        if names.contains(&plugin.name) {
            section.problem("name", format!("another plugin is called {}", plugin.name));
        }
        names.push(plugin.name.clone());
        Some(plugin)
    });
    Plugins { folder, declared: declared.into_iter().flatten().collect() }
}

#[rustfmt::skip]
fn read_one(section: &mut Section<'_>, base: &Limits) -> Option<Declared> {
    let name: Option<String> = section.required("name", "What commands, endpoints and logs call it.");
    if let Some(Err(why)) = name.as_deref().map(check_name) {
        section.problem("name", why);
    }
    let path = section.optional("path", "Its file, which is watched, or an oci:// reference. Default: NAME.wasm in `plugins`, or what `plugin add` gives.");
    let replaces = section.optional("replaces", "The built-in tools whose place it may take.").unwrap_or_default();
    let own = section.table("limits", "What one call may cost. Default: as in [limits], with 40% of its `time`.", |section| {
        let limits = limits::read_for_plugin(section, base);
        (section.has("time").then_some(limits.time), limits)
    });
    let (time, limits) = own.unzip();
    Some(Declared { name: name?, path, replaces, limits, time: time.flatten() })
}

pub fn read_for_endpoint(endpoint: &mut Section<'_>) -> Option<Vec<String>> {
    let check = |names: Vec<String>| names.iter().try_for_each(|it| check_name(it)).map(|()| names);
    endpoint.checked("plugins", "The names of the only plugins to serve. Default: all.", check)
}

/// A name is also that of a file, and goes into logs and metrics as it is.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphanumeric());
    match starts_well && name.len() <= MAX_NAME_BYTES && name.bytes().all(is_plain) {
        true => Ok(()),
        false => Err(format!(
            "a plugin's name has up to {MAX_NAME_BYTES} ASCII letters, digits and -_. and starts \
             with a letter or digit, unlike {:?}",
            &name[..name.floor_char_boundary(2 * MAX_NAME_BYTES)]
        )),
    }
}
