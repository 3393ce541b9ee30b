//! `bsphere bake`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::{Common, Console, Paths, Status};
use crate::bake::find::Found;
use crate::bake::lists::{Manifest, Outcomes, ensure_none_was_read, write_depfile};
use crate::bake::orphans::{self, Orphan};
use crate::bake::output::{Change, Mode};
use crate::bake::plan::{Targets, plan};
use crate::bake::{batch, job};
use crate::collider::Failure;
use crate::fit::Method;
use crate::write::{printable, table};

/// Write each model's collider to MODEL.collider.json, skipping those that are current
#[derive(Args)]
#[command(after_help = "Examples:
  bsphere bake models --out-dir colliders
  bsphere bake models --out-dir colliders --check
  bsphere bake models --out-dir build --manifest build/colliders.h --depfile build/colliders.d
  bsphere bake models --out-dir export --emit json,gltf --max-radius 50")]
pub(super) struct Bake {
    #[command(flatten)]
    paths: Paths,
    /// Write under DIR, mirroring the inside of each folder [default: beside the models]
    #[arg(short, long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// What to write for each model
    #[arg(long, value_name = "KIND", value_delimiter = ',', default_value = "json")]
    emit: Vec<Emit>,
    /// Also write one .json, .csv or .h file for all models; may be repeated
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(Manifest::new))]
    manifest: Vec<Manifest>,
    /// Write the files that were read, as rules for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Write nothing; name each stale, missing or orphaned output, and exit 1 if there is one
    #[arg(long, conflicts_with_all = ["force", "prune"])]
    check: bool,
    /// Measure and write everything again
    #[arg(long)]
    force: bool,
    /// Remove outputs whose source is gone
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    pub(super) common: Common,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// A sidecar
    Json,
    /// For a glTF file, a copy under --out-dir with the collider inside
    Gltf,
}

impl Bake {
    pub(super) fn run(&self, console: &Console) -> Result<Status> {
        let (mode, targets) = (self.mode(), self.targets()?);
        let Found { inputs, folders, searched, mut failures, is_partial } =
            self.common.find(&self.paths.all()?, &[Method::Exact])?;
        let tasks = plan(inputs, &targets)?;
        if tasks.is_empty() {
            console.warning("no models were found");
        }
        let bake = |task: &_, size_limit| job::bake(task, mode, size_limit);
        let outcomes = console.with_progress(tasks.len(), |done| batch::run(&tasks, done, bake));

        let mut orphans = Vec::new();
        // A mistyped or unmounted folder must not look like one whose models were all deleted.
        if is_partial {
            console.warning("a folder could not be searched, so orphans, manifests and the depfile are left alone");
        } else if self.check || self.prune {
            let folders: Vec<&Path> = folders.iter().map(AsRef::as_ref).collect();
            orphans =
                orphans::find(&tasks, targets.out_dir, &folders, self.common.root.as_deref())?;
        }
        if self.prune {
            orphans.retain(|orphan| remove(orphan, &mut failures));
        }
        let by_task: Vec<_> = tasks.iter().zip(&outcomes).collect();
        let mut lists = Vec::new();
        let mut status = Status::Done;
        if !is_partial {
            let updated =
                self.update_lists(&by_task, &targets, &searched).map(|changes| lists = changes);
            status = console.conclude(updated.map(|()| Status::Done));
        }

        let baked = batch::sort_out(&tasks, outcomes, |task| &task.input.path, &mut failures);
        let changed: Vec<_> = baked
            .iter()
            .map(|(_, baked)| baked)
            .filter(|baked| !baked.changes.is_empty())
            .collect();
        if self.check {
            let changes = changed.iter().flat_map(|baked| &baked.changes).chain(&lists);
            let report: String = changes
                .map(describe)
                .chain(orphans.iter().map(|o| describe_orphan("orphaned", o)))
                .collect();
            console.result(report.as_bytes())?;
            status = status.max(if report.is_empty() { Status::Done } else { Status::Refused });
        } else if !self.common.quiet {
            let mut report = table::render(changed.iter().map(|baked| &baked.model));
            report.extend(orphans.iter().map(|orphan| describe_orphan("pruned", orphan)));
            console.result(report.as_bytes())?;
        }
        for (task, baked) in &baked {
            baked.note.inspect(|note| console.warning(&format!("{}: {note}", baked.model.path)));
            status = status.max(console.review(&baked.model, task.input.settings.bounds));
        }
        status = status.max(console.failures(&failures));
        let with_outputs = baked.iter().filter(|(task, _)| task.outputs().next().is_some()).count();
        console.summary(&self.summary(
            changed.len() + if self.check { lists.len() } else { 0 },
            with_outputs - changed.len(),
            failures.len(),
            orphans.len(),
        ));
        Ok(status)
    }

