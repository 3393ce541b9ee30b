//! All writing to the terminal: results to stdout, everything else to stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Status;
use crate::inputs::batch::Losses;
use crate::inputs::bounds::Bounds;
use crate::inputs::hints::explain;
use crate::record::Collider;
use crate::write::printable;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const PATIENCE: Duration = Duration::from_millis(300);

pub(super) struct Console {
    quiet: bool,
    /// The models with the warning `rest-pose`, which is printed once for all.
    at_rest: Mutex<Vec<String>>,
}

impl Console {
    pub(super) fn new(quiet: bool) -> Self {
        Self { quiet, at_rest: Mutex::default() }
    }

    /// Prints results. A reader that has seen enough, such as `head`, is no error.
    pub(super) fn result(&self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write to standard output"),
        }
    }

    /// Prints the error that ended a command, if one did.
    pub(super) fn conclude(&self, outcome: Result<Status>) -> Status {
        self.warn_of_rest_poses();
        outcome.unwrap_or_else(|error| {
            self.error(&explain(&error));
            Status::Failed
        })
    }

    fn error(&self, message: &str) {
        tagged(ERROR, "error", message);
    }

    /// The last line: what was `done`, and the models that were passed over for their format.
    pub(super) fn summary(&self, done: Option<String>, unread: Option<&str>) {
        self.warn_of_rest_poses();
        let unread = unread.map(|unread| format!("not read: {unread}"));
        let line = done.into_iter().chain(unread).reduce(|done, unread| done + "; " + &unread);
        if let Some(line) = line.filter(|_| !self.quiet) {
            tagged(Style::new().bold(), "bsphere", &line);
        }
    }

    /// Runs `work`, which calls its argument for each of `total` files. On a terminal, a bar appears
    /// once the wait is long enough to notice.
    pub(super) fn with_progress<T>(
        &self,
        total: usize,
        work: impl FnOnce(&(dyn Fn() + Sync)) -> T,
    ) -> T {
        if self.quiet || !io::stderr().is_terminal() {
            return work(&|| ());
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left");
        let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        bar.set_length(total as u64);
        let outcome = work(&|| {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(1);
        });
        bar.finish_and_clear();
        outcome
    }

    pub(super) fn warning(&self, message: &str) {
        if !self.quiet {
            tagged(WARNING, "warning", message);
        }
    }

    /// Prints what is doubtful about `model`, and whether it is out of `bounds`.
    pub(super) fn review(&self, model: &Collider, bounds: Bounds) -> Status {
        for warning in &model.warnings {
            if warning.code == "rest-pose" {
                self.at_rest.lock().expect("nothing panics under it").push(model.path.clone());
            } else {
                self.warning(&format!("{}: {} [{}]", model.path, warning.message, warning.code));
            }
        }
        let Some(complaint) = bounds.complaint(model) else { return Status::Done };
        self.error(&format!("{}: {complaint}", model.path));
        Status::Refused
    }

    fn warn_of_rest_poses(&self) {
        let paths = std::mem::take(&mut *self.at_rest.lock().expect("nothing panics under it"));
        let (first, count) = (paths.first(), paths.len());
        let message = match first {
            None => return,
            Some(only) if count == 1 => {
                format!("{only}: 1 model is animated, and its collider holds")
            }
            Some(first) => {
                format!(
                    "{first} and {} more: {count} models are animated, and their colliders hold",
                    count - 1
                )
            }
        };
        self.warning(&format!("{message} the rest pose only; see --shape envelope [rest-pose]"));
    }

    /// The error of a run that found nothing to measure, after what it passed over.
    pub(super) fn no_models(&self, losses: &Losses, unread: Option<&str>) -> anyhow::Error {
        self.losses(losses);
        self.summary(None, unread);
        anyhow::anyhow!("no models were found")
    }

    pub(super) fn losses(&self, Losses { failed, skipped }: &Losses) -> Status {
        skipped.iter().for_each(|file| self.warning(&format!("{}: {}", file.path, file.message)));
        failed.iter().for_each(|file| self.error(&format!("{}: {}", file.path, file.message)));
        if failed.is_empty() { Status::Done } else { Status::Failed }
    }
}

/// Colour is dropped for pipes and `NO_COLOR`. If stderr is closed, there is nobody left to tell.
fn tagged(style: Style, tag: &str, message: &str) {
    let line = format!("{style}{tag}:{style:#} {}\n", printable(message));
    let _ = anstream::stderr().write_all(line.as_bytes());
}
