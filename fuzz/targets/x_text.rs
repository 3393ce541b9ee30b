//! The body of a text .x file.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check("a.x", &[b"xof 0303txt 0032", data]));