    /// Brings the manifests and the depfile up to date, and gives the manifests that were not.
    fn update_lists(
        &self,
        outcomes: &Outcomes<'_>,
        targets: &Targets<'_>,
        searched: &[PathBuf],
    ) -> Result<Vec<Change>> {
        let list_file = self.paths.list_file();
        ensure_none_was_read(&targets.lists, outcomes, list_file)?;
        let changes = self.manifest.iter().map(|manifest| manifest.update(outcomes, self.mode()));
        let changes = changes.filter_map(Result::transpose).collect::<Result<_>>()?;
        if let Some(path) = self.depfile.as_ref().filter(|_| !self.check) {
            write_depfile(path, outcomes, &self.manifest, searched, list_file)?;
        }
        Ok(changes)
    }

    fn mode(&self) -> Mode {
        match (self.check, self.force) {
            (true, _) => Mode::Check,
            (_, true) => Mode::Force,
            _ => Mode::Update,
        }
    }

    fn targets(&self) -> Result<Targets<'_>> {
        let copies = self.emit.contains(&Emit::Gltf);
        ensure!(
            !copies || self.out_dir.is_some(),
            "--emit gltf needs --out-dir: sources are never modified"
        );
        let lists = self.manifest.iter().map(|manifest| &manifest.path).chain(&self.depfile);
        Ok(Targets {
            out_dir: self.out_dir.as_deref(),
            sidecars: self.emit.contains(&Emit::Json),
            copies,
            lists: lists.map(PathBuf::as_path).collect(),
        })
    }

    fn summary(&self, changed: usize, unchanged: usize, failed: usize, orphans: usize) -> String {
        let (changed_as, orphans_as) =
            if self.check { ("out of date", "orphaned") } else { ("baked", "pruned") };
        let orphans = if orphans > 0 { format!(", {orphans} {orphans_as}") } else { String::new() };
        format!("{changed} {changed_as}, {unchanged} unchanged, {failed} failed{orphans}")
    }
}

/// Whether `orphan` could be removed.
fn remove(orphan: &Orphan, failures: &mut Vec<Failure>) -> bool {
    let removed = std::fs::remove_file(&orphan.path).context("cannot remove it");
    removed.map_err(|cause| failures.push(Failure::new(&orphan.path, &cause))).is_ok()
}

fn line(state: &str, path: &Path, detail: &str) -> String {
    format!("{}\n", printable(&format!("{state}: {}{detail}", path.display())))
}

fn describe(change: &Change) -> String {
    let detail = match (change.before, change.after) {
        (Some(before), Some(after)) if before == after => format!(" (radius stays {after})"),
        (Some(before), Some(after)) if before > 0.0 => {
            format!(
                " (radius {before} -> {after}, {:+.1}%)",
                (f64::from(after) / f64::from(before) - 1.0) * 100.0
            )
        }
        (Some(before), Some(after)) => format!(" (radius {before} -> {after})"),
        (None, Some(after)) => format!(" (radius would be {after})"),
        (_, None) => String::new(),
    };
    line(if change.existed { "stale" } else { "missing" }, &change.path, &detail)
}

fn describe_orphan(state: &str, Orphan { path, stored }: &Orphan) -> String {
    line(state, path, &format!(" (radius was {}; {} is gone)", stored.sphere.radius, stored.path))
}
