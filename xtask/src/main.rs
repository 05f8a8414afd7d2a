//! The project's automation: `cargo xtask --help`.

mod bench;
mod check_sql;
mod component;
mod dist;
mod docs;
mod lint;
mod notices;
mod recall;
mod soak;
mod test;
mod wasmtime_serve;

use clap::Parser;
use recall::{beaver, spider};

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run every linter and test, and install what they need.
    Test(test::Options),
    /// Rebuild the checked-in components from their source.
    Component(component::Options),
    /// Rewrite the parts of the manual that are made from the program.
    Docs(docs::Options),
    /// Build the release archive, in target/dist.
    Dist(dist::Options),
    /// Measure speed and memory, and write the figures to docs/performance.md.
    Bench(bench::Options),
    /// Call two servers and their plugins for 20 minutes, through swaps, schema changes and restarts.
    Soak(soak::Options),
    /// Measure how often ivd__find_tables finds the tables of Spider's questions.
    Spider(spider::Options),
    /// Measure the same on BEAVER's real databases.
    Beaver(beaver::Options),
    /// Measure ivd__check_sql on public queries, with real engines as the judges.
    CheckSql(check_sql::Options),
    /// Compare a packed component on `wasmtime serve` with the live host.
    WasmtimeServe(wasmtime_serve::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(options) => test::run(&options),
        Task::Component(options) => component::run(&options),
        Task::Dist(options) => dist::run(&options),
        Task::Docs(options) => docs::run(&options),
        Task::Soak(options) => soak::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Spider(options) => spider::run(&options),
        Task::Beaver(options) => beaver::run(&options),
        Task::CheckSql(options) => check_sql::run(&options),
        Task::WasmtimeServe(options) => wasmtime_serve::run(&options),
    }
}
