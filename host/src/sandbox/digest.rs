//! The name that a component goes by.

use sha2::{Digest as _, Sha256};
use std::fmt;
use std::sync::LazyLock;

/// The component that serves where the config names none.
pub static BUILT_IN: &[u8] = include_bytes!("../../assets/builtin.wasm");

/// The SHA-256 of a component's file. It shows as its first 12 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(wasm: &[u8]) -> Self {
        // A start asks for this one several times, and each would take milliseconds.
        if std::ptr::eq(wasm, BUILT_IN) {
            return Self::of_built_in();
        }
        Self(Sha256::digest(wasm).into())
    }

    pub fn of_built_in() -> Self {
        static DIGEST: LazyLock<Digest> = LazyLock::new(|| Digest(Sha256::digest(BUILT_IN).into()));
        *DIGEST
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0[..6].iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}
