//! Every engine, on a real server.

mod connecting;
pub mod kit;
mod mysql;
mod mysql_changes;
mod mysql_logins;
mod postgres;
mod postgres_deployments;
mod postgres_keys;
mod schemas;
mod sqlite_files;
pub mod suite;
mod tls;
