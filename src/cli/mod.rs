//! The command line. Public only so that the program can start it: this is not part of the API.

mod bake;
mod common;
mod console;
mod inspect;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use common::Common;
use console::Console;

/// Fits bounding spheres around OBJ, glTF, DirectX .x and raw meshes, and writes collider metadata.
#[derive(Parser)]
#[command(name = "bsphere", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Inspect),
    Bake(bake::Bake),
}

/// How a command ended. Of two, the later one wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    Failed = 2,
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let status = match Cli::parse().command {
        Command::Inspect(command) => run(&command.common, |console| command.run(console)),
        Command::Bake(command) => run(&command.common, |console| command.run(console)),
    };
    ExitCode::from(status as u8)
}

fn run(common: &Common, command: impl FnOnce(&Console) -> Result<Status> + Send) -> Status {
    let console = Console::new(common.quiet);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(common.jobs.map_or(0, usize::from));
    let outcome = pool
        .use_current_thread()
        .build_global()
        .map_err(Into::into)
        .and_then(|()| command(&console));
    outcome.unwrap_or_else(|error| {
        console.error(&format!("{error:#}"));
        Status::Failed
    })
}
