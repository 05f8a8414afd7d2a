//! A file's schema may hold any text, as after `PRAGMA writable_schema`.
#![no_main]

#[path = "../../../host/databases/src/engines/sqlite/ddl.rs"]
mod ddl;

libfuzzer_sys::fuzz_target!(|sql: &str| {
    ddl::table(sql);
    ddl::index(sql);
    ddl::view_query(sql);
    ddl::trigger_timing(sql);
});
