use bsphere::RawLayout;

use crate::*;

fn raw(
    name: &str,
    bytes: &[u8],
    offset: usize,
    stride: usize,
    count: Option<usize>,
) -> Result<Model, Error> {
    let mut options = LoadOptions::default();
    options.raw = Some(RawLayout { offset, stride, count });
    load_with(name, bytes, &options)
}

#[test]
fn offset_stride_and_count_pick_the_positions() {
    let floats: Vec<f32> = (0..10).map(|n| n as f32).collect();
    let bytes = bytemuck::cast_slice(&floats);
    assert_points(raw("a.vb", bytes, 0, 20, None), &[[0.0, 1.0, 2.0], [5.0, 6.0, 7.0]]);
    assert_points(raw("a.vb", bytes, 4, 20, None), &[[1.0, 2.0, 3.0], [6.0, 7.0, 8.0]]);
    assert_points(raw("a.vb", bytes, 8, 16, None), &[[2.0, 3.0, 4.0], [6.0, 7.0, 8.0]]);
    assert_points(raw("a.vb", &bytes[3..], 1, 12, Some(1)), &[[1.0, 2.0, 3.0]]);
    assert_refused(raw("a.vb", bytes, 0, 12, None), "not a whole number of vertices");
    assert_refused(raw("a.vb", bytes, 0, 12, Some(4)), "does not fit in 40 bytes");
    assert_refused(raw("a.vb", bytes, 0, 12, Some(usize::MAX)), "does not fit in 40 bytes");
    assert_refused(raw("a.vb", bytes, 0, 8, None), "stride 8");
    assert_refused(raw("a.vb", bytes, 32, 12, None), "no position fits");
    assert_refused(raw("a.vb", bytes, 0, 12, Some(0)), "no vertices");
    assert_refused(load("a.vb", bytes), "not OBJ");
}

#[test]
fn a_layout_never_changes_how_a_model_is_read() {
    for name in ["a.obj", "a.txt"] {
        assert_points(raw(name, b"v 1 2 3    \n", 0, 12, None), &[[1.0, 2.0, 3.0]]);
    }
    assert_refused(raw("a.glb", &[1; 12], 0, 12, None), "not glTF");
}
