//! Adding and removing plugins by hand, for embedders, the admin listener and the command line.

use super::{Host, PluginList, SwapOptions, SwapReport};
use crate::config::plugin::check_name;
use crate::swap::Artifact;
use anyhow::{Context, Error, Result, ensure};

impl Host {
    /// Puts a plugin in service, in place of any of that name.
    ///
    /// It is verified, compiled and tried on the live catalogs first. If any of that fails, nothing
    /// changes and the error says why. The choice lasts until a file that the config has for that
    /// name changes.
    pub async fn add_plugin(&self, name: &str, wasm: impl Into<Vec<u8>>) -> Result<SwapReport> {
        self.add_plugin_with(name, wasm, SwapOptions::default()).await
    }

    /// As [`Self::add_plugin`], with a signature or words for the history.
    pub async fn add_plugin_with(
        &self,
        name: &str,
        wasm: impl Into<Vec<u8>>,
        options: SwapOptions,
    ) -> Result<SwapReport> {
        check_name(name).map_err(Error::msg)?;
        ensure!(options.endpoint.is_none(), "an endpoint chooses its plugins in the config");
        let (name, artifact) = (name.to_owned(), options.artifact(wasm.into()).await?);
        self.0.journal.folder.begin_saving();
        self.exclusively(|_, state| async move {
            state.plugins.slot(&name).swap(artifact, options.hand("Host::add_plugin")).await
        })
        .await
    }

    /// All of [`Self::add_plugin_with`] but the swap.
    pub(crate) async fn check_plugin(
        &self,
        name: String,
        wasm: Vec<u8>,
        options: SwapOptions,
    ) -> Result<SwapReport> {
        let artifact = options.artifact(wasm).await?;
        self.exclusively(|_, state| async move {
            let examined = state.plugins.known_or_empty(&name).examine(&artifact).await;
            Ok(examined.with_context(|| format!("the plugin {name} would be refused"))?.1)
        })
        .await
    }

    /// Takes a plugin out of service. [`Self::rollback_plugin`] brings it back.
    pub async fn remove_plugin(&self, name: &str) -> Result<SwapReport> {
        self.remove_plugin_with(name.to_owned(), SwapOptions::default()).await
    }

    pub(crate) async fn remove_plugin_with(
        &self,
        name: String,
        options: SwapOptions,
    ) -> Result<SwapReport> {
        self.0.journal.folder.begin_saving();
        self.exclusively(|_, state| async move {
            let slot = state.plugins.known(&name)?;
            ensure!(slot.is_filled(), "the plugin {name} is not in service");
            slot.swap(Artifact::absent(), options.hand("Host::remove_plugin")).await
        })
        .await
    }

    /// Brings back a plugin's previous version.
    pub async fn rollback_plugin(&self, name: &str) -> Result<SwapReport> {
        self.roll_back_plugin(name.to_owned(), SwapOptions::default()).await
    }

    pub(crate) async fn roll_back_plugin(
        &self,
        name: String,
        options: SwapOptions,
    ) -> Result<SwapReport> {
        self.0.journal.folder.begin_saving();
        self.exclusively(|_, state| async move {
            state.plugins.known(&name)?.roll_back(options.by).await
        })
        .await
    }

    /// The plugins, each with its tools and its history.
    pub fn plugins(&self) -> PluginList {
        self.state().plugins.list()
    }
}
