//! The counted work of fitting clips grows in proportion to the model.

#[path = "../../../tests/common/gltf.rs"]
#[expect(dead_code, reason = "shared with tests that build more kinds of file")]
mod builder;
#[path = "../../../tests/common/growth.rs"]
#[expect(dead_code, reason = "shared with the tests that check the answers")]
mod inputs;

use super::{SampleBudget, fit_counting};
use crate::{LoadOptions, load_bytes};
use builder::{Gltf, TETRAHEDRON};
use inputs::Animated;

/// The animation samples that fitting the clips of `input` takes.
fn work(input: Animated) -> usize {
    let options = LoadOptions { clips: true, ..LoadOptions::default() };
    let model = load_bytes("a.glb", input.glb, &options, |_| unreachable!()).unwrap();
    let budget = SampleBudget { spent: 0.into(), limit: model.sample_limit };
    fit_counting(&model, model.vertices().unwrap().positions(), &budget).unwrap();
    budget.spent.into_inner()
}

/// Quadratic growth would be 16 times the work.
#[track_caller]
fn assert_linear(input: fn(usize) -> Animated, size: usize) {
    let (small, large) = (work(input(size)), work(input(4 * size)));
    assert!(small > 0 && large <= 6 * small, "{small} samples became {large}");
}

#[test]
fn four_times_the_size_takes_about_four_times_the_work() {
    assert_linear(inputs::clip_for_each_object, 400);
    assert_linear(inputs::clip_for_each_in_a_pile, 400);
    assert_linear(inputs::clips_on_one_mesh, 400);
    assert_linear(inputs::own_key_times, 400);
    assert_linear(inputs::sparse_morphs, 5000);
    assert_linear(inputs::instances_without_data, 5000);
}
