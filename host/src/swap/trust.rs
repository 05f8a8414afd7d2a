//! Minisign signatures, which need no network to check.

use super::artifact::Artifact;
use anyhow::{Context, Result};
use minisign::{PublicKey, SignatureBox};
use std::fmt;
use std::io::Cursor;

/// Why a component does not pass the keys.
#[derive(Debug)]
pub struct Untrusted(anyhow::Error);

impl fmt::Display for Untrusted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Untrusted {}

/// With no list, anything passes. So does the built-in component, as a part of this program.
pub fn verify(artifact: &Artifact, trusted: Option<&[PublicKey]>) -> Result<(), Untrusted> {
    let trusted = trusted.filter(|_| artifact.id.is_content());
    trusted.map_or(Ok(()), |keys| check_signature(artifact, keys).map_err(Untrusted))
}

fn check_signature(artifact: &Artifact, trusted: &[PublicKey]) -> Result<()> {
    let signature = artifact.signature.as_deref().context(
        "it has no signature, and `component.trusted_keys` is set; sign it with \
         `ivd-mcp component sign`",
    )?;
    let signature = SignatureBox::from_string(signature).ok().context(
        "its signature is not in minisign's format; sign it again with `ivd-mcp component sign`",
    )?;
    let key = trusted.iter().find(|key| key.keynum() == signature.keynum()).with_context(|| {
        let id: Vec<u8> = signature.keynum().iter().rev().copied().collect();
        let id = hex::encode_upper(id);
        format!("its signature is by the key {id}, which is not in `component.trusted_keys`")
    })?;
    let (quiet, output, allow_legacy) = (true, false, false);
    minisign::verify(key, &signature, Cursor::new(&artifact.wasm), quiet, output, allow_legacy)
        .ok()
        .context("its signature does not match it; if you changed it, sign it again")
}
