//! What the names in a model decide.

use anyhow::Result;
use globset::{GlobBuilder, GlobSetBuilder};

use super::text::quote;
use crate::error::{ErrorKind, require};
use crate::model::Model;
use crate::record::Warning;

/// How Unreal and Godot mark a mesh that is only there to collide.
const HELPER_STARTS: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];
const HELPER_ENDS: [&str; 2] = ["-colonly", "-convcolonly"];

/// Whether a name matches one of `globs`, in any case. A glob also matches its own text, since
/// names have brackets in them.
pub(crate) fn matcher(globs: &[String]) -> Result<impl Fn(&str) -> bool + use<>> {
    let mut set = GlobSetBuilder::new();
    for glob in globs.iter().map(|glob| glob.to_lowercase()) {
        for glob in [globset::escape(&glob), glob] {
            let built = GlobBuilder::new(&glob).backslash_escape(false).build();
            set.add(built.map_err(|cause| ErrorKind::InvalidInput.because(cause.to_string()))?);
        }
    }
    let set = set.build()?;
    Ok(move |name: &str| set.is_match(name.to_lowercase()))
}

/// `model`, which has its parts, without what `globs` name.
pub(super) fn ignore(model: Model, globs: &[String]) -> Result<Model> {
    let model = model.without(matcher(globs)?)?;
    require!(!model.draws.is_empty(), NoGeometry, "no geometry: all of the model is ignored");
    Ok(model)
}

pub(super) fn helper_warning(model: &Model) -> Option<Warning> {
    let is_helper = |name: &str| {
        // Blender numbers its copies, as in `wall-colonly.001`.
        let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        HELPER_STARTS.iter().any(|start| name.starts_with(start))
            || HELPER_ENDS.iter().any(|end| bare.ends_with(end))
    };
    let name = model.drawn_names().find(|name| is_helper(name))?;
    let message = format!(
        "{} is named as a collision helper, and is measured with the model",
        quote(name.as_bytes())
    );
    Some(Warning::new("collision-helper", message))
}
