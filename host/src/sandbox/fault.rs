//! The ways in which a component fails a request.

use std::fmt;
use wasmtime::Trap;
use wasmtime::component::ResourceTableError;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// It went over the limit with this key in `[limits]`.
    Limit(&'static str),
    /// It trapped, or misused an import.
    Trap(String),
    /// It returned, but left no usable reply.
    BadReply(&'static str),
    /// The host could not give it an instance, for this reason. The component is not to blame.
    NoInstance(&'static str),
}

impl Fault {
    /// One of a fixed set of words, for logs and metrics.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Limit(key) => key,
            Self::Trap(_) => "trap",
            Self::BadReply(_) => "bad_reply",
            Self::NoInstance(_) => "no_instance",
        }
    }
}

impl From<wasmtime::Error> for Fault {
    fn from(error: wasmtime::Error) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        if error.is::<wasmtime::PoolConcurrencyLimitError>() {
            return Self::NoInstance("every instance is in use");
        }
        #[cfg(unix)]
        if error.downcast_ref() == Some(&rustix::io::Errno::NOMEM) {
            return Self::NoInstance("the server is out of address space (see `ulimit -v`)");
        }
        match (error.downcast_ref::<Trap>(), error.downcast_ref::<ResourceTableError>()) {
            (Some(Trap::StackOverflow), _) => Self::Limit("stack"),
            (_, Some(ResourceTableError::Full)) => Self::Limit("handles"),
            _ => Self::Trap(error.root_cause().to_string()),
        }
    }
}

/// It follows the words "the component".
impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit(key) => write!(out, "went over the limit `limits.{key}`"),
            Self::Trap(cause) => write!(out, "crashed ({cause})"),
            Self::BadReply(problem) => out.write_str(problem),
            Self::NoInstance(why) => write!(out, "could not be started, since {why}"),
        }
    }
}

impl std::error::Error for Fault {}
