//! STL, as text or binary.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check("a.stl", &[data]));
