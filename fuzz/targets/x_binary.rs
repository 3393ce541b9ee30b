//! The float size and body of a binary .x file.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check("a.x", &[b"xof 0303bin 00", data]));
