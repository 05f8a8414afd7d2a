//! `[admin]`: the listener for health, metrics and swaps.

use super::http::Address;
use ivd_settings::Secret;
use ivd_settings::reader::Section;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8788";

#[derive(Clone, Debug, PartialEq)]
pub struct Admin {
    pub listen: Address,
    pub token: Secret,
}

pub fn read(root: &mut Section<'_>) -> Option<Admin> {
    let about = "The listener for health, metrics and swaps. It is off without this table.";
    root.table("admin", about, |section| {
        let listen = section
            .optional("listen", "Its address: HOST:PORT or unix:PATH. Default: 127.0.0.1:8788.");
        let token = section.required("token", "The bearer token that its callers must send.")?;
        Some(Admin { listen: listen.unwrap_or_else(|| DEFAULT_ADDRESS.into()), token })
    })?
}
