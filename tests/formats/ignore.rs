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
    let kept = seen("a.obj", format!("{vertices}o body\nf 1 3 4\n"), &[]);
    for (heading, glob) in [("o Cafe\u{301}", "CAFÉ"), ("o Café", "cafe\u{301}"), ("g a b c", "b")]
    {
        let whole = format!("{vertices}{heading}\nf 1 2 3\no body\nf 1 3 4\n");
        assert_eq!(seen("a.obj", whole, &[glob]), kept);
    }
    assert_eq!(seen("a.obj", format!("{vertices}o a b\nf 1 3 4\n"), &["a"])[0].0.vertices, 3);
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
    // Engines draw what hangs from a collision node.
    assert_eq!(points(&load("a.glb", gltf.glb()).unwrap()).len(), 8);

    let mesh = |x: u8| format!("Mesh {{ 3; {x};0;0;, 0;0;0;, 0;1;0;; 1; 3; 0,1,2;; }}");
    let x = |inner: &str| format!("xof 0303txt 0032 Frame body {{ {inner} {} }}", mesh(1));
    assert_eq!(
        seen("a.x", x(&format!("Frame spare {{ Frame {{ {} }} }}", mesh(9))), &["spare"]),
        seen("a.x", x(""), &[])
    );

    let mut options = LoadOptions::default();
    options.ignore = vec!["body".to_owned()];
    assert_refused(load_with("a.x", x(""), &options), "all of the model is ignored");
    let error = load_with("a.x", x(""), &options).unwrap_err();
    assert_eq!(error.kind(), bsphere::ErrorKind::NoGeometry);
    #[cfg(feature = "fbx")]
    {
        let [(gate, _), _] =
            seen("a.fbx", std::fs::read(project("models/gate.fbx")).unwrap(), &["leaf"]);
        assert!(gate.vertices == 16 && gate.envelope.unwrap().radius < gate.sphere.radius * 1.01);
    }
}

/// Files with a triangle of width `x` for each name.
fn in_each_format(meshes: &[(&str, u8)]) -> [(&'static str, Vec<u8>); 5] {
    let all = |each: &dyn Fn(&str, u8) -> String| -> String {
        meshes.iter().map(|(name, x)| each(name, *x)).collect()
    };
    let gltf = |on_node: bool| {
        let mut gltf = Gltf::of(&[1.0f32, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        gltf.json["scenes"][0]["nodes"] = json!([]);
        for (name, x) in meshes {
            let mut mesh = gltf.json["meshes"][0].clone();
            mesh["name"] = json!(if on_node { "mesh" } else { name });
            let (mesh, name) = (gltf.push("meshes", mesh), if on_node { name } else { "node" });
            let node = gltf.push("nodes", json!({"name": name, "mesh": mesh, "scale": [x, 1, 1]}));
            gltf.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(json!(node));
        }
        ("a.glb", gltf.glb())
    };
    let obj = all(&|name, x| format!("o {name}\nv {x} 0 0\nv 0 0 0\nv 0 1 0\nf -3 -2 -1\n"));
    let stl = all(&|name, x| stl::text(name, &[[[x.into(), 0.0, 0.0], [0.0; 3], [0.0, 1.0, 0.0]]]));
    let x = all(&|name, x| {
        format!("Frame {name} {{ Mesh m {{ 3; {x};0;0;, 0;0;0;, 0;1;0;; 1; 3; 0,1,2;; }} }}")
    });
    let x = format!("xof 0303txt 0032 {x}");
    [("a.obj", obj.into()), ("a.stl", stl.into()), ("a.x", x.into()), gltf(true), gltf(false)]
}

#[test]
fn collision_meshes_are_not_the_model_unless_they_are_all_of_it() {
    let width = |file: &str, bytes: &[u8]| seen(file, bytes, &[]).map(|(it, _)| it.aabb.max.x);
    for name in
        ["UCX_box_00", "ubx_box", "a-colonly", "a_ColOnly.001", "a-convcolonly_2", "a$colonlyb"]
    {
        let kept = in_each_format(&[("box", 1)]);
        for ((file, both), (_, kept)) in
            in_each_format(&[(name, 9), ("box", 1)]).into_iter().zip(kept)
        {
            assert_eq!(seen(file, both, &[]), seen(file, kept, &[]), "{name} in {file}");
        }
        for (file, alone) in in_each_format(&[(name, 9)]) {
            assert_eq!(width(file, &alone), [9.0; 2], "{name} in {file}");
        }
    }
    for name in ["a-col", "a-convcol", "colonly", "acolonly", "a-colonly-b", "UCX", "my_UCX_a"] {
        for (file, both) in in_each_format(&[(name, 9), ("box", 1)]) {
            assert_eq!(width(file, &both), [9.0; 2], "{name} in {file}");
        }
    }
}
