//! End-to-end tests: the real binary, the real component and real databases, over real sockets.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here is a failed test")]

mod support;

mod access;
mod annotate;
mod annotations;
mod authoring;
mod cache;
mod check;
mod check_sql;
mod clients;
mod command_line;
mod compatibility;
mod config;
mod console;
mod containment;
mod describe;
mod describe_choice;
mod describe_options;
mod dictionaries;
mod discovery;
mod embedding;
mod engines;
mod errors;
mod firebird;
mod freshness;
mod hiding;
mod http;
mod ivd_views;
mod learning;
mod loading;
mod manual;
mod master;
mod meaning;
mod pack;
mod protocol;
mod proxies;
mod result_size;
mod sandbox;
mod schema_file;
mod search;
mod sqlite;
mod stdio;
mod swap;
mod system_limits;
mod traces;
