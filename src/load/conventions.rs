//! What Unreal and Godot read from the name of a node or a mesh.

use crate::model::Form;

/// What a name makes of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Collision for the mesh whose name follows the prefix. It is not drawn.
    Unreal(Form),
    /// A body that Godot's importer makes.
    Godot { form: Form, is_drawn: bool },
    /// Neither model nor collider. If it `is_inherited`, nor is what hangs from it.
    Neither { is_inherited: bool },
}

const PREFIXES: [(&str, Form); 4] =
    [("ubx_", Form::Box), ("usp_", Form::Sphere), ("ucp_", Form::Capsule), ("ucx_", Form::Hull)];

const SUFFIXES: [(&str, Role); 8] = [
    ("noimp", Role::Neither { is_inherited: true }),
    ("colonly", Role::Godot { form: Form::Mesh, is_drawn: false }),
    ("convcolonly", Role::Godot { form: Form::Hull, is_drawn: false }),
    ("rigid", Role::Godot { form: Form::Hull, is_drawn: true }),
    ("col", Role::Godot { form: Form::Mesh, is_drawn: true }),
    ("convcol", Role::Godot { form: Form::Hull, is_drawn: true }),
    ("navmesh", Role::Neither { is_inherited: false }),
    ("occonly", Role::Neither { is_inherited: false }),
];

/// `None` for an ordinary name.
pub(crate) fn role(name: &str) -> Option<Role> {
    if !name.contains(['_', '-', '$']) {
        return None;
    }
    let name = name.to_ascii_lowercase();
    // Godot passes over the numbers of copies, as in `wall-colonly.001`.
    let bare = name.trim_end_matches(|c| matches!(c, '0'..='9' | '.' | '_' | ..=' '));
    let has_suffix = |suffix: &str| {
        bare.strip_suffix(suffix).is_some_and(|rest| rest.ends_with(['-', '_']))
            || bare.split('$').skip(1).any(|rest| rest.starts_with(suffix))
    };
    let suffix = SUFFIXES.into_iter().find(|(suffix, _)| has_suffix(suffix)).map(|it| it.1);
    let prefix = PREFIXES.into_iter().find(|(prefix, _)| name.starts_with(prefix));
    let level = without_copy_number(&name).rsplit_once("_lod").map(|(_, level)| level);
    let is_reduced = level.is_some_and(|it| is_number(it) && it.contains(|digit| digit != '0'));
    match suffix {
        // `UCX_wall_col` is Unreal's collision for `wall_col`.
        Some(Role::Godot { is_drawn: true, .. }) | None if prefix.is_some() || is_reduced => {
            Some(prefix.map_or(Role::Neither { is_inherited: true }, |it| Role::Unreal(it.1)))
        }
        suffix => suffix,
    }
}

/// The names that an Unreal collision mesh may be for, in lower case and the likeliest first.
pub(super) fn targets(name: &str) -> Vec<String> {
    let name = name[PREFIXES[0].0.len()..].to_lowercase();
    let plain = without_copy_number(&name);
    let unnumbered = plain.rsplit_once('_').filter(|(_, number)| is_number(number));
    unnumbered.map(|it| it.0).into_iter().chain([&name, plain]).map(str::to_owned).collect()
}

/// The names by which an Unreal collision mesh may refer to a mesh of this name.
pub(super) fn aliases(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    name.strip_suffix("_lod0").map(str::to_owned).into_iter().chain([name]).collect()
}

/// Without what Blender adds to the name of a copy, such as `.001`.
fn without_copy_number(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, number)| is_number(number)).map_or(name, |it| it.0)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
