//! MCP over HTTP: the listener, the routes, and the checks before a message reaches its endpoint.
//!
//! `listener` hands a request to `service`, which asks in turn: `origin` (may this web page
//! call?), `route` (what is at this path?), the endpoint's gate (who is it?) and `body`.

mod body;
mod console;
mod listener;
mod origin;
mod route;
mod service;

pub use listener::Listener;
#[cfg(feature = "cli")]
pub use listener::descriptors;
pub use service::Service;
