//! All writing to the terminal: results to stdout, everything else to stderr.

use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

use super::Status;
use crate::collider::{Collider, Failure};
use crate::write::printable;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub(super) struct Console {
    quiet: bool,
}

impl Console {
    pub(super) fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// Prints results. A reader that has seen enough, such as `head`, is no error.
    pub(super) fn result(&self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write to standard output"),
        }
    }

    pub(super) fn error(&self, message: &str) {
        tagged(ERROR, "error", message);
    }

    pub(super) fn warning(&self, message: &str) {
        if !self.quiet {
            tagged(WARNING, "warning", message);
        }
    }

    /// Prints what is doubtful about `model`.
    pub(super) fn review(&self, model: &Collider) {
        for warning in &model.warnings {
            self.warning(&format!("{}: {} [{}]", model.path, warning.message, warning.code));
        }
    }

    pub(super) fn failures(&self, failures: &[Failure]) -> Status {
        for failure in failures {
            self.error(&format!("{}: {}", failure.path, failure.message));
        }
        if failures.is_empty() { Status::Done } else { Status::Failed }
    }
}

/// Colour is dropped for pipes and `NO_COLOR`. If stderr is closed, there is nobody left to tell.
fn tagged(style: Style, tag: &str, message: &str) {
    let style = if anstream::stderr().current_choice() == anstream::ColorChoice::Never {
        Style::new()
    } else {
        style
    };
    let line = format!("{style}{tag}:{style:#} {}\n", printable(message));
    let _ = anstream::stderr().write_all(line.as_bytes());
}
