//! The passes that find what runs, and is likely not what was meant.

mod joins;

pub use joins::check;
