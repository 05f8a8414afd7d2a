//! Stands in for the host inside a packed component: it answers `catalog-query` and `endpoint`
//! from the contents that `ivd-mcp pack` added to its memory.
#![cfg(target_arch = "wasm32")]

mod catalogs;
mod plugins;
mod settings;

use ivd_catalog::Frozen;
use ivd_catalog::packed::{ArchivedContents, Contents, FORMAT, Header};
use ivd_wit::provider as bindings;

struct Provider;

#[allow(unsafe_code, reason = "generated bindings")]
const _: () = {
    bindings::export_provider!(Provider with_types_in bindings);
};

/// Reads nothing but the header, so that a request touches only the pages that it needs.
#[allow(unsafe_code, reason = "the contents lie outside every Rust allocation")]
fn contents() -> &'static ArchivedContents {
    unsafe extern "C" {
        /// Where the linker ended the memory. The allocator takes only what is before this, and
        /// what `memory.grow` adds after the contents.
        static __heap_end: u8;
    }
    let header = std::ptr::with_exposed_provenance::<Header>((&raw const __heap_end).addr());
    // SAFETY: `pack` put a header and the contents that it describes here, and nothing writes to
    // them. In a provider that was never packed the address is out of bounds, which traps.
    unsafe {
        let [format, length] = header.read().map(u32::from_le_bytes);
        assert_eq!(format, FORMAT);
        Frozen::<Contents>::read(std::slice::from_raw_parts(header.add(1).cast(), length as usize))
    }
}
