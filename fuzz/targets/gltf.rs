//! glTF or GLB, with its accessors and decoders.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check("a.glb", &[data]));
