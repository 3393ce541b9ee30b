//! Numbers in text formats.

const EACH_BYTE: u64 = u64::MAX / 255;
const POWERS_OF_TEN: [u32; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
const DIVISORS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// One to seven digits, read without a branch for each. `None` also near the end of the text.
#[inline(always)]
pub(super) fn few_digits(text: &[u8]) -> Option<(u32, usize)> {
    let digits = u64::from_le_bytes(*text.first_chunk()?).wrapping_sub(EACH_BYTE * u64::from(b'0'));
    let len @ 1..8 = (non_digits(digits).trailing_zeros() / 8) as usize else { return None };
    Some((eight_digits(digits << (64 - 8 * len)), len))
}

/// The top bit of the first byte of `digits` that is over 9, and perhaps of later ones.
#[inline(always)]
fn non_digits(digits: u64) -> u64 {
    (digits | digits.wrapping_add(EACH_BYTE * (0x7f - 9))) & (EACH_BYTE * 0x80)
}

/// The number whose digits are the bytes of `digits`: pairs, then fours, then all eight.
#[inline(always)]
fn eight_digits(digits: u64) -> u32 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

/// The float that `text` starts with, correctly rounded, and its length.
#[inline(always)]
pub(super) fn float(text: &[u8]) -> Option<(f32, usize)> {
    plain_decimal(text).or_else(|| any_float(text))
}

/// The form that nearly all exporters write, such as `-12.345678`.
#[inline(always)]
fn plain_decimal(text: &[u8]) -> Option<(f32, usize)> {
    let sign = usize::from(*text.first()? == b'-');
    let (whole, whole_len) = few_digits(&text[sign..])?;
    let after_point = text[sign + whole_len..].strip_prefix(b".")?;
    let (fraction, fraction_len) = few_digits(after_point)?;
    let scale = POWERS_OF_TEN[fraction_len];
    let value =
        quotient(i64::from(whole) * i64::from(scale) + i64::from(fraction), scale.into(), sign)?;
    let has_exponent = matches!(after_point[fraction_len], b'e' | b'E');
    (!has_exponent).then_some((value, sign + whole_len + 1 + fraction_len))
}

/// The form of C's `%e`, such as `-1.234567e+01`, which STL prescribes. Its length is fixed, so the
/// next number need not wait for this one.
#[inline(always)]
pub(super) fn scientific(text: &[u8]) -> Option<(f32, usize)> {
    let sign = usize::from(*text.first()? == b'-');
    let all @ &[
        first,
        b'.',
        ..,
        b'e' | b'E',
        exponent_sign,
        tens @ b'0'..=b'9',
        ones @ b'0'..=b'9',
        ..=b' ',
    ] = text[sign..].first_chunk::<13>()?
    else {
        return None;
    };
    // A zero and the first digit take the place of that digit and the point.
    let digits =
        u64::from_le_bytes(*all.first_chunk()?) & !0xffff | u64::from(first) << 8 | u64::from(b'0');
    let digits = digits.wrapping_sub(EACH_BYTE * u64::from(b'0'));
    // In ASCII, the comma lies between plus and minus.
    let (direction, shift) = (
        isize::from(exponent_sign) - isize::from(b','),
        isize::from((tens - b'0') * 10 + (ones - b'0')),
    );
    if non_digits(digits) != 0 || direction.abs() != 1 {
        return None;
    }
    let divisor = DIVISORS.get(6usize.wrapping_add_signed(direction * shift))?;
    Some((quotient(eight_digits(digits).into(), *divisor, sign)?, sign + 12))
}

/// Both numbers are exact, so their quotient is correctly rounded. Rounding it again is wrong only if
/// it fell halfway between two `f32`, which gives `None`.
#[inline(always)]
fn quotient(digits: i64, divisor: f64, sign: usize) -> Option<f32> {
    let value = digits as f64 / divisor;
    let halfway = value.to_bits() & ((1 << 29) - 1) == 1 << 28;
    (!halfway).then_some(f32::from_bits((value as f32).to_bits() | (sign as u32) << 31))
}

#[inline(never)]
fn any_float(text: &[u8]) -> Option<(f32, usize)> {
    let (value, len) = fast_float2::parse_partial::<f32, _>(text).ok()?;
    Some(if text.get(len) == Some(&b'#') {
        microsoft_special(text, value, len)
    } else {
        (value, len)
    })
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
    few_digits(text).or_else(|| {
        let mut value: u32 = 0;
        let mut len = 0;
        while let Some(digit @ 0..=9) = text.get(len).map(|byte| byte.wrapping_sub(b'0')) {
            value = value.checked_mul(10)?.checked_add(digit.into())?;
            len += 1;
        }
        (len > 0).then_some((value, len))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_those_of_the_standard_library() {
        assert_eq!(scientific(b"-1.234500e+02\n"), Some((-123.45, 13)));
        let rng = &mut fastrand::Rng::with_seed(0);
        let mut digits = || (0..rng.usize(1..=10)).map(|_| rng.digit(10)).collect::<String>();
        let (mut plain, mut fixed_width) = (0, 0);
        for round in 0..100_000 {
            let (whole, fraction) = (digits(), digits());
            let end = [" 1234567", "/", ":1234567", "\u{e9}1234567", ""][round % 5];
            let integer = whole.parse().ok().map(|value| (value, whole.len()));
            assert_eq!(unsigned(format!("{whole}{end}").as_bytes()), integer);
            let text = format!(
                "{}{whole}.{fraction}{}",
                ["", "-"][round % 2],
                ["", "", "e-3", "e+02", "E-07", "e-12", "e+001"][round % 7]
            );
            let expected = (text.parse().unwrap(), text.len());
            assert_eq!(float(format!("{text}{end}").as_bytes()), Some(expected), "{text}");
            plain += usize::from(plain_decimal(format!("{text}{end}").as_bytes()).is_some());
            let text = format!(
                "{}{}.{fraction:0<6.6}e{:+03}",
                ["", "-"][round % 2],
                &whole[..1],
                round as i32 % 23 - 12
            );
            if let Some(fast) = scientific(format!("{text} ").as_bytes()) {
                assert_eq!(fast, (text.parse().unwrap(), text.len()), "{text}");
                fixed_width += 1;
            }
        }
        // The fast paths may decline, so they must be seen to take their own forms. Plain decimals
        // are 2 in 7, half have few enough digits, and 3 in 5 have enough text after them. Of the
        // 23 exponents, 16 are in the table.
        assert!(plain > 8_000, "{plain}");
        assert!(fixed_width > 69_000, "{fixed_width}");
    }
}
