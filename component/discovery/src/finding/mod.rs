//! Which tables a question is about.
//!
//! At indexing, [`texts`] and [`terms`] split what the catalog says into words, [`titles`] gathers
//! what each table is called, and [`postings`] and [`vocabulary`] write where each word is.
//! [`network`] folds the joins of each family into one table, and [`standing`] weighs the tables.
//!
//! In a request, [`matching`] looks the words up, [`fits`] and [`hints`] tell what they name, and
//! [`relevance`] spreads them along the joins. [`ranking`] turns all that into [`votes`], and
//! [`variants`] picks a member of each family.

mod fits;
pub mod hints;
mod matching;
pub mod network;
pub mod postings;
pub mod ranking;
mod relevance;
pub mod standing;
pub mod terms;
pub mod texts;
pub mod titles;
pub mod variants;
pub mod vocabulary;
mod votes;
