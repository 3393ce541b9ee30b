//! Keeps outputs current, and every other file safe.

mod aliases;
mod atomic;
mod bases;
mod depfile;
mod difference;
mod freshness;
pub(crate) mod guard;
mod job;
mod manifest;
mod merge;
mod orphans;
pub(crate) mod ownership;
mod plan;
mod store;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::inputs::batch::{self, Failures};
use crate::inputs::find::Found;
use crate::record::Failure;
use crate::write::output::Output;
use bases::Bases;
use guard::Guard;
pub(crate) use job::Baked;
pub(crate) use manifest::Manifest;
pub(crate) use merge::merge;
pub(crate) use orphans::Orphan;
use ownership::Kind;
pub(crate) use plan::Task;
use store::Store;
pub(crate) use store::{Change, Mode};

/// What to write, and where.
pub(crate) struct Request<'a> {
    pub(crate) out_dir: Option<&'a Path>,
    /// The name of the only output.
    pub(crate) only_output: Option<&'a Path>,
    /// Where stored paths start, if not at the file that holds them.
    pub(crate) base: Option<&'a Path>,
    pub(crate) outputs: &'a [Output],
    pub(crate) manifests: &'a [Manifest],
    pub(crate) depfile: Option<&'a Path>,
    pub(crate) mode: Mode,
    pub(crate) prune: bool,
    /// The file that named the models.
    pub(crate) list_file: Option<&'a PathBuf>,
    pub(crate) root: Option<&'a Path>,
}

impl Request<'_> {
    /// The files about all the models.
    fn lists(&self) -> impl Iterator<Item = (&Path, Kind<'static>)> {
        let manifests = self.manifests.iter().map(|manifest| (&*manifest.path, Kind::Manifest));
        manifests.chain(self.depfile.map(|path| (path, Kind::Depfile)))
    }

    /// Takes the inputs out of `found`, and gives each its outputs.
    pub(crate) fn plan(&self, found: &mut Found) -> Result<Vec<Task>> {
        plan::plan(std::mem::take(&mut found.inputs), self)
    }
}

/// How each task went; `Ok(None)` for a file that was skipped.
type Outcomes<'a> = [(&'a Task, &'a Result<Option<Baked>>)];

/// What a bake did, or under [`Mode::Check`] would have done.
pub(crate) struct Report<'a> {
    pub(crate) baked: Vec<(&'a Task, Baked)>,
    pub(crate) orphans: Vec<Orphan>,
    /// The manifests that were out of date, or why the lists could not be written.
    pub(crate) lists: Result<Vec<Change>>,
    pub(crate) lost: Failures,
}

/// Bakes `tasks`, calling `done` after each. Fails before any write if a list would replace a source.
pub(crate) fn run<'a>(
    request: &Request<'_>,
    found: &Found,
    tasks: &'a [Task],
    done: &(dyn Fn() + Sync),
) -> Result<Report<'a>> {
    let guard = Guard::new(tasks.iter().map(|task| &task.input), request.list_file, request.root)
        .with_bases(Bases::read(request.base, request.out_dir)?);
    request.lists().try_for_each(|(path, kind)| guard.admit(path, kind, &[]).map(drop))?;
    let store = Store { guard: &guard, mode: request.mode };
    let outcomes = batch::run(tasks, done, |task, size_limit| job::bake(task, store, size_limit));

    let (mut orphans, mut lists, mut failures) =
        (Vec::new(), Ok(Vec::new()), found.failures.clone());
    let outcomes_of: Vec<_> = tasks.iter().zip(&outcomes).collect();
    // A mistyped or unmounted folder must not look like one whose models were all deleted.
    if !found.is_partial && outcomes.iter().any(batch::is_model) {
        if request.prune || request.mode == Mode::Check {
            orphans = orphans::find(tasks, request, found, &guard.bases)?;
        }
        if request.prune {
            orphans.retain(|Orphan { path, .. }| {
                guard
                    .remove(path)
                    .map_err(|cause| failures.push(Failure::new(path, &cause)))
                    .is_ok()
            });
        }
        lists = update_lists(request, found, &outcomes_of, store);
    }
    if request.mode != Mode::Check {
        let noted = note_base(&outcomes_of, &orphans, store);
        lists = lists.and_then(|changes| noted.map(|()| changes));
    }
    let mut lost = Failures::from(failures);
    let baked = batch::partition_results(tasks, outcomes, |task| &task.input.path, &mut lost);
    Ok(Report { baked, orphans, lists, lost })
}

/// Brings the manifests and the depfile up to date, and gives the manifests that were not.
fn update_lists(
    request: &Request<'_>,
    found: &Found,
    outcomes: &Outcomes<'_>,
    store: Store<'_>,
) -> Result<Vec<Change>> {
    let update = |manifest: &Manifest| {
        manifest.update(outcomes, request.base, &found.unmounted, store).transpose()
    };
    let changes = request.manifests.iter().filter_map(update).collect::<Result<_>>()?;
    if let Some(path) = request.depfile.filter(|_| request.mode != Mode::Check) {
        depfile::write(path, outcomes, request, &found.searched, store)?;
    }
    Ok(changes)
}

/// Brings the list of what this run's base has baked up to date.
fn note_base(outcomes: &Outcomes<'_>, pruned: &[Orphan], store: Store<'_>) -> Result<()> {
    let baked = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Ok(Some(_))));
    let mut baked = baked.flat_map(|(task, _)| &task.targets).map(|it| &*it.stored_path).peekable();
    if baked.peek().is_some()
        && let Some((path, list)) =
            store.guard.bases.updated(baked, pruned.iter().map(|it| &*it.stored.path))
    {
        store.put(&path, Kind::BaseList, list.into_bytes())?;
    }
    Ok(())
}
