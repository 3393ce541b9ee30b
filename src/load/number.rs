//! Numbers in text formats.

/// The float that `text` starts with, correctly rounded, and its length.
#[inline(always)]
pub(super) fn float(text: &[u8]) -> Option<(f32, usize)> {
    let (value, len) = fast_float2::parse_partial::<f32, _>(text).ok()?;
    if text.get(len) == Some(&b'#') {
        Some(microsoft_special(text, value, len))
    } else {
        Some((value, len))
    }
}

/// Microsoft's C library prints `1.#INF00`, `-1.#IND00` and `1.#QNAN0`, which must not be taken
/// for a 1 and a comment.
#[cold]
fn microsoft_special(text: &[u8], value: f32, len: usize) -> (f32, usize) {
    let rest = &text[len + 1..];
    let word = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
    if value.abs() != 1.0
        || text[len - 1] != b'.'
        || !matches!(word, [b'I' | b'J' | b'Q' | b'R' | b'S', ..])
    {
        return (value, len);
    }
    let special = if word.starts_with(b"INF") { value * f32::INFINITY } else { f32::NAN };
    (special, len + 1 + word.len())
}

/// The digits that `text` starts with, and how many they are. `None` for none, or too many.
#[inline(always)]
pub(super) fn unsigned(text: &[u8]) -> Option<(u32, usize)> {
    let mut value: u32 = 0;
    let mut len = 0;
    while let Some(digit @ 0..=9) = text.get(len).map(|byte| byte.wrapping_sub(b'0')) {
        value = value.checked_mul(10)?.checked_add(digit.into())?;
        len += 1;
    }
    (len > 0).then_some((value, len))
}
