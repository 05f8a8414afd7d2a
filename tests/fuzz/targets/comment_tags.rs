//! A comment may hold any text.
#![no_main]

#[path = "../../../host/databases/src/loader/annotations/annotation.rs"]
mod annotation;
#[path = "../../../host/databases/src/loader/annotations/tags.rs"]
mod tags;

use ivd_catalog::Catalog;
use ivd_catalog::model::Table;

libfuzzer_sys::fuzz_target!(|comment: &str| {
    let table = Table { description: Some(comment.to_owned()), ..Table::default() };
    tags::read(&Catalog { tables: vec![table], ..Catalog::default() });
});
