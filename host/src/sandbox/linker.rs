//! All that a guest can import.
//!
//! Language runtimes import much of WASI whether they use it or not, so it is there, and inert:
//! no folder is open, every socket and outgoing request is denied, the environment and standard
//! input are empty, and output goes to the log.

use super::store::{Guest, Role};
use anyhow::{Result, ensure};
use ivd_wit::host::relay::{plugins, toolkit};
use ivd_wit::host::{endpoint, query};
use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime_wasi::cli::WasiCli;
use wasmtime_wasi::clocks::WasiClocks;
use wasmtime_wasi::filesystem::WasiFilesystem;
use wasmtime_wasi::p2::bindings::{LinkOptions, cli, clocks, filesystem, random, sockets};
use wasmtime_wasi::random::WasiRandom;
use wasmtime_wasi::sockets::WasiSockets;

/// The linker decides. These are for an error that names every refused import at once.
const OFFERED_IMPORTS: [&str; 8] = [
    "ivd:mcp/",
    "wasi:cli/",
    "wasi:clocks/",
    "wasi:filesystem/",
    "wasi:http/",
    "wasi:io/",
    "wasi:random/",
    "wasi:sockets/",
];

pub fn check_imports(compiled: &Component) -> Result<()> {
    let component_type = compiled.component_type();
    let imports = component_type.imports(compiled.engine()).map(|(name, _)| name);
    // A name with no package is a type that the world uses, and reaches nothing.
    let is_offered =
        |name: &str| !name.contains(':') || OFFERED_IMPORTS.iter().any(|it| name.starts_with(it));
    let refused: Vec<_> = imports.filter(|name| !is_offered(name)).collect();
    ensure!(
        refused.is_empty(),
        "it imports {}, which the sandbox does not offer; build it against a world in wit/",
        refused.join(", ")
    );
    Ok(())
}

/// Each interface is named, so that a new one in wasmtime is not offered unread.
pub fn linker<R: Role>(engine: &Engine) -> wasmtime::Result<Linker<Guest<R>>>
where
    Guest<R>: query::Host + endpoint::Host + plugins::Host + toolkit::Host,
{
    let mut linker = Linker::new(engine);
    macro_rules! add {
        ($data:ty, $view:expr; $($package:ident::$interface:ident),*) => {
            $($package::$interface::add_to_linker::<Guest<R>, $data>(&mut linker, $view)?;)*
        };
    }
    add!(WasiClocks, Guest::clocks; clocks::wall_clock, clocks::monotonic_clock);
    add!(WasiRandom, Guest::random; random::random, random::insecure, random::insecure_seed);
    add!(HasSelf<Guest<R>>, |guest| guest; cli::stdout, cli::stderr);
    add!(WasiCli, Guest::cli; cli::environment, cli::exit, cli::stdin);
    add!(WasiCli, Guest::cli; cli::terminal_input, cli::terminal_output);
    add!(WasiCli, Guest::cli; cli::terminal_stdin, cli::terminal_stdout, cli::terminal_stderr);
    add!(WasiFilesystem, Guest::filesystem; filesystem::types, filesystem::preopens);
    add!(WasiSockets, Guest::sockets; sockets::instance_network, sockets::ip_name_lookup);
    add!(WasiSockets, Guest::sockets; sockets::tcp, sockets::tcp_create_socket);
    add!(WasiSockets, Guest::sockets; sockets::udp, sockets::udp_create_socket);
    let stable = (&LinkOptions::default()).into();
    sockets::network::add_to_linker::<_, WasiSockets>(&mut linker, &stable, Guest::sockets)?;
    wasmtime_wasi_io::add_to_linker_async(&mut linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
    ivd_wit::host::Preparing::add_to_linker::<_, HasSelf<Guest<R>>>(&mut linker, |guest| guest)?;
    plugins::add_to_linker::<_, HasSelf<Guest<R>>>(&mut linker, |guest| guest)?;
    toolkit::add_to_linker::<_, HasSelf<Guest<R>>>(&mut linker, |guest| guest)?;
    Ok(linker)
}
