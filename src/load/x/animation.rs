//! `SkinWeights` and `AnimationSet` objects.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DVec4};

use super::objects::{Animation, AnimationSet, Bone, Label};
use super::parser::{Child, Parser};
use super::tokens::Tokens;
use crate::model::{Influence, Interpolation, Placement, Property, Track};

impl<'a, T: Tokens<'a>> Parser<T> {
    pub(super) fn bone(&mut self, vertices: usize) -> Result<Bone> {
        let frame = Label { name: self.tokens.string()?.to_vec(), guid: Vec::new() };
        let count = self.count(2, "skin weights")?;
        let indices = (0..count).map(|_| self.index(vertices)).collect::<Result<Vec<u32>>>()?;
        let weights = (0..count).map(|_| self.tokens.float()).collect::<Result<Vec<f32>>>()?;
        let valid = weights.iter().all(|weight| Influence::is_valid(f64::from(*weight)));
        ensure!(valid, "a skin weight is negative or not finite");
        Ok(Bone {
            frame,
            weights: indices.into_iter().zip(weights).collect(),
            offset: self.matrix()?,
        })
    }

    pub(super) fn animation_set(&mut self, label: Label) -> Result<()> {
        let first = self.objects.animations.len();
        let references = self.members(b"animation", Self::animation)?;
        let animations = first..self.objects.animations.len();
        self.objects.sets.push(AnimationSet { label, animations, references });
        Ok(())
    }

    pub(super) fn animation(&mut self, label: Label) -> Result<()> {
        let first = self.objects.keys.len();
        let references = self.members(b"animationkey", Self::animation_key)?;
        let keys = first..self.objects.keys.len();
        self.objects.animations.push(Animation { label, keys, references });
        Ok(())
    }

    pub(super) fn animation_key(&mut self, label: Label) -> Result<()> {
        let tracks = self.keys().context("AnimationKey")?;
        self.objects.keys.push((label, tracks));
        self.skip_body()
    }

    /// Reads the rest of a body, with `read` for objects of the `wanted` type, and gives its references.
    fn members(
        &mut self,
        wanted: &[u8],
        read: fn(&mut Self, Label) -> Result<()>,
    ) -> Result<Vec<Label>> {
        let mut references = Vec::new();
        while let Some(child) = self.child(false)? {
            match child {
                Child::Object(kind, label) if kind == wanted => read(self, label)?,
                Child::Object(_, label) => self.skip_other(label)?,
                Child::Reference(label) => references.push(label),
            }
        }
        Ok(references)
    }

    /// Times stay in ticks, since their unit has no bearing on where vertices go.
    fn keys(&mut self) -> Result<Vec<Track>> {
        let (properties, width): (&[Property], usize) = match self.tokens.integer()? {
            0 => (&[Property::Rotation], 4),
            1 => (&[Property::Scale], 3),
            2 => (&[Property::Translation], 3),
            3 | 4 => (&[Property::Translation, Property::Rotation, Property::Scale], 16),
            other => bail!("{other} is not a type of key"),
        };
        let mut keys: Vec<(f64, [DVec4; 3])> = Vec::new();
        let count = self.count(2 + width, "keys")?;
        keys.try_reserve_exact(count)?;
        for _ in 0..count {
            let (time, has) = (self.tokens.time()?, self.tokens.integer()?);
            ensure!(has as usize == width, "a key has {has} values, but its type has {width}");
            let mut values = [0.0; 16];
            for value in &mut values[..width] {
                *value = f64::from(self.tokens.float()?);
                ensure!(value.is_finite(), "a key is NaN or infinite");
            }
            keys.push((time, convert(values, width)));
        }
        self.end_of_numbers("its count of keys says")?;
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let times: Arc<[f64]> = keys.iter().map(|key| key.0).collect();
        let track = |(slot, property): (usize, &Property)| {
            let values = keys.iter().map(|key| key.1[slot]).collect();
            Track::new(*property, Interpolation::Linear, Arc::clone(&times), values)
        };
        Ok(properties.iter().enumerate().filter(|_| !keys.is_empty()).map(track).collect())
    }
}

/// The values of a key, for each of its properties.
fn convert(values: [f64; 16], width: usize) -> [DVec4; 3] {
    let [a, b, c, d, ..] = values;
    match width {
        3 => [DVec4::new(a, b, c, 0.0); 3],
        // Stored with w first, and as the conjugate.
        4 => [DVec4::new(-b, -c, -d, a); 3],
        // Matrices are interpolated by their parts.
        _ => {
            let trs = Placement::Matrix(DAffine3::from_mat4(DMat4::from_cols_array(&values))).trs();
            [trs.translation.extend(0.0), trs.rotation.into(), trs.scale.extend(0.0)]
        }
    }
}
