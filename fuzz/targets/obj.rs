//! OBJ text.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check("a.obj", &[data]));
