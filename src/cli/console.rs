//! All writing to the terminal: results to stdout, everything else to stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Status;
use crate::inputs::batch::Failures;
use crate::inputs::hints::explain;
use crate::record::{Collider, Warning, WarningKind};
use crate::write::printable;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const PATIENCE: Duration = Duration::from_millis(300);

pub(super) struct Console {
    quiet: bool,
    /// The first warning `rest-pose`, and how many there were. It is printed once for all models.
    rest_poses: Mutex<Option<(String, Warning, usize)>>,
}

impl Console {
    pub(super) fn new(quiet: bool) -> Self {
        Self { quiet, rest_poses: Mutex::default() }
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
        self.flush_counted();
        outcome.unwrap_or_else(|error| {
            tagged(ERROR, "error", &explain(&error));
            Status::Failed
        })
    }

    /// The last line: what was `done`, and the models that were passed over for their format.
    pub(super) fn summary(&self, done: Option<String>, unread: Option<&str>) {
        self.flush_counted();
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

    /// The one road from a warning to the user. `path` is what it is about, or empty for the run.
    /// A limit that the user set and that was not met is shown as an error, and gives exit 1.
    pub(super) fn warn(&self, path: &str, warning: &Warning) -> Status {
        if warning.is(WarningKind::Bounds) || warning.is(WarningKind::Overshoot) {
            tagged(ERROR, "error", &format!("{path}: {}", warning.message));
            return Status::CheckFailed;
        } else if warning.is(WarningKind::RestPose) {
            let mut counted = self.rest_poses.lock().expect("nothing panics under it");
            counted.get_or_insert_with(|| (path.to_owned(), warning.clone(), 0)).2 += 1;
        } else {
            self.print(path, warning);
        }
        Status::Done
    }

    /// Prints `warning` as no more than that, whatever its kind.
    pub(super) fn print(&self, path: &str, Warning { code, message }: &Warning) {
        if !self.quiet {
            let colon = if path.is_empty() { "" } else { ": " };
            tagged(WARNING, "warning", &format!("{path}{colon}{message} [{code}]"));
        }
    }

    fn flush_counted(&self) {
        match self.rest_poses.lock().expect("nothing panics under it").take() {
            Some((path, warning, 1)) => self.print(&path, &warning),
            Some((path, warning, count)) => {
                self.print(&format!("{count} models, such as {path}"), &warning)
            }
            None => {}
        }
    }

    /// Prints warnings about the run.
    pub(super) fn warn_all(&self, warnings: &[Warning]) {
        warnings.iter().for_each(|warning| _ = self.warn("", warning));
    }

    /// Prints the warnings of `model`.
    pub(super) fn review(&self, model: &Collider) -> Status {
        let statuses = model.warnings.iter().map(|warning| self.warn(&model.path, warning));
        statuses.fold(Status::Done, Status::max)
    }

    /// The error of a run that found nothing to measure, after what it passed over.
    pub(super) fn no_models(&self, failures: &Failures, unread: Option<&str>) -> anyhow::Error {
        self.failures(failures);
        self.summary(None, unread);
        anyhow::anyhow!("no models were found")
    }

    pub(super) fn failures(&self, Failures { failed, skipped }: &Failures) -> Status {
        for file in skipped {
            self.warn(&file.path, &WarningKind::Skipped.because(&file.message));
        }
        for file in failed {
            tagged(ERROR, "error", &format!("{}: {}", file.path, file.message));
        }
        if failed.is_empty() { Status::Done } else { Status::Failed }
    }
}

/// Colour is dropped for pipes and `NO_COLOR`. If stderr is closed, there is nobody left to tell.
fn tagged(style: Style, tag: &str, message: &str) {
    let line = format!("{style}{tag}:{style:#} {}\n", printable(message));
    let _ = anstream::stderr().write_all(line.as_bytes());
}
