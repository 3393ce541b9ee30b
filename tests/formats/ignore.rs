//! Leaving out by name gives what a file without those things does.

use bsphere::Scope;
use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::surfaces::area_and_normal;
use crate::*;

/// All that is measured, with and without parts.
fn seen(name: &str, bytes: impl AsRef<[u8]>, ignore: &[&str]) -> [(Collider, Vec<f32>); 2] {
    [false, true].map(|parts| {
        let (mut options, mut what) = (LoadOptions::default(), MeasureOptions::default());
        (options.parts, options.faces, options.clips, what.joints) = (parts, true, true, true);
        options.ignore = ignore.iter().map(|glob| (*glob).to_owned()).collect();
        let model =
            bsphere::load_bytes(name, bytes.as_ref(), &options, |_| unreachable!()).unwrap();
        let collider = Collider::measure(&model, &what).unwrap();
        let scopes = collider
            .parts
            .iter()
            .flatten()
            .map(|part| Scope::Part(part.index))
            .chain([Scope::Whole]);
        let areas = scopes.map(|scope| area_and_normal(&model.surface(scope).unwrap()).0).collect();
        (collider, areas)
    })
}

#[test]
fn objects_groups_and_solids() {
    let vertices = "v 0 0 0\nv 90 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\n";
    let whole = format!(
        "{vertices}o Épée[1]\ng blade\nf 1 2 3\no body\ng a\nf 1 3 4\ng UCX_a\nf 2 3 4\ng b\nf 3 4 5\n"
    );
    let kept = format!("{vertices}o body\ng a\nf 1 3 4\ng b\nf 3 4 5\n");
    assert_eq!(seen("a.obj", &whole, &["épée[1]", "ucx_*"]), seen("a.obj", kept, &[]));
    assert_eq!(warnings(&load("a.obj", whole).unwrap()), ["collision-helper"]);
    let [lid, pot] = [("lid", 9.0), ("pot", 1.0)]
        .map(|(name, x)| stl::text(name, &[[[x, 0.0, 0.0], [0.0; 3], [0.0, 1.0, 0.0]]]));
    assert_eq!(seen("a.stl", lid + &pot, &["lid"]), seen("a.stl", pot, &[]));
}

#[test]
fn nodes_and_frames_with_all_below_them() {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.primitive()["mode"] = json!(5);
    let kept = seen("a.glb", gltf.glb(), &[]);
    let below = gltf.push("nodes", json!({"mesh": 0, "translation": [9, 0, 0]}));
    gltf.json["nodes"][0]["children"] =
        json!([gltf.push("nodes", json!({"name": "wall-colonly.001", "children": [below]}))]);
    assert_eq!(seen("a.glb", gltf.glb(), &["*-colonly*"]), kept);
    assert_eq!(warnings(&load("a.glb", gltf.glb()).unwrap()), ["collision-helper"]);

    let mesh = |x: u8| format!("Mesh {{ 3; {x};0;0;, 0;0;0;, 0;1;0;; 1; 3; 0,1,2;; }}");
    let x = |inner: &str| format!("xof 0303txt 0032 Frame body {{ {inner} {} }}", mesh(1));
    assert_eq!(
        seen("a.x", x(&format!("Frame spare {{ Frame {{ {} }} }}", mesh(9))), &["spare"]),
        seen("a.x", x(""), &[])
    );

    let mut options = LoadOptions::default();
    options.ignore = vec!["body".to_owned()];
    assert_refused(load_with("a.x", x(""), &options), "all of the model is ignored");
    #[cfg(feature = "fbx")]
    {
        let [(gate, _), _] =
            seen("a.fbx", std::fs::read(project("models/gate.fbx")).unwrap(), &["leaf"]);
        assert!(gate.vertices == 16 && gate.envelope.unwrap().radius < gate.sphere.radius * 1.01);
    }
}
