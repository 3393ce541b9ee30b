//! PLY, after its first line.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check("a.ply", &[b"ply\n", data]));
