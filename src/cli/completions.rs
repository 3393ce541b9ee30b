//! `bsphere completions`.

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

use super::{Console, Status};

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = "Examples:
  source <(bsphere completions bash)")]
pub(super) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn run(&self, mut program: clap::Command, console: &Console) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "bsphere", &mut script);
        console.result(&script).map(|()| Status::Done)
    }
}
