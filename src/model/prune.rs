//! Leaves out what has certain names.

use std::ops::Range;

use anyhow::Result;

use super::{Counts, D3dxRest, Mesh, Model, Part};
use crate::surface::Faces;

impl Part {
    /// Its name, each group's if that lists several, and that of the object that it is in.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let (name, subset) = (self.name.as_deref(), self.subset.as_ref());
        let groups = name.filter(|_| subset.is_some_and(|subset| subset.is_group));
        let groups = groups.into_iter().flat_map(|groups| groups.split(' '));
        name.into_iter().chain(groups).chain(subset.and_then(|subset| subset.object.as_deref()))
    }
}

impl Model {
    /// Without the parts that have a name that `is_ignored`, or lie under a node or object that has.
    /// The model must have its parts. Every name is shown to `is_ignored`.
    pub(crate) fn without_named(self, mut is_ignored: impl FnMut(&str) -> bool) -> Result<Self> {
        let mut is_out: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let is_named = node.name.as_deref().is_some_and(&mut is_ignored);
            is_out.push(is_named || node.parent.is_some_and(|parent| is_out[parent]));
        }
        let parts = self.parts.iter().flatten().map(|part| {
            let is_below = self.draws[part.draws.start].node.is_some_and(|node| is_out[node]);
            part.names().fold(is_below, |is_out, name| is_ignored(name) || is_out)
        });
        let parts: Vec<bool> = parts.collect();
        self.without_parts(&parts)
    }

    /// Without each part for which `is_out` is true.
    pub(crate) fn without_parts(mut self, is_out: &[bool]) -> Result<Self> {
        let (parts, count) = (self.parts.take().into_iter().flatten(), is_out.len());
        let mut parts: Vec<Part> =
            parts.zip(is_out).filter_map(|(part, is_out)| (!is_out).then_some(part)).collect();
        if parts.len() < count && parts.iter().any(|part| part.subset.is_some()) {
            self.keep_subsets(&mut parts)?;
        } else if parts.len() < count {
            self.keep_draws(&mut parts)?;
        }
        Ok(Self { parts: Some(parts), ..self })
    }

    /// Adds the faults of the meshes that are still drawn to the surface faults.
    pub(crate) fn keep_drawn_faults(&mut self) {
        if self.mesh_faults.is_empty() {
            return;
        }
        let mut is_drawn = vec![false; self.meshes.len()];
        self.draws.iter().for_each(|draw| is_drawn[draw.meshes.clone()].fill(true));
        let drawn = self.mesh_faults.drain(..).filter(|(mesh, _)| is_drawn[*mesh]);
        self.surface_faults.extend(drawn.map(|(_, fault)| fault));
    }

    fn keep_draws(&mut self, parts: &mut [Part]) -> Result<()> {
        let mut kept = Vec::new();
        for part in parts {
            let first = kept.len();
            kept.extend(part.draws.clone());
            part.draws = first..kept.len();
        }
        self.draws = kept.iter().map(|draw| self.draws[*draw].clone()).collect();
        if let Some(D3dxRest { vertices, starts }) = self.d3dx_rest.take() {
            let (mut indices, mut new_starts) = (Vec::new(), vec![0]);
            for draw in kept {
                indices.extend(starts[draw] as u32..starts[draw + 1] as u32);
                new_starts.push(indices.len());
            }
            let vertices = vertices.select(&indices)?;
            self.d3dx_rest = Some(D3dxRest { vertices, starts: new_starts });
        }
        Ok(())
    }

    /// For parts that share the one mesh.
    fn keep_subsets(&mut self, parts: &mut [Part]) -> Result<()> {
        let (mesh, mut faces, mut used) = (self.meshes.remove(0), Faces::default(), Vec::new());
        let mut ranges: Vec<&mut Range<Counts>> = Vec::new();
        for subset in parts.iter_mut().flat_map(|part| &mut part.subset) {
            used.extend(&subset.vertices);
            ranges.extend(&mut subset.faces);
        }
        ranges.sort_by_key(|range| range.start);
        for range in ranges {
            let start = faces.counts();
            faces.add_range(&mesh.faces, range.clone(), |vertex| vertex);
            *range = start..faces.counts();
        }
        used.sort_unstable();
        used.dedup();
        for vertex in parts
            .iter_mut()
            .flat_map(|part| &mut part.subset)
            .flat_map(|subset| &mut subset.vertices)
        {
            *vertex = used.partition_point(|other| *other < *vertex) as u32;
        }
        self.meshes.push(Mesh { faces, ..mesh }.select(&used)?);
        Ok(())
    }
}
