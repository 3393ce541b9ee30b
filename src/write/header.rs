//! A C header with a constant for each sphere.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::rows::rows;
use crate::collider::{Collider, Fit, path_text};

const TYPE: &str = "\
#ifndef BSPHERE_COLLIDER_DEFINED
#define BSPHERE_COLLIDER_DEFINED
typedef struct bsphere_collider {
    float center[3];
    float radius;
} bsphere_collider;
#endif
";

/// The header that is to be saved as `path`.
pub(crate) fn render(models: &[Collider], path: &Path) -> Vec<u8> {
    let mut spheres: Vec<(String, &str, Fit)> = Vec::new();
    for model in models {
        for (number, row) in rows(model).enumerate() {
            let label = if number == 0 { String::new() } else { row.label() };
            spheres.push((label.clone(), &model.path, row.sphere));
            spheres.extend(
                row.others
                    .iter()
                    .map(|fit| (format!("{label} {}", fit.method), &*model.path, *fit)),
            );
        }
    }
    let full_name = |label: &str, model: &str| format!("{model} {label}");
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (label, model, _) in &spheres {
        *uses.entry(identifier(&full_name(label, model))).or_default() += 1;
    }
    let guard =
        identifier(&path_text(path.file_name().unwrap_or_default().as_ref())).to_uppercase();
    let mut text = format!(
        "/* Written by bsphere. Edits will be overwritten. */\n\
         #ifndef BSPHERE_MANIFEST{guard}\n#define BSPHERE_MANIFEST{guard}\n\n{TYPE}\n"
    );
    for (label, model, Fit { center, radius, .. }) in &spheres {
        let full_name = full_name(label, model);
        let mut name = identifier(&full_name);
        // All who share a name lose it, so that a new model never takes over an old one's constant.
        if uses[&name] > 1 {
            let _ = write!(name, "_{:016x}", xxh3_64(full_name.as_bytes()));
        }
        let [x, y, z] = center.to_array();
        let _ = writeln!(
            text,
            "static const bsphere_collider collider{name} = {{{{{x:?}f, {y:?}f, {z:?}f}}, {radius:?}f}};"
        );
    }
    (text + "\n#endif\n").into_bytes()
}

/// The words of `text` in lower case, each after an underscore. Other scripts give their code points.
fn identifier(text: &str) -> String {
    let mut name = String::new();
    for word in text
        .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        name.push('_');
        for c in word.chars() {
            let _ = if c.is_ascii() {
                write!(name, "{}", c.to_ascii_lowercase())
            } else {
                write!(name, "u{:x}", u32::from(c))
            };
        }
    }
    name
}
