//! Swapping by hand, for embedders, the admin listener and the command line alike.

use super::{Host, Status, SwapReport};
use crate::swap::{Artifact, Hand, blocking};
use anyhow::{Context, Result};

/// What a swap may need beside the component.
#[derive(Clone, Debug, Default)]
pub struct SwapOptions {
    pub(crate) endpoint: Option<String>,
    signature: Option<String>,
    origin: Option<String>,
    pub(crate) by: Option<String>,
}

impl SwapOptions {
    /// Swaps the component of the endpoint with this path, which must not share it with others.
    pub fn endpoint(self, path: impl Into<String>) -> Self {
        Self { endpoint: Some(path.into()), ..self }
    }

    /// The text of its `.minisig` file, which a config with `trusted_keys` asks for.
    pub fn signature(self, minisig: impl Into<String>) -> Self {
        Self { signature: Some(minisig.into()), ..self }
    }

    /// Where it came from, in a few words for the history and the log.
    pub fn origin(self, origin: impl Into<String>) -> Self {
        Self { origin: Some(origin.into()), ..self }
    }

    /// Who asks for it, for the history and the log.
    pub fn by(self, who: impl Into<String>) -> Self {
        Self { by: Some(who.into()), ..self }
    }

    /// `method` stands in for an origin that was not given.
    pub(super) fn hand(self, method: &str) -> Option<Hand> {
        Some(Hand { origin: self.origin.unwrap_or_else(|| method.to_owned()), by: self.by })
    }

    pub(super) async fn artifact(&self, wasm: Vec<u8>) -> Result<Artifact> {
        let signature = self.signature.clone();
        blocking(|| Ok(Artifact::new(wasm, signature))).await
    }
}

impl Host {
    /// Puts a component in service on the endpoints that name none of their own.
    ///
    /// It is verified, compiled and tried on the live catalogs first. If any of that fails, the
    /// old one stays and the error says why. Requests in flight end on the old one. The choice
    /// lasts until the component that the config names changes.
    pub async fn swap(&self, wasm: impl Into<Vec<u8>>) -> Result<SwapReport> {
        self.swap_with(wasm, SwapOptions::default()).await
    }

    /// As [`Self::swap`], with a signature or for one endpoint.
    pub async fn swap_with(
        &self,
        wasm: impl Into<Vec<u8>>,
        options: SwapOptions,
    ) -> Result<SwapReport> {
        let artifact = options.artifact(wasm.into()).await?;
        self.0.journal.folder.begin_saving();
        self.exclusively(|_, state| async move {
            let slot = state.chosen_slot(options.endpoint.as_deref())?;
            slot.swap(artifact, options.hand("Host::swap")).await
        })
        .await
    }

    /// All of [`Self::swap_with`] but the swap.
    pub(crate) async fn check(&self, wasm: Vec<u8>, options: SwapOptions) -> Result<SwapReport> {
        let artifact = options.artifact(wasm).await?;
        self.exclusively(|_, state| async move {
            let slot = state.chosen_slot(options.endpoint.as_deref())?;
            Ok(slot.examine(&artifact).await.context("the component would be refused")?.1)
        })
        .await
    }

    /// Brings back the previous component of the endpoints that name none of their own.
    pub async fn rollback(&self) -> Result<SwapReport> {
        self.roll_back(SwapOptions::default()).await
    }

    /// As [`Self::rollback`], for an endpoint with a component of its own.
    pub async fn rollback_endpoint(&self, path: &str) -> Result<SwapReport> {
        self.roll_back(SwapOptions::default().endpoint(path)).await
    }

    pub(crate) async fn roll_back(&self, options: SwapOptions) -> Result<SwapReport> {
        self.0.journal.folder.begin_saving();
        self.exclusively(|_, state| async move {
            state.chosen_slot(options.endpoint.as_deref())?.roll_back(options.by).await
        })
        .await
    }

    /// The components in service, each with its history.
    pub fn status(&self) -> Status {
        Status { components: self.state().slots.iter().map(|slot| slot.status()).collect() }
    }

    pub(super) async fn follow_history(&self) {
        let follow = self.exclusively(|_, state| async move {
            state.follow_history().await;
            Ok(())
        });
        let _ = follow.await;
    }

    /// Swaps in what a slot's source holds, if that is new. The error is that it could not be read.
    pub(crate) async fn refresh(&self, slot: String) -> Result<()> {
        self.exclusively(|_, state| async move {
            match (state.slot_named(&slot), state.plugins.slot_named(&slot)) {
                (Some(component), _) => component.refresh().await,
                (_, Some(plugin)) => plugin.refresh().await,
                (None, None) => Ok(()),
            }
        })
        .await
    }
}
