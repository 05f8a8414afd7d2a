//! The `ivd-mcp` command.

/// Gives the memory of a catalog load or a compilation back to the system, as glibc does not.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ivd_mcp::cli::memory::return_when_free();
    ivd_mcp::cli::main()
}
