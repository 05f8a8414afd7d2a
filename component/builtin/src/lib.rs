//! The built-in component: the standard tools, and no others.
#![cfg(target_arch = "wasm32")]

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

ivd_tools::export_component!();
