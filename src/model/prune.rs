//! Leaves out what has certain names.

use std::ops::Range;

use anyhow::Result;

use super::{Counts, D3dxRest, Mesh, Model, Name, Part};
use crate::surface::Faces;

impl Model {
    /// The names of the things that are drawn, and of the nodes above them.
    pub(crate) fn drawn_names(&self) -> impl Iterator<Item = &Name> {
        let mut is_drawn = vec![false; self.nodes.len()];
        self.draws.iter().filter_map(|draw| draw.node).for_each(|node| is_drawn[node] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            node.parent.inspect(|parent| is_drawn[*parent] |= is_drawn[index]);
        }
        let nodes = self.nodes.iter().zip(is_drawn).filter(|(_, is_drawn)| *is_drawn);
        let names = nodes
            .flat_map(|(node, _)| &node.name)
            .chain(self.draws.iter().flat_map(|draw| &draw.name));
        names.chain(&self.group_names)
    }

    /// Without the parts that have a name that `is_ignored`, or lie under a node or object that has.
    /// The model must have its parts.
    pub(crate) fn without(mut self, is_ignored: impl Fn(&str) -> bool) -> Result<Self> {
        let is_named = |name: &Option<Name>| name.as_deref().is_some_and(&is_ignored);
        let mut is_out: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            is_out.push(node.parent.is_some_and(|parent| is_out[parent]) || is_named(&node.name));
        }
        let mut parts = self.parts.take().unwrap_or_default();
        let count = parts.len();
        parts.retain(|part| {
            let node = self.draws[part.draws.start].node;
            let object = part.subset.as_ref().map_or(&None, |subset| &subset.object);
            !is_named(&part.name) && !is_named(object) && !node.is_some_and(|node| is_out[node])
        });
        self.group_names.clear();
        for Part { name, subset, .. } in &parts {
            self.group_names.extend(
                subset.iter().flat_map(|subset| name.iter().chain(&subset.object)).cloned(),
            );
        }
        if parts.len() < count && parts.iter().any(|part| part.subset.is_some()) {
            self.keep_subsets(&mut parts)?;
        } else if parts.len() < count {
            self.keep_draws(&mut parts)?;
        }
        Ok(Self { parts: Some(parts), ..self })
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
