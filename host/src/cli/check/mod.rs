//! `ivd-mcp check`

mod findings;
mod plugins;
mod report;
mod roles;

use super::sources::{NO_DATABASE, Sources};
use crate::Config;
use crate::config::database::Database;
use crate::registry::{Record, Registry};
use anyhow::{Result, bail, ensure};
use ivd_catalog::Visibility;
use ivd_catalog::names::same;
use ivd_databases::loader::Loader;
use parking_lot::Mutex;
use report::Report;
use std::collections::BTreeSet;
use std::sync::Arc;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

/// Each holds a connection and a whole catalog.
const MAX_AT_ONCE: usize = 64;

#[derive(clap::Args)]
#[command(after_help = "\
It exits with 1 if it prints a line that starts with `error`.

Examples:
  ivd-mcp check 'firebird://reader:secret@db.example.com/erp'
  ivd-mcp check --config ivd.toml")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.sources.load(None)?;
    ensure!(!config.databases.is_empty() || config.master.is_some(), NO_DATABASE);
    let spinner = super::progress::spinner("Reading the catalogs");
    let permits = Arc::new(Semaphore::new(MAX_AT_ONCE));
    let visibilities = config.endpoints.iter().flat_map(|endpoint| {
        let of_roles = endpoint.roles().iter().flat_map(|role| &role.visibilities);
        of_roles.chain([&endpoint.visibility])
    });
    let patterns = visibilities.flat_map(|it| it.include.iter().chain(&it.exclude));
    let idle_patterns = Arc::new(Mutex::new(patterns.cloned().collect()));
    let start = |database: &Database| {
        tokio::spawn(examine(database.clone(), Arc::clone(&permits), Arc::clone(&idle_patterns)))
    };
    let mut checks: Vec<JoinHandle<Result<Report>>> = config.databases.iter().map(start).collect();

    let registry = Registry::new(&config, None);
    let records = registry.records().await;
    checks.extend(records.iter().skip(checks.len()).map(|record| start(record.config())));

    let mut errors = 0;
    let mut print = |report: Report| {
        errors += report.errors();
        spinner.suspend(|| super::print(report))
    };
    examine_master(&config, &registry, &records).map_or(Ok(()), &mut print)?;
    for check in checks {
        print(check.await??)?;
    }
    drop(spinner);
    for pattern in idle_patterns.lock().iter().filter(|_| errors == 0) {
        super::print(format_args!(
            "warning  the pattern {pattern:?} matches nothing; check its spelling\n"
        ))?;
    }
    for warning in
        config.endpoints.iter().flat_map(roles::warnings).chain(plugins::warnings(&config))
    {
        super::print(format_args!("warning  {warning}\n"))?;
    }
    match errors {
        0 => super::print("No errors."),
        1 => bail!("the check found 1 error"),
        count => bail!("the check found {count} errors"),
    }
}

/// It takes the endpoints' patterns that fit this database out of `idle_patterns`.
async fn examine(
    database: Database,
    permits: Arc<Semaphore>,
    idle_patterns: Arc<Mutex<BTreeSet<String>>>,
) -> Result<Report> {
    let _permit = permits.acquire().await?;
    let examine = move || {
        let mut report = Report::new(&database.name, &database.url);
        let database = Arc::new(database);
        match Loader::new(Arc::clone(&database)).revalidate() {
            Ok(loaded) => loaded.iter().for_each(|loaded| {
                let catalog = loaded.snapshot.thaw();
                idle_patterns.lock().retain(|pattern| !Visibility::fits_any(pattern, &catalog));
                findings::add(&mut report, &database, &catalog);
                findings::add_learned(&mut report, &loaded.snapshot.thaw_supplement());
                loaded.warnings.iter().for_each(|warning| report.warning(warning));
                loaded.annotation_problems.iter().for_each(|problem| report.error(problem));
            }),
            Err(error) => report.error(error.text()),
        }
        report
    };
    Ok(tokio::task::spawn_blocking(examine).await?)
}

fn examine_master(config: &Config, registry: &Registry, records: &[Arc<Record>]) -> Option<Report> {
    let mut report = Report::new("[master]", &config.master.as_ref()?.url);
    if let Some(why) = registry.master_failure() {
        report.error(why);
        return Some(report);
    }
    let listing = registry.last_listing();
    report.line("found", report::count(listing.records.len(), "record", "records"));
    listing.rejected.iter().for_each(|row| report.error(&row.why));
    for name in listing.records.iter().map(|record| &record.config().name) {
        if config.databases.iter().any(|database| same(&database.name, name)) {
            report.warning(format!("its {name} is not used, since the config has one too"));
        }
    }
    if records.is_empty() && listing.rejected.is_empty() {
        report.error("`query` gives no rows, so no database is registered");
    }
    // Without a MASTER, reading the config has checked these.
    for endpoint in &config.endpoints {
        for name in endpoint.pin.iter().chain(&endpoint.default_database) {
            if !records.iter().any(|record| same(&record.config().name, name)) {
                let path = &endpoint.path;
                report.error(format!("the endpoint {path} names {name}, which is not registered"));
            }
        }
    }
    Some(report)
}
