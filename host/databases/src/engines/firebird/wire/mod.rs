//! The part of the wire protocol that we speak ourselves: the login, and the encryption after it.
//!
//! The driver has no timeouts, and its login fails for one user name in 256 and on several of the
//! server's settings. So a [`Relay`] logs in, and the driver talks to the server through it.

mod channel;
mod login;
mod relay;
mod srp;

pub use login::{Credentials, Refusal};
pub use relay::{Hangup, Relay};
