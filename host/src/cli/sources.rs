//! The arguments that say what to serve, which several commands share.

use crate::Config;
use crate::config::{Overrides, database};
use anyhow::Result;
use std::path::PathBuf;

pub const NO_DATABASE: &str =
    "no database is registered; give a URL, or a config with [[database]] or [master]";

#[derive(clap::Args)]
pub struct Sources {
    /// Databases: sqlite:PATH or a bare path, firebird://, postgres://, mysql://
    #[arg(value_name = "URL")]
    pub urls: Vec<String>,
    #[command(flatten)]
    pub files: Files,
}

#[derive(clap::Args)]
pub struct Files {
    /// A TOML config
    #[arg(short, long, env = "IVD_MCP_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A component to use in place of the built-in one
    #[arg(long, env = "IVD_MCP_COMPONENT", value_name = "FILE")]
    pub component: Option<PathBuf>,
}

impl Sources {
    pub fn load(&self, listen: Option<String>) -> Result<Config> {
        self.files.load(&self.urls, listen)
    }
}

impl Files {
    pub fn load(&self, urls: &[String], listen: Option<String>) -> Result<Config> {
        let component = self.component.as_deref().map(std::path::absolute).transpose()?;
        let overrides = Overrides {
            databases: database::from_urls(urls)?,
            listen,
            component,
            had_trusted_keys: false,
        };
        Config::assemble(self.config.as_deref(), overrides)
    }
}
