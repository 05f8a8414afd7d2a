//! `ivd-mcp pack`

use super::sources::Sources;
use crate::config::endpoint::Endpoint;
use crate::sandbox::Digest;
use crate::swap::write_atomically;
use crate::{Config, pack};
use anyhow::{Context, Result};
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "\
Whoever has the output has the schema. A component checks no credentials itself, and a worker
asks for the token in its secret IVD_MCP_TOKEN.

Examples:
  ivd-mcp pack shop.db --output shop.wasm
  ivd-mcp pack --config ivd.toml --endpoint /partners --output erp.wasm
  ivd-mcp pack shop.db --target workers --output worker")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Where to write the component, or the worker's folder
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// What is to run it
    #[arg(long, value_enum, default_value_t = Target::Wasi)]
    target: Target,
    /// Which endpoint of the config to pack [default: the first]
    #[arg(long, value_name = "PATH")]
    endpoint: Option<String>,
    /// Whose view of it to pack, where it has roles
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// One component, for a WASI-HTTP runtime
    Wasi,
    /// A folder, for workerd or Deno; it needs jco
    Workers,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.sources.load(None)?;
    let (endpoint, name) = (chosen(&config, args.endpoint.as_deref())?, args.output.display());
    let role = endpoint.chosen_role(args.role.as_deref())?;
    let view = role.map(|at| endpoint.view_of(&endpoint.roles()[at]));
    let endpoint = view.as_ref().unwrap_or(endpoint);
    let output = match args.target {
        Target::Wasi => pack::destination(&args.output, inputs(&config)),
        Target::Workers => pack::workers::destination(&args.output),
    };
    let output = output.with_context(|| format!("cannot write {name}"))?;

    let spinner = spinner()?;
    let packed = pack::pack(&config, endpoint, |step| spinner.set_message(step)).await?;
    match args.target {
        Target::Wasi => write_atomically(&output, &packed.wasm)?,
        Target::Workers => {
            spinner.set_message("Transpiling");
            pack::workers::write(&output, &packed.wasm, &config, endpoint)
                .with_context(|| format!("cannot write {name}"))?;
        }
    }
    drop(spinner);

    if endpoint.access != Default::default() {
        let endpoint = &endpoint.path;
        tracing::warn!(endpoint, "access rules are not packed; have the runtime enforce them");
    }
    let tables: Vec<_> =
        packed.tables.iter().map(|(name, tables)| format!("{name} (tables: {tables})")).collect();
    let (size, digest) = (ByteSize(packed.wasm.len() as u64), Digest::of(&packed.wasm));
    super::print(format_args!("Packed {} into {name}: {size}, {digest}", tables.join(", ")))?;
    if !packed.plugins.is_empty() {
        super::print(format_args!("Plugins: {}", packed.plugins.join(", ")))?;
    }
    match args.target {
        Target::Wasi if packed.needs_wasi_cli => super::print(
            "It imports WASI's files, sockets or environment, and needs none of them granted. \
             Give each request a fresh instance, with `wasmtime serve -S cli` or \
             `jco serve --isolate-requests=instance`.",
        ),
        Target::Wasi => Ok(()),
        Target::Workers => super::print(format_args!(
            "Set IVD_MCP_TOKEN to the callers' bearer token, and run: workerd serve {}",
            args.output.join("config.capnp").display()
        )),
    }
}

fn chosen<'a>(config: &'a Config, path: Option<&str>) -> Result<&'a Endpoint> {
    let found = config.endpoints.iter().find(|it| path.is_none_or(|path| it.path == path));
    found.with_context(|| {
        let paths: Vec<_> = config.endpoints.iter().map(|it| it.path.as_str()).collect();
        format!("no endpoint has that path; use one of {}", paths.join(", "))
    })
}

/// The config's file, its components' and its plugins'.
fn inputs(config: &Config) -> impl Iterator<Item = PathBuf> {
    let own = config.endpoints.iter().filter_map(|endpoint| endpoint.component.clone());
    let plugins = config.plugins.declared_names();
    let plugins = plugins.map(|name| config.plugins.named(name, &config.limits).source);
    let sources = own.chain([config.component.source.clone()]).chain(plugins);
    let files = sources.filter_map(|source| source.file().map(Path::to_owned));
    files.chain(config.file.clone()).chain(config.plugins.folder.clone())
}

/// It draws on standard error, and only where that is a terminal.
fn spinner() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(100));
    Ok(spinner.with_finish(ProgressFinish::AndClear))
}
