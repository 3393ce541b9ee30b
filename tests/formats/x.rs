use crate::*;

const POINT: &str = "Mesh dot { 1; 1; 0; 0;; 0; }";

fn x(body: impl AsRef<[u8]>) -> Result<Model, Error> {
    load("a.x", [b"xof 0303txt 0032\n", body.as_ref()].concat())
}

fn matrix(scale: f32, [x, y, z]: [f32; 3]) -> String {
    format!(
        "FrameTransformMatrix {{ {scale},0,0,0, 0,{scale},0,0, 0,0,{scale},0, {x},{y},{z},1;; }}"
    )
}

#[test]
fn every_form_gives_the_same_vertices() {
    // Enough for several MSZIP blocks.
    let tokens = "Filler { 1 2 3 4.5 } ".repeat(5000) + &x_forms::sample();
    let text = String::from_utf8(x_forms::all(&x_forms::sample()).remove(0)).unwrap();
    for bytes in x_forms::all(&tokens).into_iter().chain(as_saved(&text)) {
        assert_points(load("a.x", &bytes), &[[1.0, 0.0, 0.0], [3.0, 0.0, 0.0], [1.0, 3.0, 0.0]]);
        assert_eq!(parts("a.x", &bytes), ["m 3"]);
    }
}

#[test]
fn text_may_be_as_exporters_write_it() {
    let body =
        "template Mesh { <3D82AB44-62DA-11cf-AB39-0020AF71E433> DWORD n; array Vector v[n]; [...] }
        Header{1;0;1;} } // a brace too many {
        FRAME 07_-_Default two{mesh{<3D82AB44-62DA-11cf-AB39-0020AF71E433>2;1,2.00E-01,-0.0; # } 9
        4;5;6;;;1;2;0,1,,TextureFilename{\"a;}\\\";}}}\0";
    assert_points(x(body), &[[1.0, 0.2, 0.0], [4.0, 5.0, 6.0]]);
}

#[test]
fn inner_frames_apply_first_and_matrices_move_only_what_follows() {
    let (double, step) = (matrix(2.0, [0.0; 3]), matrix(1.0, [0.0, 1.0, 0.0]));
    let model =
        x(format!("Frame {{ {POINT} {double} Frame {{ {step} {POINT} {step} {POINT} }} }}"));
    assert_points(model, &[[1.0, 0.0, 0.0], [2.0, 2.0, 0.0], [2.0, 4.0, 0.0]]);
}

#[test]
fn a_referenced_object_counts_only_where_it_is_referenced() {
    let (up, out) = (matrix(1.0, [0.0, 1.0, 0.0]), matrix(1.0, [0.0, 0.0, 1.0]));
    let frames =
        format!("Frame dot {{ {up} {{ dot }} {{ paint }} }} Frame b {{ {out} {{ DOT }} }}");
    assert_points(
        x(format!("{frames} {POINT} Material paint {{ }}")),
        &[[1.0, 1.0, 0.0], [1.0, 0.0, 1.0]],
    );
    assert_points(
        x(format!("Frame a {{ {POINT} }} Frame b {{ {up} {{ a }} }}")),
        &[[1.0, 1.0, 0.0]],
    );
    assert_points(
        x(format!("Mesh {{ <AB-01> 1;1;0;0;;0; }} Frame {{ {up} {{ <ab-01> }} }}")),
        &[[1.0, 1.0, 0.0]],
    );
    assert_refused(
        x(format!("{POINT} Frame {{ {{ lost }} }}")),
        "'lost', which is not in the file",
    );
    assert_refused(x(format!("{POINT} Frame a {{ {{ b }} }} Frame b {{ {{ a }} }}")), "cycle");
    assert_refused(x(format!("{POINT} Frame a {{ {{ a }} }} Frame b {{ {{ a }} }}")), "cycle");
}

#[test]
fn a_vertex_is_copied_for_each_further_normal_value() {
    let mesh = |normals: &str| {
        x(format!(
            "Mesh {{ 4; 0;0;0;, 1;0;0;, 2;0;0;, 9;0;0;; 3; 3;0,1,2;, 3;2,1,0;, 3;0,1,2;; MeshNormals {{ {normals} }} }}"
        ))
    };
    let on_x = |all: &[f32]| all.iter().map(|x| [*x, 0.0, 0.0]).collect::<Vec<_>>();
    // Normals 0 and 1 are equal. Vertex 3 is unused, and stays.
    let split = mesh("3; 0;0;1;, -0;0;1;, 0;1;0;; 3; 3;0,0,0;, 3;2,1,2;, 3;2,1,0;;");
    assert_points(split, &on_x(&[0.0, 1.0, 2.0, 9.0, 2.0, 0.0]));
    let undefined = mesh("2; 0;0;1;, -1.#IND00;0;0;; 3; 3;0,1,0;, 3;0,1,0;, 3;0,1,0;;");
    assert_points(undefined, &on_x(&[0.0, 1.0, 2.0, 9.0, 1.0, 1.0]));
    let broken = mesh("1; 0;0;1;; 1; 3;0,0,0;;");
    assert_eq!(warnings(broken.as_ref().unwrap()), ["normals"]);
    assert_points(broken, &on_x(&[0.0, 1.0, 2.0, 9.0]));
}

#[test]
fn faults_name_their_place() {
    assert_refused(
        x("Mesh m {\n1; 0;0;0;;\n1; 3;0,0,1;; }"),
        "line 4: mesh 'm': index 1 is out of range",
    );
    assert_refused(x("Mesh {\n1; 0;1.#QNAN0;0;; 0; }"), "line 3: mesh: vertex 0 is NaN");
    assert_refused(x("Mesh { 1; 0;zero;0;; 0; }"), "expected a number, but found 'zero'");
    assert_refused(x("Mesh { 4000000000; 0;0;0;; }"), "no room for 4000000000 vertices");
    assert_refused(load("a.x", "xof 0303cmp 0032"), "no known form");
    assert_refused(load("a.x", b"xof 0303bin 0032\x63\0"), "byte 18: 99 is not a token");
}

#[test]
fn geometry_never_vanishes_into_a_name_or_a_comment() {
    let numbered = format!(
        "Frame Box #1 {{\n{}\n{{ Dot #2 }} }}\nMesh Dot #2 {{\n1;1;0;0;;0; }}",
        matrix(2.0, [0.0; 3])
    );
    assert_points(x(numbered), &[[2.0, 0.0, 0.0]]);
    assert_refused(
        x(format!("{POINT} Frame a // {{\n{POINT} }}")),
        "line 3: 'Frame' is not followed by a brace",
    );
    assert_refused(
        x(format!("{POINT} Mesh b 1;9;0;0;;0; }}")),
        "'Mesh' is not followed by a brace",
    );
}

#[test]
fn patch_meshes_count_by_their_control_points() {
    let (patch, up) = ("3; 0;0;0;, 4;0;0;, 0;0;4;; 1; 3; 0,1,2;;", matrix(1.0, [0.0, 1.0, 0.0]));
    for head in ["PatchMesh {", "PatchMesh9 p { 2; 1; 0;"] {
        let points = [[0.0, 1.0, 0.0], [4.0, 1.0, 0.0], [0.0, 1.0, 4.0]];
        assert_points(x(format!("Frame {{ {up} {head} {patch} }} }}")), &points);
        let model = surfaces::with_faces("a.x", format!("xof 0303txt 0032 {head} {patch} }}"));
        let error = model.surface(bsphere::Scope::Whole).unwrap_err();
        assert!(error.message().contains("a patch mesh has no faces"), "{error}");
    }
    assert_refused(x(format!("{POINT} PatchMesh9 {{ 3; 3; 0; {patch} }}")), "N-patches");
}

#[test]
fn a_skin_that_cannot_be_posed_is_refused() {
    let bone = |name: &str, vertex: u8| {
        format!("SkinWeights {{ \"{name}\"; 1; {vertex}; 0.5; 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1;; }}")
    };
    let mut options = LoadOptions::default();
    options.skin = Some(true);
    let skinned = |arm: f32, bones: &str| {
        let arm = matrix(1.0, [arm, 0.0, 0.0]);
        let text =
            format!("xof 0303txt 0032 Frame arm {{ {arm} }} Mesh {{ 1; 1;0;0;; 0; {bones} }}");
        load_with("a.x", text, &options)
    };
    assert_refused(skinned(0.0, &bone("arm", 7)), "SkinWeights: index 7");
    assert_refused(skinned(0.0, "{ w } } SkinWeights w {"), "SkinWeights 'w'");
    // A bone without a frame does no harm while the others are as they were bound, or all are gone.
    let both = bone("arm", 0) + &bone("leg", 0);
    assert_points(skinned(0.0, &both), &[[1.0, 0.0, 0.0]]);
    assert_refused(skinned(5.0, &both), "the bone 'leg'");
    assert_points(skinned(5.0, &bone("leg", 0)), &[[1.0, 0.0, 0.0]]);
}

#[test]
fn a_file_that_ends_before_its_objects_is_not_merely_without_geometry() {
    for body in ["", "template Vector { FLOAT x; }"] {
        assert_eq!(x(body).unwrap_err().kind(), bsphere::ErrorKind::Malformed);
    }
    let animation = "xof 0303txt 0032 Frame f { } CompressedAnimationSet walk { 1; 2; }";
    assert_eq!(
        clips::with_clips("a.x", animation).unwrap_err().kind(),
        bsphere::ErrorKind::NoGeometry
    );
}

#[test]
fn numbers_left_over_are_a_fault() {
    for body in [
        "Mesh { 3; 0;0;0;, 4;0;0;, 0;4;0;, 0;0;90;; 2; 3;0,1,2;, 3;0,1,3;; }",
        "Mesh { 1; 1,5;0,0;0,0;; 0; }",
        "Frame { FrameTransformMatrix { 1,0,0,0,0,1,0,0,0,0,1,0,2,5,0,0,1;; } Mesh { 1;0;0;0;;0; } }",
    ] {
        assert_refused(x(body), "there are more numbers than");
    }
}

#[test]
fn normals_by_reference_and_collapsed_meshes_are_warned_of() {
    let borrower = "Mesh { 1;0;0;0;;0; { n } } MeshNormals n { 0; 0; }";
    assert_eq!(warnings(&x(borrower).unwrap()), ["normals"]);
    assert_eq!(warnings(&x("Mesh { 2;0;0;0;,0;0;0;;0; }").unwrap()), ["no-size"]);
}

#[test]
fn an_odd_space_hides_no_mesh() {
    let mesh = b"Mesh { 1;9;0;0;;0; }";
    for blank in [&b"\xe3\x80\x80"[..], b"\x81\x40 ", b"\xc2\xa0\xc2\xa0", b"\xef\xbb\xbf"] {
        assert_points(x([blank, mesh].concat()), &[[9.0, 0.0, 0.0]]);
    }
    for body in [&b"Mesh\xe3\x80\x80a { 1;9;0;0;;0; }"[..], b"\xa0Mesh { 1;9;0;0;;0; }"] {
        assert_refused(x([POINT.as_bytes(), body].concat()), "a character that is not ASCII");
    }
}

#[test]
fn a_compressed_animation_is_named() {
    let text = "xof 0303txt 0032 Mesh { 1; 0;0;0;; 0; } CompressedAnimationSet walk { 1; 2; }";
    assert!(load("a.x", text).unwrap().warnings()[0].message.contains("CompressedAnimationSet"));
    assert!(
        clips::with_clips("a.x", text).unwrap_err().message().contains("CompressedAnimationSet")
    );
}
