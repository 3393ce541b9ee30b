//! The marks by which bsphere knows its own files from their first bytes.

use crate::text;

/// The `Software` entry of a PNG preview, and the generator of a GLB preview.
pub(crate) const PREVIEW: &str = "bsphere preview";

/// Whether `head` starts as `signature` does, for as far as both go. A file that was cut short, or
/// that Git left with a conflict, is still ours.
pub(super) fn starts_as(head: &[u8], signature: &str) -> bool {
    let text = text::decode(head).0;
    let text = match text.strip_prefix("<<<<<<< ") {
        Some(conflict) => conflict.split_once('\n').map_or("", |(_, rest)| rest),
        None => &text,
    };
    let visible = |c: &char| !c.is_whitespace() && *c != '\0';
    let mut pairs = text.chars().filter(visible).zip(signature.chars().filter(visible)).peekable();
    pairs.peek().is_some() && pairs.all(|(found, wanted)| found == wanted)
}

pub(crate) fn is_record(head: &[u8]) -> bool {
    starts_as(head, r#"{"format": "bsphere", "version":"#)
}

/// Whether `head` is the start of a preview's PNG or page.
pub(crate) fn is_picture(head: &[u8]) -> bool {
    let has = |mark: &str| memchr::memmem::find(&head[..head.len().min(512)], mark.as_bytes());
    if head.starts_with(b"\x89PNG") {
        return has(&format!("tEXtSoftware\0{PREVIEW}")).is_some();
    }
    head.starts_with(b"<!doctype html>") && has("<title>Bounding spheres</title>").is_some()
}
