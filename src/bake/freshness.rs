//! The hash by which a stored collider is known to be current.

use anyhow::Result;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::collider::MeasureOptions;
use crate::inputs::settings::Settings;
use crate::load::{Blob, Files, Format, LoadOptions, NameEncoding, TooLarge};
use crate::record::Collider;

/// Raise this whenever the same input could give another record, so that old ones are redone. If
/// only one format is touched, raise its [`Format::revision`].
const ALGORITHMS: u64 = 1;

/// The bytes that are read at a time.
const PIECE: usize = 256 << 10;

/// Whether `stored` is what measuring `files` with `settings` would give.
pub(super) fn is_current(
    stored: &Collider,
    files: &Files<'_>,
    settings: &Settings,
) -> Result<bool> {
    match source_hash(stored, files, settings) {
        Ok(hash) => Ok(Some(hash) == stored.source_hash),
        Err(error) if error.is::<TooLarge>() => Err(error),
        // The model may no longer need the buffer that is missing. Reading it will tell.
        Err(_) => Ok(false),
    }
}

/// Covers the results as well as their sources, so that a record edited by hand is stale too. No
/// path goes in, so that it is the same on every machine.
pub(super) fn source_hash(
    collider: &Collider,
    files: &Files<'_>,
    settings: &Settings,
) -> Result<String> {
    hash_at(version(files), collider, files, settings)
}

/// Whether an earlier version of the algorithms gave `stored` for these `files` and `settings`.
pub(super) fn was_current(stored: &Collider, files: &Files<'_>, settings: &Settings) -> bool {
    (1..version(files))
        .any(|earlier| hash_at(earlier, stored, files, settings).ok() == stored.source_hash)
}

fn version(files: &Files<'_>) -> u64 {
    let format = Format::by_extension(files.path())
        .or_else(|| Format::by_content(files.model(), files.path()));
    ALGORITHMS + format.map_or(0, |format| format.revision)
}

fn hash_at(
    version: u64,
    collider: &Collider,
    files: &Files<'_>,
    settings: &Settings,
) -> Result<String> {
    let mut contents = vec![content_hash(files.model())?];
    for name in &collider.buffers {
        contents.push(content_hash(&files.open_beside(name)?)?);
    }
    files.ensure_unchanged()?;
    // Without `..`, so that a new option cannot be forgotten.
    let Settings {
        load,
        measure: MeasureOptions { methods, conversion, spheres, within, joints, shape },
        bounds: _,
        formats: _,
        body: _,
    } = settings;
    let LoadOptions { scene, parts, clips, raw, skin, name_encoding, ignore, root: _, faces: _ } =
        load;
    let methods: Vec<&str> = methods.iter().map(|method| method.name()).collect();
    let raw = raw.map(|raw| (raw.offset, raw.stride, raw.count));
    let options = (methods, conversion, scene, parts, clips, raw);
    let results =
        Collider { path: String::new(), from_base: false, source_hash: None, ..collider.clone() };
    let mut text = Vec::with_capacity(1024);
    serde_json::to_writer(&mut text, &(version, contents, options, results))?;
    // These count only when set, so that records from releases without them stay current.
    let optional = [
        skin.then(|| "skin".to_owned()),
        (*name_encoding != NameEncoding::default()).then(|| format!("names {name_encoding}")),
        spheres.map(|count| format!("spheres {count}")),
        within.map(|length| format!("within {length}")),
        joints.then(|| "joints".to_owned()),
        shape.map(|shape| format!("shape {}", shape as u8)),
        (!ignore.is_empty()).then(|| format!("ignore {}", serde_json::json!(ignore))),
    ];
    text.extend(optional.into_iter().flatten().flat_map(|option| (option + ";").into_bytes()));
    Ok(format!("{:032x}", xxh3_128(&text)))
}

fn content_hash(blob: &Blob) -> Result<u128> {
    if let Blob::Memory(bytes) = blob {
        return Ok(xxh3_128(bytes));
    }
    let (mut hasher, mut buffer) = (Xxh3Default::new(), vec![0; PIECE]);
    for start in (0..blob.len()).step_by(PIECE) {
        let piece = &mut buffer[..PIECE.min(blob.len() - start)];
        blob.read_at(start, piece)?;
        hasher.update(piece);
    }
    Ok(hasher.digest128())
}
