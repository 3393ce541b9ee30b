//! The calls recorded from Wine's D3DX.

use glam::Vec3;
use serde_json::Value;

pub fn cases(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../data/d3dx-vectors.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

pub fn hex(value: &Value) -> u32 {
    u32::from_str_radix(value.as_str().unwrap().trim_start_matches("0x"), 16).unwrap()
}

pub fn float(value: &Value) -> f32 {
    f32::from_bits(hex(value))
}

pub fn vector(value: &Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| float(&value[axis])))
}

pub fn size(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The vertex buffer of a `bounds` case, written out or generated.
pub fn buffer(case: &Value) -> Vec<u8> {
    if let Some(text) = case["buffer_hex"].as_str() {
        let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
        return (0..text.len()).step_by(2).map(byte).collect();
    }
    let generator = &case["generator"];
    let scale = generator["scale"].as_f64().unwrap() as f32;
    let origin = [0, 1, 2].map(|axis| generator["origin"][axis].as_f64().unwrap() as f32);
    let mut state = size(&generator["seed"]) as u32;
    let mut bytes = vec![0; size(&case["count"]) * 12];
    for (float, origin) in bytes.as_chunks_mut().0.iter_mut().zip(origin.iter().cycle()) {
        state = state.wrapping_mul(1664525).wrapping_add(1013904223);
        *float = ((state >> 16) as f32 * scale + origin).to_le_bytes();
    }
    bytes
}
