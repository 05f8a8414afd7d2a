//! Which tables a question is about.

mod flow;
pub mod ranking;
pub mod terms;
pub mod texts;
mod vocabulary;
