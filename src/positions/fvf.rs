//! Direct3D 9's flexible vertex formats.

use std::str::FromStr;

const POSITION_MASK: u32 = 0x400e;
const NORMAL: u32 = 0x10;
const PSIZE: u32 = 0x20;
const DIFFUSE: u32 = 0x40;
const SPECULAR: u32 = 0x80;
const TEX_COUNT_MASK: u32 = 0xf00;

/// The kinds of position: name, code and size in bytes.
const POSITIONS: [(&str, u32, usize); 8] = [
    ("XYZ", 0x2, 12),
    ("XYZRHW", 0x4, 16),
    ("XYZB1", 0x6, 16),
    ("XYZB2", 0x8, 20),
    ("XYZB3", 0xa, 24),
    ("XYZB4", 0xc, 28),
    ("XYZB5", 0xe, 32),
    ("XYZW", 0x4002, 16),
];

/// The single-bit flags: name, bit and size in bytes.
const FLAGS: [(&str, u32, usize); 7] = [
    ("NORMAL", NORMAL, 12),
    ("PSIZE", PSIZE, 4),
    ("DIFFUSE", DIFFUSE, 4),
    ("SPECULAR", SPECULAR, 4),
    ("LASTBETA_UBYTE4", 0x1000, 0),
    ("LASTBETA_D3DCOLOR", 0x8000, 0),
    ("RESERVED0", 0x1, 0),
];

/// The floats in a texture coordinate, by its two-bit size code.
const TEX_FLOATS: [usize; 4] = [2, 3, 4, 1];

/// A flexible vertex format code. The position, if there is one, starts the vertex.
///
/// Parses from a number (`0x112`, `274`) or from flags (`XYZ|NORMAL|TEX1`), in any case and with or
/// without `D3DFVF_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fvf(pub(crate) u32);

impl Fvf {
    /// The bytes in one vertex, as `D3DXGetFVFVertexSize` gives them. Like it, validates nothing.
    pub(crate) fn vertex_size(self) -> usize {
        let flags = FLAGS.iter().filter(|(_, bit, _)| self.0 & bit != 0).map(|(.., size)| size);
        let textures = (0..(self.0 & TEX_COUNT_MASK) >> 8).map(|set| {
            let code = self.0.checked_shr(16 + 2 * set).unwrap_or(0) & 3;
            4 * TEX_FLOATS[code as usize]
        });
        self.position_size() + flags.sum::<usize>() + textures.sum::<usize>()
    }

    /// The bytes of the position and its blend weights; 0 without a position.
    pub(crate) fn position_size(self) -> usize {
        let kind = POSITIONS.iter().find(|(_, code, _)| *code == self.0 & POSITION_MASK);
        kind.map_or(0, |(.., size)| *size)
    }
}

/// Text that is not an [`Fvf`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ParseFvfError(String);

impl FromStr for Fvf {
    type Err = ParseFvfError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut code = 0;
        for word in text.split('|').map(str::trim) {
            let upper = word.to_ascii_uppercase();
            let bits = flag(upper.strip_prefix("D3DFVF_").unwrap_or(&upper)).ok_or_else(|| {
                ParseFvfError(format!("'{word}' is no FVF flag; write 0x112 or 'XYZ|NORMAL|TEX1'"))
            })?;
            // These fields hold numbers: TEX1|TEX2 would silently mean TEX3.
            for field in [POSITION_MASK, TEX_COUNT_MASK] {
                if code & field != 0 && bits & field != 0 {
                    return Err(ParseFvfError(format!(
                        "'{word}' clashes with an earlier flag: give one XYZ kind and one TEXn"
                    )));
                }
            }
            code |= bits;
        }
        Ok(Self(code))
    }
}

/// The bits of one upper-case flag or number.
fn flag(word: &str) -> Option<u32> {
    if let Some((_, bits, _)) = POSITIONS.iter().chain(&FLAGS).find(|(name, ..)| *name == word) {
        Some(*bits)
    } else if let Some(rest) = word.strip_prefix("TEXCOORDSIZE") {
        let (floats, set) = rest.strip_suffix(')')?.split_once('(')?;
        let code = TEX_FLOATS.iter().position(|n| floats.parse() == Ok(*n))?;
        let set: u32 = set.trim().parse().ok().filter(|set| *set < 8)?;
        Some((code as u32) << (16 + 2 * set))
    } else if let Some(sets) = word.strip_prefix("TEX") {
        sets.parse().ok().filter(|sets: &u32| *sets <= 8).map(|sets| sets << 8)
    } else if let Some(hex) = word.strip_prefix("0X") {
        u32::from_str_radix(hex, 16).ok()
    } else {
        word.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fvf_sizes_and_names_are_the_recorded_ones() {
        let recorded = include_str!("../../tests/data/d3dx-vectors.json");
        let recorded: serde_json::Value = serde_json::from_str(recorded).unwrap();
        for case in recorded["fvf"].as_array().unwrap() {
            let fvf = Fvf(u32::from_str_radix(&case["fvf"].as_str().unwrap()[2..], 16).unwrap());
            assert_eq!(fvf.vertex_size(), case["size"], "{case}");
            assert_eq!(case["fvf"].as_str().unwrap().parse(), Ok(fvf));
            let flags = case["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap());
            let flags = flags.collect::<Vec<_>>().join(" | d3dfvf_");
            assert!(flags.is_empty() || flags.parse() == Ok(fvf), "{case}");
        }
        for text in ["", "XYZ|", "XYZ|TEX9", "XYZ|TEX1|TEX2", "XYZ|XYZRHW", "COLOUR"] {
            assert!(text.parse::<Fvf>().is_err(), "{text}");
        }
    }
}
