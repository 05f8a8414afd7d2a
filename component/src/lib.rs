//! The MCP protocol and the catalog tools of ivd-mcp, as a library for a WASI-HTTP component.
//!
//! A request goes one way: `http` reads it, `mcp` finds its method, and a tool from [`tools`]
//! answers it from a [`Database`]. [`export_component!`] makes a component of that, with any
//! [`Tool`]s of your own after the built-in ones. It also serves the host's plugins: `plugin` calls
//! them, and `toolkit` is what they can ask in return.

mod arguments;
mod database;
mod dialect;
mod error;
mod guides;
mod http;
mod index;
mod json;
mod json_buffer;
mod mcp;
mod meaning;
mod oversize;
mod plugin;
mod relationships;
mod rows;
mod tool;
mod toolbox;
mod toolkit;
pub mod tools;
mod typed_name;

pub use arguments::{Arguments, Parameter};
pub use database::{DATABASE, Database, STORAGE_PREFIX, Subject};
pub use error::ToolError;
pub use ivd_wit::guest::{endpoint, model, query};
pub use json::to_json;
pub use tool::Tool;

/// Exports the built-in tools, and then the [`Tool`]s given, as this crate's component.
#[macro_export]
macro_rules! export_component {
    ($($tool:expr),* $(,)?) => {
        const OWN_TOOLS: &[$crate::Tool] = &[$($tool),*];

        #[allow(unsafe_code, reason = "generated bindings")]
        const _: () = {
            use $crate::glue::{bindings, extensible, wasip2};
            use wasip2::http::types::{IncomingRequest, ResponseOutparam};

            struct Component;

            impl wasip2::exports::http::incoming_handler::Guest for Component {
                fn handle(request: IncomingRequest, response: ResponseOutparam) {
                    $crate::glue::handle(request, response, OWN_TOOLS);
                }
            }

            impl bindings::prepare::Guest for Component {
                fn prepare(catalog: &$crate::query::Catalog) -> Vec<$crate::query::Blob> {
                    $crate::glue::prepare(catalog)
                }
            }

            impl $crate::glue::OwnTools for Component {
                const TOOLS: &'static [$crate::Tool] = OWN_TOOLS;
            }

            type Toolkit = $crate::glue::Toolkit<Component>;

            wasip2::http::proxy::export!(Component with_types_in wasip2);
            extensible::export_toolkit!(Toolkit with_types_in extensible);
            bindings::export_prepare!(Component with_types_in bindings);
        };
    };
}

/// What [`export_component!`] expands to.
#[doc(hidden)]
pub mod glue {
    pub use crate::http::handle;
    pub use crate::index::prepare;
    pub use crate::toolkit::{OwnTools, Toolkit};
    pub use ivd_wit::guest as bindings;
    pub use ivd_wit::guest::extensible;
    pub use wasip2;
}

/// The guest has no standard error, so a panic would otherwise be a trap without a cause.
fn log_panics() {
    std::panic::set_hook(Box::new(|panic| {
        endpoint::log(endpoint::Level::Error, &panic.to_string());
    }));
}
