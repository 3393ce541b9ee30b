//! What there is to show of one model.

use anyhow::Result;
use glam::Vec3;

use crate::inputs::settings::Settings;
use crate::load::{Files, LoadOptions, limits};
use crate::model::Vertices;
use crate::record::{Collider, Fit, Shape};
use crate::shape::Sphere;
use crate::surface::Faces;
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
    pub(super) fn read(files: &Files<'_>, settings: &Settings) -> Result<Self> {
        let model = {
            let load = LoadOptions { faces: true, ..settings.load.clone() };
            Settings { load, ..settings.clone() }.read(files)?
        };
        let collider = settings.report(&model)?;
        let conversion = settings.measure.conversion;
        let (rest, mut faces) = model.surface_up_to(limits::DRAWN, None, &model.rest_worlds())?;
        let vertices = conversion.convert(rest)?;
        conversion.rewind(&mut faces);
        let is_left_handed = model.is_left_handed != conversion.axes.is_mirror();
        Ok(Self { collider, vertices, faces, is_left_handed })
    }

    /// If the chosen shape is a box or a capsule: its edges or its axis, and the radius around them.
    pub(super) fn skeleton(&self) -> (Vec<[Vec3; 2]>, f32) {
        match self.collider.shape {
            Some(Shape::Capsule { a, b, radius }) => (vec![[a, b]], radius),
            Some(Shape::Box { center, size }) => {
                let corner = |bits: u8| {
                    center
                        + size
                            * Vec3::from(
                                [1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }),
                            )
                };
                let edges = (0..8).flat_map(|from| {
                    [1, 2, 4]
                        .into_iter()
                        .filter(move |bit| from & bit == 0)
                        .map(move |bit| [from, from | bit])
                });
                (edges.map(|edge| edge.map(corner)).collect(), 0.0)
            }
            _ => (Vec::new(), 0.0),
        }
    }

    /// The spheres of the model's cover, or if its parts have covers, theirs. Each has the number of
    /// its part, from 1, or else 0.
    pub(super) fn cover(&self) -> Vec<(usize, Sphere)> {
        let covers =
            rows(&self.collider).enumerate().filter_map(|(number, row)| Some((number, row.cover?)));
        let has_parts = self.collider.parts.as_ref().is_some_and(|parts| parts.len() > 1);
        let shown = covers.filter(|(number, _)| (*number > 0) == has_parts);
        shown
            .flat_map(|(number, cover)| cover.spheres.iter().map(move |sphere| (number, *sphere)))
            .collect()
    }

    /// The collider and the other methods, then the envelope if clips make it another sphere, then
    /// the parts, clips and joints.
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
