//! What is Firebird's own. `engines` has what holds for every engine.

mod catalog;
mod changes;
mod failures;
mod logins;
mod objects;
mod text;

use crate::support::*;
use ivd_testbed::databases::Database;
use ivd_testbed::databases::firebird::{Firebird, Server, Version};

const VERSIONS: [Version; 3] = [Version::V3, Version::V4, Version::V5];

/// Keys for a record whose every call sees the database as it is.
const FRESH: &str = "max_age = 0\nmax_wait = '60s'\nconnect_timeout = '60s'";

fn create(version: Version, charset: &str, script: &str) -> Firebird {
    let database = Server::shared(version).unwrap().create(charset, 3).unwrap();
    database.execute(script).unwrap();
    database
}

fn serve_url(url: &str) -> Served {
    Site::new().record("DB", url).with(FRESH).serve()
}

/// As a user with no grants.
fn serve_database(database: &Firebird) -> Served {
    serve_url(&database.url_for("READER"))
}

/// A line for each column of a table, with these of its keys after its name.
fn columns(server: &Served, table: &str, keys: &[&str]) -> Vec<String> {
    pick(&server.describe(table)["columns"], &[&["COLUMN_NAME"], keys].concat())
}
