//! A `t` or `b` for the form, and then MSZIP blocks.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| bsphere_fuzz::check(
    "a.x",
    &[b"xof 0303", data.get(..1).unwrap_or(b"b"), b"zip0032", data.get(1..).unwrap_or_default()]
));
