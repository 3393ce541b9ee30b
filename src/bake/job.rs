//! Brings one model's outputs up to date, measuring only if they are not.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::freshness::{is_current, source_hash};
use super::output::{Change, Mode, existing, in_sidecar};
use super::plan::Task;
use super::settings::Settings;
use crate::collider::{self, Collider, Conversion, Record, path_text};
use crate::load::{self, Blob, Files};
use crate::model::Model;
use crate::write::{gltf, json};

pub(crate) struct Baked {
    /// With its path as it was given.
    pub(crate) model: Collider,
    pub(crate) changes: Vec<Change>,
    /// A warning about the outputs, as opposed to the model.
    pub(crate) note: Option<&'static str>,
}

/// `None` if the file turns out to be an output of ours.
pub(crate) fn bake(task: &Task, mode: Mode, size_limit: usize) -> Result<Option<Baked>> {
    let Some(files) = task.input.open(size_limit)? else { return Ok(None) };
    let mut job = Job { task, mode, files, loaded: None };
    let settings = &*task.input.settings;
    let [sidecar, copy] = [&task.sidecar, &task.copy].map(|path| existing(path.as_ref()?));
    let (in_sidecar, in_copy) =
        (sidecar.as_ref().and_then(in_sidecar), copy.as_ref().and_then(gltf::embedded));
    let stored = if task.sidecar.is_some() { &in_sidecar } else { &in_copy };
    let mut model = job.collider(settings, stored.as_ref())?;

    // Everything that can fail for the model's sake comes before the first write.
    let mut note = None;
    let mut new_copy = None;
    if let Some(path) = &task.copy {
        let is_a_source = in_copy.is_none() && copy.as_ref().is_some_and(gltf::is_gltf);
        ensure!(
            !is_a_source,
            "{} is a model that bsphere did not write, and is left alone",
            path.display()
        );
        let embedded = match in_own_space(settings) {
            Some(settings) => job.collider(&settings, in_copy.as_ref())?,
            None => model.clone(),
        };
        if embedded.sphere.radius == 0.0 {
            note = Some(
                "its radius is zero, which KHR_implicit_shapes forbids, so the copy has no physics shape",
            );
        }
        let way_back = task.source.parent().unwrap_or(Path::new(""));
        let bytes = gltf::embed(job.files.model(), &embedded, way_back, settings.load.scene);
        new_copy = Some((path, bytes.context("cannot embed the collider")?, embedded));
        job.files.ensure_unchanged()?;
    } else if task.sidecar.is_none() {
        note = Some("only glTF files get a copy, so nothing is written for it");
    }

    let mut changes = Vec::new();
    let mut put =
        |path: &Path, old: Option<&Blob>, was: &Option<Collider>, bytes: &[u8], now: &Collider| {
            let (before, after) =
                (was.as_ref().map(|was| was.sphere.radius), Some(now.sphere.radius));
            changes.extend(mode.put(path, old, bytes)?.map(|change| Change {
                before,
                after,
                ..change
            }));
            anyhow::Ok(())
        };
    // Compared by content, so that a checkout with other line ends is not stale.
    if let Some(path) =
        task.sidecar.as_ref().filter(|_| mode == Mode::Force || in_sidecar.as_ref() != Some(&model))
    {
        let bytes = json::render(&Record::new(vec![model.clone()], Vec::new()));
        put(path, sidecar.as_ref(), &in_sidecar, &bytes, &model)?;
    }
    if let Some((path, bytes, embedded)) = &new_copy {
        put(path, copy.as_ref(), &in_copy, bytes, embedded)?;
    }
    model.path = path_text(&task.input.path);
    Ok(Some(Baked { model, changes, note }))
}

/// The settings that give the same sphere in the file's own axes and units, if they are others.
fn in_own_space(settings: &Settings) -> Option<Settings> {
    let Conversion { scale, padding, .. } = settings.measure.conversion;
    let mut own = settings.clone();
    own.measure.conversion = Conversion { padding: padding / scale, ..Conversion::default() };
    (own.measure != settings.measure).then_some(own)
}

struct Job<'a> {
    task: &'a Task,
    mode: Mode,
    files: Files,
    /// The model, and the buffer files that it took.
    loaded: Option<(Model, Vec<String>)>,
}

impl Job<'_> {
    /// The collider as an output holds it: `stored` if that is current, and otherwise measured.
    fn collider(&mut self, settings: &Settings, stored: Option<&Collider>) -> Result<Collider> {
        let path = path_text(&self.task.source);
        if let Some(stored) = stored.filter(|_| self.mode != Mode::Force)
            && is_current(stored, &mut self.files, settings)?
        {
            return Ok(Collider { path, ..stored.clone() });
        }
        let (model, buffers) = match &mut self.loaded {
            Some(loaded) => loaded,
            empty => {
                self.files.close_others();
                let model = load::read(&mut self.files, &settings.load)?;
                empty.insert((model, self.files.others()))
            }
        };
        let mut collider = Collider {
            path,
            buffers: buffers.clone(),
            ..collider::measure(model, &settings.measure)?
        };
        collider.source_hash = Some(source_hash(&collider, &mut self.files, settings)?);
        Ok(collider)
    }
}
