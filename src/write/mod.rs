//! The output formats. Each turns records into bytes, and keeps names from files inert.

pub(crate) mod csv;
pub(crate) mod depfile;
pub(crate) mod glb;
pub(crate) mod gltf;
pub(crate) mod header;
pub(crate) mod json;
pub(crate) mod rows;
pub(crate) mod table;

use std::borrow::Cow;

/// Whether a terminal or an editor would act on `c` instead of showing it.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with its control characters spelt out.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let spelt =
        |c: char| if is_control(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spelt).collect()
}

/// `value` to so many significant digits, for people.
pub(crate) fn rounded(value: f32, digits: usize) -> String {
    let size = value.abs();
    if size != 0.0 && !(1e-4..1e7).contains(&size) {
        return format!("{value:.*e}", digits - 1);
    }
    let whole_digits = if size == 0.0 { 1 } else { size.log10().floor() as isize + 1 };
    format!("{value:.*}", digits.saturating_add_signed(-whole_digits))
}
