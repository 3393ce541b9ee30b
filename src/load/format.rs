//! Tells what a file is from its content, and says so when it is not a model that we read.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Files, RawLayout, number, text};

/// How much of a file is looked at.
const HEAD: usize = 8192;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Obj,
    /// glTF, GLB or VRM.
    Gltf,
    X,
    Raw(RawLayout),
}

impl Format {
    /// The format that the extension of `path` stands for, in any case.
    pub(crate) fn by_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "obj" => Some(Self::Obj),
            "gltf" | "glb" | "vrm" => Some(Self::Gltf),
            "x" => Some(Self::X),
            _ => None,
        }
    }
}

/// The starts of files that people mistake for ours.
const FOREIGN: [(&[u8], &str); 15] = [
    (b"Kaydara FBX Binary", "an FBX file"),
    (b"; FBX", "an FBX file"),
    (b"ply\n", "a PLY file"),
    (b"ply\r", "a PLY file"),
    (b"solid ", "an STL file"),
    (b"solid\n", "an STL file"),
    (b"solid\r", "an STL file"),
    (b"BLENDER", "a Blender file"),
    (b"PXR-USDC", "a USD file"),
    (b"#usda ", "a USD file"),
    (b"PK\x03\x04", "a ZIP archive"),
    (b"\x1f\x8b\x08", "a gzip archive"),
    (b"\x89PNG", "a PNG image"),
    (b"\x7fELF", "a linker's object file (ELF)"),
    (b"\xcf\xfa\xed\xfe", "a linker's object file (Mach-O)"),
];

pub(crate) fn detect(files: &Files, raw: Option<&RawLayout>) -> Result<Format> {
    let size = files.model().len();
    ensure!(size > 0, "the file is empty");
    let bytes = files.model().peek(0, HEAD)?;
    let head = text::narrow(&bytes);
    let named = Format::by_extension(files.path());
    // DOS editors end a file with Ctrl-Z, and some exporters with zeros.
    let body = &head[..head.iter().rposition(|byte| *byte > b' ').unwrap_or(0)];
    let is_text = head.first() >= Some(&b'\t') && !body.iter().any(|byte| *byte < b'\t');
    let start = head.trim_ascii_start();

    refuse_lfs_pointer(start)?;
    if bytes.starts_with(b"glTF") {
        return Ok(Format::Gltf);
    } else if start.starts_with(b"xof ") {
        return Ok(Format::X);
    } else if is_text && is_json(start) {
        return Ok(Format::Gltf);
    } else if (is_text || named.is_some()) && has_obj_vertex(&head) {
        return Ok(Format::Obj);
    }
    let magic = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, what)| *what);
    // An offset says that the user knows of a header.
    if let (None, Some(layout)) = (named, raw)
        && (magic.is_none() || layout.offset > 0)
    {
        return Ok(Format::Raw(*layout));
    }
    if let Some(what) = magic.or_else(|| guess_foreign(files.path(), &bytes, start, size)) {
        bail!("this is {what}; bsphere reads OBJ, glTF and DirectX .x");
    }
    text::refuse_utf32(&bytes)?;
    match named {
        _ if size <= HEAD && start.is_empty() => bail!("the file is empty but for blank space"),
        Some(Format::Obj) if is_text => Ok(Format::Obj),
        Some(Format::Obj) => bail!("this is binary data, not OBJ text"),
        Some(Format::Gltf) if start.starts_with(b"{") => Ok(Format::Gltf),
        Some(Format::Gltf) => {
            bail!("not glTF, or truncated: it starts with neither 'glTF' nor '{{'")
        }
        Some(_) => bail!("not a DirectX .x file, or truncated: it does not start with 'xof '"),
        None => {
            bail!("not OBJ, glTF or DirectX .x; for a raw vertex buffer, give --stride or --fvf")
        }
    }
}

pub(super) fn refuse_lfs_pointer(start: &[u8]) -> Result<()> {
    let is_pointer = start.starts_with(b"version https://git-lfs");
    ensure!(!is_pointer, "this is a Git LFS pointer, not the file itself; run `git lfs pull`");
    Ok(())
}

fn is_json(start: &[u8]) -> bool {
    start.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
}

fn has_obj_vertex(head: &[u8]) -> bool {
    head.split(|byte| matches!(byte, b'\n' | b'\r')).any(|line| {
        matches!(line.trim_ascii_start(), [b'v', b' ' | b'\t', rest @ ..]
            if number::float(rest.trim_ascii_start()).is_some())
    })
}

/// Foreign formats whose signs are too weak to overrule a raw layout.
fn guess_foreign(path: &Path, bytes: &[u8], start: &[u8], size: usize) -> Option<&'static str> {
    let triangles = bytes.get(80..84).map(bytemuck::pod_read_unaligned::<u32>);
    if triangles.is_some_and(|count| 84 + 50 * u64::from(count) == size as u64) {
        return Some("an STL file");
    }
    // COFF starts with its machine: x86, x64, ARM or ARM64, or none in a big or link-time object.
    let machines: [&[u8]; 5] =
        [b"\x4c\x01", b"\x64\x86", b"\xc4\x01", b"\x64\xaa", b"\0\0\xff\xff"];
    if machines.iter().any(|machine| bytes.starts_with(machine)) {
        return Some("a linker's object file (COFF)");
    }
    if start.starts_with(b"<") {
        return Some("XML or a web page");
    }
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "fbx" => Some("an FBX file"),
        "stl" => Some("an STL file"),
        "ply" => Some("a PLY file"),
        _ => None,
    }
}
