//! Names that are not UTF-8. `ufbx` replaces their bytes, and keeps them only in its document tree,
//! for which a file with such names is parsed again.

use std::collections::HashMap;

use anyhow::Result;
use ufbx::{Element, LoadOpts};

use super::parse;
use crate::load::{Blob, LoadOptions};
use crate::model::{Model, Name};

/// Decodes such names of nodes and clips anew. `places` has a node of `model` for each of the file's.
pub(super) fn restore_names(
    file: &Blob,
    options: &LoadOptions,
    places: &[Option<usize>],
    model: &mut Model,
) -> Result<()> {
    let nodes = model.nodes.iter().map(|node| node.name.as_deref());
    let clips = model.clips.iter().flatten().map(|clip| clip.name.as_deref());
    if !nodes.chain(clips).flatten().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        return Ok(());
    }
    let ignore_animation = !options.clips;
    let scene =
        parse(file, LoadOpts { retain_dom: true, ignore_animation, ..LoadOpts::default() })?;
    let (encoding, mut all) = (options.name_encoding, Vec::new());
    // A node's name is shared with its helpers, draws and parts, and so is known by its address.
    let mut renamed: HashMap<*const u8, Name> = HashMap::new();
    for (node, place) in scene.nodes.iter().zip(places) {
        let old = place.and_then(|place| model.nodes[place].name.as_ref());
        if let Some((old, stored)) = old.zip(stored_name(&node.element)) {
            renamed.insert(old.as_ptr(), encoding.decode(stored).into());
            all.push(stored);
        }
    }
    let nodes = model.nodes.iter_mut().map(|node| &mut node.name);
    let draws = model.draws.iter_mut().map(|draw| &mut draw.name);
    let parts = model.parts.iter_mut().flatten().map(|part| &mut part.name);
    for name in nodes.chain(draws).chain(parts).flatten() {
        if let Some(new) = renamed.get(&name.as_ptr()) {
            *name = new.clone();
        }
    }
    for (stack, clip) in scene.anim_stacks.iter().zip(model.clips.iter_mut().flatten()) {
        if let Some(stored) = stored_name(&stack.element) {
            clip.name = Some(encoding.decode(stored));
            all.push(stored);
        }
    }
    model.warnings.extend(encoding.warning(all));
    Ok(())
}

/// The bytes of the name of `element`, if they are not UTF-8.
fn stored_name(element: &Element) -> Option<&[u8]> {
    let mut values = element.dom_node.as_ref()?.values.iter().map(|value| &value.value_blob[..]);
    let stored = values.find(|bytes| str::from_utf8(bytes).is_err())?;
    // Its class follows it in a binary file, and precedes it in a text.
    let find = |separator: &[u8]| memchr::memmem::find(stored, separator);
    Some(match (find(b"\0\x01"), find(b"::")) {
        (Some(end), _) => &stored[..end],
        (None, Some(end)) => &stored[end + 2..],
        (None, None) => stored,
    })
}
