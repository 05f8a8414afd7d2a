//! How often every table that a question needs is in the top 10, on public data sets.

mod baselines;
pub mod beaver;
mod download;
mod measure;
mod merged;
pub mod schema;
pub mod spider;
pub mod spider_data;

const TOP: usize = 10;

/// For each question, the places of the best tables.
type Answers = Vec<Vec<usize>>;
