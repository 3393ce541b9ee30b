//! What there is to show of one model.

use anyhow::Result;

use crate::bake::settings::Settings;
use crate::collider::{self, Collider, Fit};
use crate::load::{self, Files, LoadOptions, limits};
use crate::model::{Faces, Vertices};
use crate::write::rows::rows;
use crate::write::table::excess;

pub(super) struct Subject {
    pub(super) collider: Collider,
    /// In the same space as the spheres.
    pub(super) vertices: Vertices,
    pub(super) faces: Faces,
    pub(super) is_left_handed: bool,
}

/// One of a model's spheres, and what to call it.
pub(super) struct Labelled {
    pub(super) label: String,
    /// Short enough to sit on an outline.
    pub(super) tag: String,
    pub(super) fit: Fit,
    /// How much larger it is than the smallest sphere.
    pub(super) excess: Option<String>,
}

impl Subject {
    pub(super) fn read(mut files: Files, settings: &Settings) -> Result<Self> {
        let model = load::read(&mut files, &LoadOptions { faces: true, ..settings.load.clone() })?;
        let collider = collider::measure(&model, &settings.measure)?;
        let conversion = settings.measure.conversion;
        let vertices = conversion.convert(model.pose(&model.draws, &model.rest_worlds())?)?;
        let (mut faces, mut first) = (Faces::default(), 0);
        for draw in &model.draws {
            for mesh in (0..draw.copies()).flat_map(|_| &model.meshes[draw.meshes.clone()]) {
                let end = first + u32::try_from(mesh.vertices.len())?;
                if mesh.faces.len() == 0 || faces.len() + mesh.faces.len() > limits::DRAWN {
                    faces.points.extend(first..end);
                } else {
                    faces.add_all(&mesh.faces, |index| first + index);
                }
                first = end;
            }
        }
        let is_left_handed = model.is_left_handed != conversion.axes.is_mirror();
        Ok(Self { collider, vertices, faces, is_left_handed })
    }

    /// The collider and the other methods, then the envelope if clips make it another sphere, then
    /// the parts and clips.
    pub(super) fn spheres(&self) -> Vec<Labelled> {
        let mut spheres = Vec::new();
        let mut rows: Vec<_> = rows(&self.collider).collect();
        if let Some(envelope) = rows.pop_if(|row| row.kind == "envelope")
            && self.collider.clips.iter().flatten().next().is_some()
        {
            rows.insert(1, envelope);
        }
        for (number, row) in rows.into_iter().enumerate() {
            spheres.extend(row.fits().map(|fit| match number {
                0 => Labelled {
                    label: fit.method.to_string(),
                    tag: fit.method.to_string(),
                    fit: *fit,
                    excess: excess(&row, fit.method),
                },
                _ => Labelled { label: row.label(), tag: row.tag(), fit: *fit, excess: None },
            }));
        }
        spheres
    }
}
