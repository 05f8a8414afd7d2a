//! The records that MASTER's rows stand for.
//!
//! Any cell may hold a password, also one that should not. No text here repeats a cell, but for a
//! name that has passed as one.

use super::budget::Budget;
use super::{Record, keep_or_create};
use crate::config::database::Database;
use crate::config::master::Master;
use ivd_catalog::names::{fold_case, same};
use ivd_databases::engines::{DatabaseError, DatabaseUrl, Result, Rows, may_hold_a_login};
use std::collections::HashSet;
use std::sync::Arc;

/// Listing the databases logs in to each.
const MAX_RECORDS: usize = 1000;
const MAX_NAME_CHARS: usize = 128;

#[derive(Default)]
pub struct Listing {
    /// In registry order.
    pub records: Vec<Arc<Record>>,
    pub rejected: Vec<Rejected>,
}

/// A row that makes no record.
#[derive(PartialEq)]
pub struct Rejected {
    pub name: Option<String>,
    /// A sentence without its capital and full stop.
    pub why: String,
}

impl Listing {
    /// Records that `known` has unchanged keep their connections and snapshots.
    pub fn new(
        master: &Master,
        rows: &Rows,
        known: &[Arc<Record>],
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        let (name_at, url_at) = rows.position("NAME").zip(rows.position("URL")).unwrap_or((0, 1));
        if !rows.rows.is_empty() && rows.columns.len() < 2 {
            let why = "`query` gives one column; it must give a name and a URL";
            return Err(DatabaseError::Query(why.to_owned()));
        }
        let (mut listing, mut taken) = (Self::default(), HashSet::new());
        for (number, row) in (1..).zip(rows.rows.iter().take(MAX_RECORDS)) {
            let cell = |at: usize| {
                let text = row.get(at)?.as_ref()?.to_string();
                Some(text.trim().to_owned()).filter(|text| !text.is_empty())
            };
            let name = match read_name(cell(name_at)) {
                Ok(name) => name,
                Err(why) => {
                    listing.reject(None, format!("row {number} {why}"));
                    continue;
                }
            };
            if !taken.insert(fold_case(&name)) {
                listing.reject(None, format!("row {number} is a second {name}; rename it"));
                continue;
            }
            match read_url(cell(url_at), master) {
                Ok(url) => {
                    let database = Database { name, url, options: master.options.clone() };
                    listing.records.push(keep_or_create(&database, known, budget));
                }
                Err(why) => listing.reject(Some(name.clone()), format!("the URL of {name} {why}")),
            }
        }
        if rows.rows.len() > MAX_RECORDS {
            let why = format!("rows after the first {MAX_RECORDS} are left out; narrow `query`");
            listing.reject(None, why);
        }
        Ok(listing)
    }

    fn reject(&mut self, name: Option<String>, why: String) {
        self.rejected.push(Rejected { name, why });
    }

    /// Why there is no record for a name that MASTER has.
    pub fn rejection(&self, name: &str) -> Option<&str> {
        let is_it = |row: &&Rejected| row.name.as_ref().is_some_and(|own| same(own, name));
        self.rejected.iter().find(is_it).map(|row| row.why.as_str())
    }
}

fn read_name(cell: Option<String>) -> Result<String, String> {
    let name = cell.ok_or("has no name; give it one")?;
    if name.contains("://") || may_hold_a_login(&name) {
        return Err("has a URL for a name; `query` must give the name first, then the URL".into());
    }
    if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(format!("needs a name of one line and at most {MAX_NAME_CHARS} characters"));
    }
    Ok(name)
}

fn read_url(cell: Option<String>, master: &Master) -> Result<DatabaseUrl, String> {
    let text = cell.ok_or("is empty; fill it in")?;
    DatabaseUrl::parse(&text, &master.url.folder)
}

/// A server's complaint about a query may quote a row, such as a URL that is no number.
pub fn without_urls(complaint: &str) -> String {
    let Some(sign) = [complaint.find("://"), complaint.find('@')].into_iter().flatten().min()
    else {
        return complaint.to_owned();
    };
    let before = &complaint[..sign];
    let start = before.find(['"', '\'']).or_else(|| before.rfind(' ')).unwrap_or(0);
    format!("{} …", before[..start].trim_end())
}
