//! The askql command line and servers.

mod cli;
mod diagnostics;
mod http;
mod mcp;
mod page;
mod serve;

use std::process::ExitCode;

use clap::Parser;

/// A call makes hundreds of small allocations, which took an eighth of its time with glibc's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    diagnostics::install_subscriber();
    cli::main(cli::Arguments::parse()).into()
}
