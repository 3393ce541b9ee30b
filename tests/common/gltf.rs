//! Builds small glTF files.

use base64::prelude::*;
use serde_json::{Value, json};

pub const TETRAHEDRON: [f32; 12] = [-1.0, 0.0, 0.5, 2.0, -0.5, 0.0, 0.5, 3.0, -1.0, 0.0, 0.25, 2.5];

pub trait Component: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! components {
    ($($type:ty = $code:literal),*) => { $(impl Component for $type { const CODE: u32 = $code; })* };
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl Gltf {
    /// One node that draws one primitive, whose positions are accessor 0.
    pub fn of<T: Component>(positions: &[T]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, bin: Vec::new() };
        gltf.accessor(positions, 3);
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let items = items.as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view<T: Component>(&mut self, numbers: &[T]) -> usize {
        let view =
            json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": size_of_val(numbers)});
        self.bin.extend_from_slice(bytemuck::cast_slice(numbers));
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Component>(&mut self, numbers: &[T], width: usize) -> usize {
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let (view, count) = (self.view(numbers), numbers.len() / width);
        let accessor =
            json!({"bufferView": view, "componentType": T::CODE, "count": count, "type": shape});
        self.push("accessors", accessor)
    }

    /// As JSON whose buffer is at `uri`.
    pub fn with_uri(&self, uri: &str) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bin.len(), "uri": uri}]);
        serde_json::to_vec_pretty(&json).unwrap()
    }

    pub fn embedded(&self) -> Vec<u8> {
        self.with_uri(&format!(
            "data:application/octet-stream;base64,{}",
            BASE64_STANDARD.encode(&self.bin)
        ))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bin.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |size: usize| (size as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + text.len() + self.bin.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.bin.len()), b"BIN\0", &self.bin].concat()
    }
}
