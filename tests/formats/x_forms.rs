//! Writes one list of tokens in every form of .x.

use crate::mszip::mszip;

/// Words, braces, integers, and floats with a point, separated by spaces.
pub fn sample() -> String {
    "Frame f { FrameTransformMatrix { 2. 0. 0. 0. 0. 2. 0. 0. 0. 0. 2. 0. 1. 0. 0. 1. } \
     Mesh m { 3 0. 0. 0. 1. 0. 0. 0. 1.5 0. 1 3 0 1 2 \
     MeshNormals { 1 0. 0. 1. 1 3 0 0 0 } Odd { 7 Deeper { } { f } } } }"
        .to_owned()
}

fn text(tokens: &str) -> Vec<u8> {
    let end = |word: &str| if word.parse::<f64>().is_ok() { ";" } else { "\n" };
    tokens.split_whitespace().flat_map(|word| [word, end(word)]).collect::<String>().into()
}

fn binary(tokens: &str, doubles: bool) -> Vec<u8> {
    let kind = |word: &str| match word {
        "{" => 10u16,
        "}" => 11,
        _ if word.parse::<u32>().is_ok() => 6,
        _ if word.parse::<f64>().is_ok() => 7,
        _ => 1,
    };
    let mut bytes = Vec::new();
    let words: Vec<&str> = tokens.split_whitespace().collect();
    for run in words.chunk_by(|a, b| kind(a) == kind(b) && matches!(kind(a), 6 | 7)) {
        let kind = kind(run[0]);
        bytes.extend(kind.to_le_bytes());
        if kind < 10 {
            bytes.extend((if kind == 1 { run[0].len() } else { run.len() } as u32).to_le_bytes());
        }
        for word in run {
            match kind {
                1 => bytes.extend(word.as_bytes()),
                6 => bytes.extend(word.parse::<u32>().unwrap().to_le_bytes()),
                7 if doubles => bytes.extend(word.parse::<f64>().unwrap().to_le_bytes()),
                7 => bytes.extend(word.parse::<f32>().unwrap().to_le_bytes()),
                _ => {}
            }
        }
    }
    bytes
}

pub fn all(tokens: &str) -> Vec<Vec<u8>> {
    let forms = [
        ("txt 0032", text(tokens)),
        ("txt 0064", text(tokens)),
        ("bin 0032", binary(tokens, false)),
        ("bin 0064", binary(tokens, true)),
        ("tzip0032", mszip(&text(tokens))),
        ("bzip0032", mszip(&binary(tokens, false))),
        ("bzip0064", mszip(&binary(tokens, true))),
    ];
    forms.map(|(form, body)| [b"xof 0303", form.as_bytes(), &body].concat()).into()
}
