//! Faults that were publicly reported against other tools.

use serde_json::Value;

use crate::*;

#[test]
fn each_reported_case_has_its_recorded_answer() {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../data/reports/cases.json")).unwrap();
    assert_eq!(cases.len(), 20);
    let vector =
        |value: &Value| Vec3::from(serde_json::from_value::<[f32; 3]>(value.clone()).unwrap());
    for case in cases {
        let model =
            bsphere::load(project("tests/data/reports").join(case["file"].as_str().unwrap()));
        if let Some(cause) = case["error"].as_str() {
            assert_refused(model, cause);
            continue;
        }
        let Collider { sphere, aabb, .. } = measure(&model.unwrap());
        let radius = case["exact"]["radius"].as_f64().unwrap() as f32;
        let near = |a: Vec3, b: &Value| a.abs_diff_eq(vector(b), 1e-5 * radius);
        assert!((sphere.radius - radius).abs() <= 1e-5 * radius, "{case}: {sphere:?}");
        assert!(near(sphere.center, &case["exact"]["center"]), "{case}: {sphere:?}");
        assert!(
            near(aabb.min, &case["aabb"]["min"]) && near(aabb.max, &case["aabb"]["max"]),
            "{case}"
        );
    }
}
