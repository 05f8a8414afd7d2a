//! Tells whether the catalog has changed, by questions of which each is dearer than the last, and is
//! asked only where the last one's answer has changed.

use super::Postgres;
use super::session::sql;
use crate::engines::{Result, Version};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Digests {
    /// Of the server's commits.
    commits: Version,
    /// Of all writes to the system's catalogs.
    writes: Version,
    /// Of those that change what we read.
    pub catalog: Version,
}

impl Digests {
    pub fn read(link: &Postgres, last: Option<Self>) -> Result<Self> {
        let commits = link.commits()?;
        if let Some(last) = last.filter(|last| last.commits == commits) {
            return Ok(last);
        }
        link.on_catalog(&[], |session| {
            let digest =
                |sql| session.list::<String>(sql).map(|rows| Version::of(&(link.identity, rows)));
            let writes = digest(sql!("writes"))?;
            let catalog = match last.filter(|last| last.writes == writes) {
                Some(last) => last.catalog,
                None => digest(sql!("digest"))?,
            };
            Ok(Self { commits, writes, catalog })
        })
    }
}
