//! `schema:PATH?dialect=…`: a script of the schema stands in for the database.

use super::parameters::Parameters;
use super::{Connection, DatabaseError, DatabaseUrl, Engine, Result, Rows, Target, Version};
use ivd_catalog::{Catalog, Supplement};
use ivd_ddl::{DIALECTS, Dialect, Options};
use std::fs::Metadata;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

pub const ENGINE: Engine = Engine {
    name: "schema",
    schemes: &["schema"],
    check_url: |url| Ok(options(url)?.1),
    connect: |target| Ok(Box::new(SchemaFile::open(target)?)),
};

/// A file system's clock ticks. Until a file is this old, it may change again and keep its time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

struct SchemaFile {
    path: PathBuf,
    options: Options,
    /// With none, all.
    schemas: Vec<String>,
    /// From the last reading.
    supplement: Supplement,
    problems: Vec<String>,
}

/// What the URL's parameters say, and the warnings of those that are not used.
fn options(url: &DatabaseUrl) -> Result<(Options, Vec<String>), String> {
    let mut given = Parameters::new(url);
    let name = given.text(&["dialect"]);
    let dialect = name.and_then(Dialect::named).ok_or_else(|| {
        let fault = if name.is_some() { "has an unknown dialect" } else { "names no dialect" };
        let known: Vec<_> = DIALECTS.iter().map(|it| it.name).collect();
        format!("{fault}; end it with ?dialect= and one of {}", known.join(", "))
    })?;
    let encoding = given.text(&["encoding", "charset"]).map(|label| {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or("has an unknown encoding; Turkish Windows uses windows-1254")
    });
    let default_schema = given.text(&["schema"]).map(str::to_owned);
    Ok((Options { dialect, encoding: encoding.transpose()?, default_schema }, given.finish(&[])?))
}

impl SchemaFile {
    fn open(target: &Target) -> Result<Self> {
        let bad_url = |why| DatabaseError::Unreachable(format!("the URL {why}"));
        Ok(Self {
            path: target.url.database.clone().into(),
            options: options(&target.url).map_err(bad_url)?.0,
            schemas: target.schemas.clone(),
            supplement: Supplement::default(),
            problems: Vec::new(),
        })
    }
}

impl Connection for SchemaFile {
    fn native_catalog(&mut self) -> Result<Catalog> {
        let mut schema =
            ivd_ddl::read_path(&self.path, &self.options).map_err(DatabaseError::Query)?;
        if !self.schemas.is_empty() {
            schema.keep(&self.schemas).map_err(DatabaseError::Query)?;
        }
        (self.supplement, self.problems) = (schema.supplement, schema.problems);
        Ok(schema.catalog)
    }

    fn supplement(&mut self, _: &Catalog) -> Result<Supplement> {
        Ok(std::mem::take(&mut self.supplement))
    }

    fn problems(&mut self) -> Vec<String> {
        std::mem::take(&mut self.problems)
    }

    /// A dump may have gigabytes, so this goes by what the file system says of each file.
    fn schema_version(&mut self) -> Result<Version> {
        let files = ivd_ddl::list(&self.path).map_err(DatabaseError::Unreachable)?;
        let state = |file: &PathBuf| file.metadata().ok().map(|it| (it.len(), changed_at(&it)));
        let states: Vec<_> = files.iter().map(state).collect();
        let is_recent = |time: SystemTime| time.elapsed().is_ok_and(|age| age < CLOCK_TICK);
        let is_unsure = states.iter().flatten().any(|(_, time)| time.is_none_or(is_recent));
        Ok(Version::of(&(files, states, is_unsure.then(Version::unique))))
    }

    fn data_version(&mut self) -> Result<Option<Version>> {
        self.schema_version().map(Some)
    }

    fn check(&mut self) -> Result<()> {
        self.schema_version().map(drop)
    }

    fn rows(&mut self, _: &str) -> Result<Rows> {
        Err(DatabaseError::Query("a schema file has no rows to query".to_owned()))
    }
}

/// A copy can keep the time of the content, but not that of the inode.
#[cfg(unix)]
fn changed_at(file: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) =
        (file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds))
}

#[cfg(not(unix))]
fn changed_at(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}
