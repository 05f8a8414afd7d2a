//! A schema file may hold anything. `tests/fixtures/schemas` has its seeds.
#![no_main]

use ivd_ddl::{DIALECTS, Options};

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    for dialect in &DIALECTS {
        let options = Options { dialect, encoding: None, default_schema: None };
        let _ = ivd_ddl::read("a.sql", [Ok(("a.sql".to_owned(), script))], &options);
    }
});
