//! FBX, as text or binary.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    bsphere_fuzz::check("a.fbx", &[data]);
    bsphere_fuzz::check("a.fbx", &[b"Kaydara FBX Binary  \0\x1a\0", data]);
});
