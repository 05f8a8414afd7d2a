//! Makes one record's snapshot: the engine's own catalog, the `IVD$` views over it, and the
//! operator's annotations over both. All of it blocks.

pub mod annotations;
mod link;
mod overlay;
mod view_row;
pub mod views;

use crate::LOG;
use crate::engines::{Connection, Result, Version};
use crate::options::Database;
use annotations::Annotations;
use ivd_catalog::{Catalog, Snapshot, Supplement};
pub use link::Link;
use std::sync::Arc;
use views::{Plan, ViewRows};

pub struct Loader {
    config: Arc<Database>,
    link: Link,
    annotations: Annotations,
    seen: Option<Seen>,
    /// The digest of the last [`Loaded`].
    published: Option<Version>,
}

/// What the last snapshot was made from.
struct Seen {
    schema: Version,
    /// Which connection `data` came from, and what it said.
    data: Option<(u64, Version)>,
    /// How the `IVD$` views are read, and the digest of their rows.
    views: Option<(Plan, Version)>,
}

/// What the database gave, once a probe had told of a change.
struct Reading {
    catalog: Catalog,
    supplement: Supplement,
    warnings: Vec<String>,
    views: Option<ViewRows>,
    seen: Seen,
}

/// A new snapshot.
pub struct Loaded {
    pub snapshot: Snapshot,
    /// Broken annotation files, and annotations that match nothing.
    pub annotation_problems: Vec<String>,
    /// What else was skipped, such as a statement of a schema file.
    pub warnings: Vec<String>,
}

impl Loader {
    pub fn new(config: Arc<Database>) -> Self {
        let annotations = Annotations::new(&config.options);
        Self { link: Link::new(config.target()), annotations, seen: None, published: None, config }
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    /// Probes the database, and loads it if it has changed or was never loaded.
    pub fn revalidate(&mut self) -> Result<Option<Loaded>> {
        if self.annotations.refresh() {
            self.seen = None;
        }
        let (config, seen) = (&self.config, &mut self.seen);
        let read = self.link.run(|link, number| read_if_changed(config, seen, link, number))?;
        let Some(Reading { mut catalog, mut supplement, warnings, views, seen }) = read else {
            return Ok(None);
        };

        catalog.resolve_keys()?;
        catalog.declare_foreign_keys();
        if let Some(views) = views {
            overlay::apply(&mut catalog, views, self.config.options.catalog)?;
        }
        let annotation_problems = self.annotations.apply(&mut catalog, &mut supplement, None)?;
        let snapshot = Snapshot::build_with(catalog, supplement)?;
        self.seen = Some(seen);
        // A probe may give a false alarm. What is built on the last snapshot then stays good.
        let digest = Version::of(&(snapshot.bytes(), &annotation_problems, &warnings));
        let is_new = self.published.replace(digest) != Some(digest);
        Ok(is_new.then_some(Loaded { snapshot, annotation_problems, warnings }))
    }
}

/// The probes come before what they vouch for, so that a change in between shows next time.
fn read_if_changed(
    config: &Database,
    seen: &mut Option<Seen>,
    link: &mut dyn Connection,
    link_number: u64,
) -> Result<Option<Reading>> {
    let schema = link.schema_version()?;
    let data_version = |link: &mut dyn Connection| -> Result<_> {
        Ok(link.data_version()?.map(|version| (link_number, version)))
    };
    let mut fetched = None;
    if let Some(seen) = seen.as_mut().filter(|seen| seen.schema == schema) {
        let Some((plan, digest)) = &seen.views else { return Ok(None) };
        let data = data_version(link)?;
        if data.is_some() && data == seen.data {
            return Ok(None);
        }
        let rows = plan.read(link)?;
        if rows.digest() == *digest {
            seen.data = data;
            return Ok(None);
        }
        fetched = Some((data, rows));
    }
    tracing::debug!(target: LOG, database = config.name, "reading the catalog");
    let catalog = link.native_catalog()?;
    let supplement = link.supplement(&catalog)?;
    let warnings = link.problems();
    let Some(plan) = Plan::new(&config.options, &catalog, link)? else {
        let seen = Seen { schema, data: None, views: None };
        return Ok(Some(Reading { catalog, supplement, warnings, views: None, seen }));
    };
    let (data, rows) = match fetched {
        Some(fetched) => fetched,
        None => (data_version(link)?, plan.read(link)?),
    };
    let seen = Seen { schema, data, views: Some((plan, rows.digest())) };
    Ok(Some(Reading { catalog, supplement, warnings, views: Some(rows), seen }))
}
