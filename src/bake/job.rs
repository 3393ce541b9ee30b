//! Brings one model's outputs up to date, measuring only if they are not.

use anyhow::Result;

use super::freshness::{is_current, source_hash, was_current};
use super::guard::Kind;
use super::plan::Task;
use super::store::{Change, Mode, Store, existing};
use crate::inputs::settings::Settings;
use crate::load::{self, Files};
use crate::model::Model;
use crate::record::{Collider, Conversion, path_text};
use crate::write::output::Source;

pub(crate) struct Baked {
    /// With its path as it was given.
    pub(crate) model: Box<Collider>,
    pub(crate) changes: Vec<Change>,
    /// Warnings about the outputs, as opposed to the model.
    pub(crate) notes: Vec<&'static str>,
}

/// `None` if the file turns out to be an output of ours.
pub(super) fn bake(task: &Task, store: Store<'_>, size_limit: usize) -> Result<Option<Baked>> {
    // A model that was baked before is one that someone relies on.
    let excuse = |cause| {
        if task.paths().any(|path| path.exists()) { cause } else { task.input.excuse(cause) }
    };
    let Some(files) = task.input.open(size_limit).map_err(excuse)? else { return Ok(None) };
    let mut job = Job { task, mode: store.mode, files, loaded: None };
    let settings = &*task.input.settings;
    let olds: Vec<_> = (task.outputs.iter())
        .map(|(output, path)| {
            let old = existing(path);
            (old.as_ref().and_then(|old| output.stored(old)), old)
        })
        .collect();
    let mut model = job
        .collider(settings, olds.first().and_then(|(stored, _)| stored.as_ref()))
        .map_err(excuse)?;

    // Everything that can fail for the model's sake comes before the first write.
    let mut notes = Vec::from_iter(task.outputs.is_empty().then_some(
        "only glTF files get a copy, so nothing is written for it; see --emit collider",
    ));
    let mut rendered = Vec::new();
    for ((output, path), (stored, old)) in task.outputs.iter().zip(olds) {
        let own_space = output.is_copy().then(|| in_own_space(settings)).flatten();
        let own = own_space.map(|settings| job.collider(&settings, stored.as_ref())).transpose()?;
        let collider = own.as_ref().unwrap_or(&model);
        let is_off_scale = settings.bounds.complaint(&model).is_none()
            && settings.bounds.complaint(collider).is_some();
        if is_off_scale {
            notes.push("--scale brings its radius within bounds, but the glTF copy keeps the file's own size");
        }
        if output.is_only_a_record()
            && store.mode != Mode::Force
            && stored.as_ref() == Some(collider)
        {
            continue;
        }
        let kind = Kind::Output(*output);
        if stored.is_none() && old.is_some() {
            store.guard.admit(path, kind)?;
        }
        let source = Source {
            file: job.files.model(),
            path: &task.source,
            scene: settings.load.scene,
            collider,
            body: settings.body,
        };
        let radii =
            (stored.as_ref().map(|stored| stored.sphere.radius), Some(collider.sphere.radius));
        let (bytes, lack) = output.render(&source)?;
        notes.extend(lack.filter(|lack| !notes.contains(lack)));
        rendered.push((path, kind, old, bytes, radii));
        job.files.ensure_unchanged()?;
    }
    let mut changes = Vec::new();
    for (path, kind, old, bytes, (before, after)) in rendered {
        let change = store.put(path, kind, old, &bytes)?;
        changes.extend(change.map(|change| Change { before, after, ..change }));
    }
    model.path = path_text(&task.input.path);
    Ok(Some(Baked { model: Box::new(model), changes, notes }))
}

/// The settings that give the same sphere in the file's own axes and units, if they are others.
fn in_own_space(settings: &Settings) -> Option<Settings> {
    let Conversion { scale, padding, .. } = settings.measure.conversion;
    let mut own = settings.clone();
    own.measure.conversion = Conversion { padding: padding / scale, ..Conversion::default() };
    own.measure.within = own.measure.within.map(|length| length / scale);
    (own.measure != settings.measure).then_some(own)
}

struct Job<'a> {
    task: &'a Task,
    mode: Mode,
    files: Files<'a>,
    /// The model, and the buffer files that it took.
    loaded: Option<(Model, Vec<String>)>,
}

impl Job<'_> {
    /// The collider as an output holds it: `stored` if that is current, and otherwise measured.
    fn collider(&mut self, settings: &Settings, stored: Option<&Collider>) -> Result<Collider> {
        let (path, from_base) = (self.task.stored_path.clone(), self.task.from_base);
        if let Some(stored) = stored.filter(|_| self.mode != Mode::Force)
            && is_current(stored, &self.files, settings)?
        {
            return Ok(Collider { path, from_base, ..stored.clone() });
        }
        let (model, buffers) = match &mut self.loaded {
            Some(loaded) => loaded,
            empty => {
                self.files.close_others();
                let model = load::read(&self.files, &settings.load)?;
                empty.insert((model, self.files.others()))
            }
        };
        let mut collider =
            Collider { path, from_base, buffers: buffers.clone(), ..settings.measure(model)? };
        // An upgrade that changes nothing but the hash must not fail a user's check.
        if let Some(stored) = stored.filter(|_| self.mode == Mode::Check) {
            let unchanged =
                Collider { source_hash: stored.source_hash.clone(), ..collider.clone() };
            if unchanged == *stored && was_current(stored, &self.files, settings) {
                return Ok(unchanged);
            }
        }
        collider.source_hash = Some(source_hash(&collider, &self.files, settings)?);
        Ok(collider)
    }
}
