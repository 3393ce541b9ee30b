//! The material libraries that a file names, and their textures.

use anyhow::Result;

use crate::load::text::{self, is_among};
use crate::load::{Files, NameEncoding};

pub(in crate::load) fn references(files: &Files<'_>) -> Result<Vec<Vec<u8>>> {
    let libraries = named(&files.model().load()?, |keyword| is_among("mtllib maplib", keyword));
    let mut all = libraries.clone();
    for library in libraries {
        let library = NameEncoding::default().decode(&library).replace('\\', "/");
        let Ok(file) = files.open_beside(&library) else { continue };
        let folder = &library.as_bytes()[..library.rfind('/').map_or(0, |slash| slash + 1)];
        let is_map = |keyword: &[u8]| {
            keyword.to_ascii_lowercase().starts_with(b"map_")
                || is_among("bump disp decal refl norm", keyword)
        };
        // Readers disagree on whether a texture is found from the library or from the model.
        for texture in named(&file.load()?, is_map) {
            all.extend([[folder, &texture].concat(), texture]);
        }
    }
    Ok(all)
}

/// What may be a file's name in the statements whose keyword is `wanted`. Names have spaces in
/// them, stand in lists and follow options, so each word is taken, and the rest of the line from it.
fn named(bytes: &[u8], wanted: impl Fn(&[u8]) -> bool) -> Vec<Vec<u8>> {
    const MOST_WORDS: usize = 32;
    let mut names = Vec::new();
    for line in text::narrow(bytes).split(|byte| b"\n\r".contains(byte)) {
        let (keyword, mut rest) = first_word(line.trim_ascii());
        // Nearly every line is a vertex or a face.
        if keyword.len() < 4 || !wanted(keyword) {
            continue;
        }
        for _ in 0..MOST_WORDS {
            let (word, after) = first_word(rest);
            names.extend([rest, word].into_iter().filter(|name| !name.is_empty()).map(unquoted));
            rest = after;
        }
    }
    names
}

fn unquoted(name: &[u8]) -> Vec<u8> {
    name.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(name).to_vec()
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().take_while(|byte| **byte > b' ').count());
    (word, rest.trim_ascii_start())
}
