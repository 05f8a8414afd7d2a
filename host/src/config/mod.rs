//! The config file. Each section has a file here, and `reader` checks them all in one pass.

pub(crate) mod access;
pub(crate) mod admin;
pub(crate) mod cache;
pub(crate) mod component;
pub(crate) mod database;
pub(crate) mod endpoint;
pub(crate) mod http;
pub(crate) mod limits;
pub(crate) mod master;
pub(crate) mod plugin;
pub(crate) mod role;
mod withdrawal;

use anyhow::{Context, Result};
use ivd_catalog::names::same;
pub use ivd_settings::ConfigError;
use ivd_settings::Secret;
use ivd_settings::reader::{self, Section};
use std::path::{Path, PathBuf};

/// A config is written by hand, so anything larger is the wrong file.
const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

/// What a [`Host`](crate::Host) serves, and how. `docs/configuration.md` has the keys.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where it was read from, and is read again on a reload.
    pub(crate) file: Option<PathBuf>,
    pub(crate) http: http::Http,
    pub(crate) help: Option<PathBuf>,
    pub(crate) databases: Vec<database::Database>,
    pub(crate) master: Option<master::Master>,
    /// Never empty.
    pub(crate) endpoints: Vec<endpoint::Endpoint>,
    pub(crate) limits: limits::Limits,
    pub(crate) cache: cache::Cache,
    pub(crate) component: component::Component,
    pub(crate) plugins: plugin::Plugins,
    pub(crate) admin: Option<admin::Admin>,
    /// The tokens that `file` took from other files. One that is withdrawn stays, as it may be back.
    pub(crate) tokens_from_files: Vec<Secret>,
    /// These two are there even where a mistake keeps a record, or MASTER, out of the above.
    record_names: Vec<String>,
    lists_master: bool,
    overrides: Overrides,
}

/// What a reload must keep: what the command line adds to the file, and the need for signatures.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub databases: Vec<database::Database>,
    pub listen: Option<String>,
    pub component: Option<PathBuf>,
    /// Taking the last key out of `trusted_keys` must not let every component in.
    pub had_trusted_keys: bool,
}

impl Config {
    /// Reads a file. Paths in it are relative to its folder. The error lists every problem, and
    /// downcasts to [`ConfigError`].
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::assemble(Some(file.as_ref()), Overrides::default())
    }

    /// Reads TOML text. Paths in it are relative to `folder`.
    pub fn parse(toml: &str, folder: impl AsRef<Path>) -> Result<Self, ConfigError> {
        reader::read(toml, "config", folder.as_ref(), |root| Self::read(root, Overrides::default()))
    }

    /// One endpoint at `/mcp` over these database URLs, and the defaults for all else.
    pub fn from_urls(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let databases = database::from_urls(urls)?;
        Self::assemble(None, Overrides { databases, ..Overrides::default() })
    }

    pub(crate) fn assemble(file: Option<&Path>, overrides: Overrides) -> Result<Self> {
        let (config, problems) = Self::read_file(file, overrides)?;
        problems.map_or(Ok(config), |problems| Err(problems.into()))
    }

    /// With problems, the config holds what could be read in spite of them.
    pub(crate) fn read_file(
        file: Option<&Path>,
        overrides: Overrides,
    ) -> Result<(Self, Option<ConfigError>)> {
        let absolute = file.map(std::path::absolute).transpose()?;
        let text = file.map(read_text).transpose()?.unwrap_or_default();
        let name = file.map_or("config".into(), Path::to_string_lossy);
        let folder = absolute.as_deref().and_then(Path::parent).unwrap_or(Path::new("."));
        let mut config = None;
        let keep = |root: &mut Section<'_>| config = Some(Self::read(root, overrides));
        let problems = reader::read(&text, &name, folder, keep).err();
        let config = config.context("the config was not read")?;
        let tokens_from_files = config.tokens().filter(|it| it.is_from_file()).cloned().collect();
        Ok((Self { file: absolute, tokens_from_files, ..config }, problems))
    }

    fn tokens(&self) -> impl Iterator<Item = &Secret> {
        let of_callers = self.endpoints.iter().flat_map(|endpoint| &endpoint.access.tokens);
        of_callers.map(|token| &token.value).chain(self.admin.iter().map(|admin| &admin.token))
    }

    /// The JSON Schema of a config file.
    pub fn schema() -> serde_json::Value {
        let mut schema = reader::schema(|root| Self::read(root, Overrides::default()));
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = "ivd-mcp config".into();
        schema
    }

    /// The file as it is now, with the same overrides. See [`Self::read_file`].
    pub(crate) fn reread(&self) -> Result<(Self, Option<ConfigError>)> {
        let Some(file) = &self.file else { return Ok((self.clone(), None)) };
        let had_trusted_keys = self.component.trusted_keys.is_some();
        Self::read_file(Some(file), Overrides { had_trusted_keys, ..self.overrides.clone() })
    }

    fn read(root: &mut Section<'_>, overrides: Overrides) -> Self {
        let (mut databases, mut names) = database::read_all(root);
        for extra in &overrides.databases {
            if names.iter().any(|name| same(name, &extra.name)) {
                root.problem("database", format!("the command line has a {} too", extra.name));
            }
            names.push(extra.name.clone());
            databases.push(extra.clone());
        }
        let master = master::read(root);
        // A MASTER's records are not known yet, so any name may be right.
        let known_names = (!root.has("master")).then_some(names.as_slice());
        let mut config = Self {
            file: None,
            http: http::read(root, overrides.listen.as_deref()),
            help: root.optional("help", "A folder of Markdown files, offered as help topics."),
            endpoints: endpoint::read_all(root, known_names),
            limits: limits::read(root),
            cache: cache::read(root),
            component: component::read(
                root,
                overrides.component.as_deref(),
                overrides.had_trusted_keys,
            ),
            plugins: plugin::Plugins::default(),
            admin: admin::read(root),
            databases,
            master,
            tokens_from_files: Vec::new(),
            record_names: names,
            lists_master: root.has("master"),
            overrides,
        };
        config.plugins = plugin::read(root, &config.limits);
        config
    }
}

fn read_text(file: &Path) -> Result<String> {
    ivd_settings::text_file::read(file, MAX_FILE_BYTES)
        .with_context(|| format!("cannot read the config {}", file.display()))
}
