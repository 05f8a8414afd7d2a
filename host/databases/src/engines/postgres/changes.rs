//! Which tables have changed since the last load.

use super::session::{Session, sql};
use crate::engines::{Result, Version};
use std::collections::{BTreeSet, HashMap};

/// What the catalog's rows say, before any of them is printed. Printing sees later commits too, so a
/// table that changes during a load has another stamp at the next.
pub struct RowVersions {
    pub surroundings: BTreeSet<Version>,
    /// By oid.
    pub stamps: HashMap<u32, Version>,
}

impl RowVersions {
    pub fn read(session: &Session<'_>) -> Result<Self> {
        // Behind a pooler, each transaction may go to another server.
        let mut surroundings = BTreeSet::from([session.link.identify()?]);
        surroundings.extend(session.list::<String>(sql!("surroundings"))?.iter().map(Version::of));
        let stamps = session.map(sql!("stamps"), |row| {
            Ok((row.try_get("owner")?, Version::of(&row.try_get::<_, i64>("stamp")?)))
        })?;
        Ok(Self { surroundings, stamps: stamps.into_iter().collect() })
    }
}
