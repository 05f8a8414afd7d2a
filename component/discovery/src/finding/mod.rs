//! Which tables a question is about.

mod flow;
pub mod ranking;
pub mod terms;
mod vocabulary;
