//! Tells whether a database still holds what the last snapshot was made from.

use super::metadata::{MetadataRows, MetadataSource, MetadataTables};
use crate::engines::{Connection, Result, Version};
use serde::{Deserialize, Serialize};

/// What the last snapshot was made from.
#[derive(Serialize, Deserialize)]
pub struct Seen {
    /// The record's settings and files.
    pub inputs: Version,
    pub schema: Version,
    /// The one connection that can vouch for it, where locks had hidden a part.
    pub connection: Option<Version>,
    /// There is none where no row was read.
    pub metadata: Option<SeenMetadata>,
}

/// The rows of the `IVD$` views and the dictionary.
#[derive(Serialize, Deserialize)]
pub struct SeenMetadata {
    pub tables: MetadataTables,
    /// The probe from before they were last read.
    pub data: Option<Version>,
    pub digest: Version,
}

/// What a probe found, for the load that follows it.
pub struct Change {
    pub(super) connection: Version,
    pub(super) schema: Version,
    /// Rows that had to be read to tell, and the probe from before that.
    pub(super) rows: Option<(Option<Version>, MetadataRows)>,
}

impl Change {
    pub(super) fn read(connection: &mut dyn Connection, id: Version) -> Result<Self> {
        Ok(Self { connection: id, schema: connection.schema_version()?, rows: None })
    }
}

impl Seen {
    /// The probes come before what they vouch for, so that a change in between shows next time.
    pub fn holds(
        &mut self,
        change: &mut Change,
        source: MetadataSource<'_>,
        connection: &mut dyn Connection,
    ) -> Result<bool> {
        if self.schema != change.schema || self.connection.is_some_and(|id| id != change.connection)
        {
            return Ok(false);
        }
        let Some(metadata) = &mut self.metadata else { return Ok(true) };
        let data = connection.data_version()?;
        if data.is_some() && data == metadata.data {
            return Ok(true);
        }
        let Some(plan) = source.plan(&metadata.tables, connection)? else { return Ok(false) };
        let rows = plan.read(connection)?;
        if rows.digest() == metadata.digest {
            metadata.data = data;
            return Ok(true);
        }
        change.rows = Some((data, rows));
        Ok(false)
    }
}
