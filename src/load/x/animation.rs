//! `SkinWeights` and `AnimationSet` objects.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DVec4};

use super::objects::{AnimationSet, Bone, Label};
use super::parse::{Child, Parser};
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
        let mut animations = Vec::new();
        while let Some(child) = self.child(false)? {
            match child {
                Child::Object(kind, _) if kind == b"animation" => {
                    animations.push(self.animation()?)
                }
                Child::Object(..) => self.skip_body()?,
                Child::Reference(_) => {}
            }
        }
        self.objects.sets.push(AnimationSet { label, animations });
        Ok(())
    }

    pub(super) fn loose_animation(&mut self) -> Result<()> {
        let animation = self.animation()?;
        let sets = &mut self.objects.sets;
        let set = *self.loose_set.get_or_insert_with(|| {
            sets.push(AnimationSet::default());
            sets.len() - 1
        });
        sets[set].animations.push(animation);
        Ok(())
    }

    fn animation(&mut self) -> Result<(Label, Vec<Track>)> {
        let (mut frame, mut tracks) = (Label::default(), Vec::new());
        while let Some(child) = self.child(false)? {
            match child {
                Child::Reference(label) => frame = label,
                Child::Object(kind, _) => {
                    if kind == b"animationkey" {
                        tracks.extend(self.keys().context("AnimationKey")?);
                    }
                    self.skip_body()?;
                }
            }
        }
        Ok((frame, tracks))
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
