//! What the names in a model decide: what is ignored, and what is an artist's collision mesh.

use std::collections::HashMap;

use anyhow::Result;
use globset::{GlobBuilder, GlobSetBuilder};

use super::text::fold;
use super::{Files, LoadOptions, format};
use crate::error::{ErrorKind, require};
use crate::model::{Draw, Model, Part};

/// Gives the indices of the `globs` that a name matches, in any case and however its accents are
/// composed. A glob also matches its own text, since names have brackets in them.
pub(crate) fn matcher(globs: &[String]) -> Result<impl Fn(&str) -> Vec<usize> + use<>> {
    let mut set = GlobSetBuilder::new();
    for glob in globs.iter().map(|glob| fold(glob)) {
        for glob in [globset::escape(&glob), glob] {
            let built = GlobBuilder::new(&glob).backslash_escape(false).build();
            set.add(built.map_err(|cause| ErrorKind::InvalidInput.because(cause.to_string()))?);
        }
    }
    let set = set.build()?;
    Ok(move |name: &str| set.matches(fold(name)).into_iter().map(|index| index / 2).collect())
}

/// Whether Unreal or Godot would take a mesh of this name to collide, and not to be drawn.
fn is_collision_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    // Godot passes over the numbers of copies, as in `wall-colonly.001`.
    let bare = name.trim_end_matches(|c| matches!(c, '0'..='9' | '.' | '_' | ..=' '));
    let has_suffix = |suffix: &str| {
        bare.match_indices(suffix).any(|(at, _)| {
            let is_last = at + suffix.len() == bare.len();
            bare[..at].ends_with('$') || is_last && bare[..at].ends_with(['-', '_'])
        })
    };
    ["ucx_", "ubx_", "usp_", "ucp_"].iter().any(|prefix| name.starts_with(prefix))
        || ["colonly", "convcolonly"].into_iter().any(has_suffix)
}

/// Memoises `test` for long names, which a file can instance a million times. The names must outlive
/// the result, since the cache is keyed by address.
fn once_each(mut test: impl FnMut(&str) -> bool) -> impl FnMut(&str) -> bool {
    const LONG: usize = 64;
    let mut known = HashMap::new();
    move |name| match name.len() {
        ..LONG => test(name),
        len => *known.entry((name.as_ptr(), len)).or_insert_with(|| test(name)),
    }
}

/// The names of a draw's own node and mesh. Ancestors do not count: engines still draw the children of
/// a collision mesh.
fn own_names<'a>(model: &'a Model, draw: &'a Draw) -> impl Iterator<Item = &'a str> {
    let node = draw.node.and_then(|node| model.nodes[node].name.as_deref());
    [node, draw.name.as_deref(), draw.mesh_name.as_deref()].into_iter().flatten()
}

/// Reads the model in `files`, without what is ignored and without its collision meshes.
pub(super) fn read_visible(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let with_parts = || format::read(files, &LoadOptions { parts: true, ..options.clone() });
    let mut model = if options.ignore.is_empty() {
        format::read(files, options)?
    } else {
        ignore(with_parts()?, &options.ignore)?
    };
    if model.parts.is_none() {
        let mut groups = model.group_names.iter().flat_map(|name| name.split(' '));
        if groups.any(is_collision_name) {
            // Keeping groups apart slows a read, so only these files pay for it.
            drop(model);
            model = with_parts()?;
        } else if model
            .draws
            .iter()
            .flat_map(|draw| own_names(&model, draw))
            .any(once_each(is_collision_name))
        {
            let part = |draw: usize| Part { name: None, draws: draw..draw + 1, subset: None };
            model.parts = Some((0..model.draws.len()).map(part).collect());
        }
    }
    let model = without_collision_meshes(model)?;
    Ok(if options.parts { model } else { Model { parts: None, ..model } })
}

/// `model`, which has its parts, without what `globs` name.
fn ignore(model: Model, globs: &[String]) -> Result<Model> {
    model.ensure_geometry()?;
    let (matches, mut is_used) = (matcher(globs)?, vec![false; globs.len()]);
    let mut model = model.without_named(once_each(|name| {
        let matched = matches(name);
        matched.iter().for_each(|glob| is_used[*glob] = true);
        !matched.is_empty()
    }))?;
    let is_left = model.vertex_count(&model.draws) > 0;
    require!(is_left, NoGeometry, "no geometry: all of the model is ignored");
    let unused = globs.iter().zip(is_used).filter(|(_, is_used)| !is_used);
    model.unmatched_globs = unused.map(|(glob, _)| glob.clone()).collect();
    Ok(model)
}

/// Collision meshes are kept if the model has no other geometry.
fn without_collision_meshes(model: Model) -> Result<Model> {
    let parts = model.parts.as_deref().unwrap_or_default();
    let draws = |part: &Part| &model.draws[part.draws.clone()];
    let mut is_named = once_each(is_collision_name);
    let is_collision = |part: &Part| {
        let own = draws(part).iter().flat_map(|draw| own_names(&model, draw));
        part.names().chain(own).any(&mut is_named)
    };
    let is_out: Vec<bool> = parts.iter().map(is_collision).collect();
    let mut others = parts.iter().zip(&is_out).filter(|(_, is_out)| !**is_out);
    let has_others = others.any(|(part, _)| model.vertex_count(draws(part)) > 0);
    if has_others { model.without_parts(&is_out) } else { Ok(model) }
}

#[cfg(test)]
mod tests {
    use crate::LoadOptions;

    #[test]
    fn globs_that_match_no_name_are_kept() {
        let ignore = ["lid", "hinge*", "SHADOW", "lod?", "pot lid"].map(String::from).into();
        let options = LoadOptions { ignore, ..LoadOptions::default() };
        let file = "v 0 0 0\no pot\np 1\no lid\ng shadow lod1\np 1\n";
        let model = crate::load_bytes("a.obj", file, &options, |_| unreachable!()).unwrap();
        assert_eq!(model.unmatched_globs, ["hinge*", "pot lid"]);
    }
}
