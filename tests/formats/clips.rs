//! Clip spheres against poses that the tests work out for themselves, at times the fit never saw.

use bsphere::glam::{DAffine3, DQuat, DVec3, DVec4};
use bsphere::{Fit, Method, Positions};
use fastrand::Rng;
use serde_json::json;

use crate::builder::Gltf;
use crate::*;

pub fn with_clips(name: &str, bytes: impl AsRef<[u8]>) -> Result<Collider, Error> {
    let mut options = LoadOptions::default();
    options.clips = true;
    Collider::measure(&load_with(name, bytes, &options)?, &MeasureOptions::default())
}

/// Both promises: it holds `points`, and is within 1% of their smallest sphere.
#[track_caller]
pub fn assert_fits(sphere: Fit, points: &[DVec3], label: &str) {
    let points: Vec<[f32; 3]> = points.iter().map(|point| point.as_vec3().into()).collect();
    let held = |point: &[f32; 3]| {
        Vec3::from(*point).distance_squared(sphere.center) <= sphere.radius * sphere.radius
    };
    assert!(points.iter().all(held), "{label}: {sphere:?} does not hold");
    let least = Method::Exact.fit(Positions::from_slice(&points)).unwrap();
    assert!(sphere.radius <= 1.01 * least.radius, "{label}: {sphere:?}, but {least:?} would do");
}

struct Channel {
    node: usize,
    path: &'static str,
    interpolation: &'static str,
    times: Vec<f32>,
    values: Vec<f32>,
}

impl Channel {
    fn width(&self) -> usize {
        self.values.len()
            / self.times.len()
            / if self.interpolation == "CUBICSPLINE" { 3 } else { 1 }
    }

    /// As the glTF specification's appendix has it.
    fn at(&self, time: f64) -> DVec4 {
        let row = |row: usize| {
            let numbers = &self.values[row * self.width()..][..self.width()];
            DVec4::from([0, 1, 2, 3].map(|lane| numbers.get(lane).map_or(0.0, |n| f64::from(*n))))
        };
        let next = self
            .times
            .partition_point(|key| f64::from(*key) <= time)
            .clamp(1, self.times.len() - 1);
        let (start, end) = (f64::from(self.times[next - 1]), f64::from(self.times[next]));
        let t = ((time - start) / (end - start)).clamp(0.0, 1.0);
        match (self.interpolation, self.path) {
            ("STEP", _) => row(if t < 1.0 { next - 1 } else { next }),
            ("LINEAR", "rotation") => {
                let [from, to] = [next - 1, next].map(|key| DQuat::from_vec4(row(key)).normalize());
                let step = from.inverse() * to;
                let step = if step.w < 0.0 { -step } else { step };
                (from * DQuat::from_scaled_axis(step.to_scaled_axis() * t)).into()
            }
            ("LINEAR", _) => row(next - 1).lerp(row(next), t),
            _ => {
                row(3 * next - 2) * (2.0 * t.powi(3) - 3.0 * t * t + 1.0)
                    + row(3 * next - 1) * (end - start) * (t.powi(3) - 2.0 * t * t + t)
                    + row(3 * next + 1) * (3.0 * t * t - 2.0 * t.powi(3))
                    + row(3 * next) * (end - start) * (t.powi(3) - t * t)
            }
        }
    }
}

fn animate(gltf: &mut Gltf, channels: &[Channel]) {
    let (mut samplers, mut targets) = (Vec::new(), Vec::new());
    for (index, channel) in channels.iter().enumerate() {
        let input = gltf.accessor(&channel.times, 1);
        let output = gltf
            .accessor(&channel.values, if channel.path == "weights" { 1 } else { channel.width() });
        samplers.push(
            json!({"input": input, "output": output, "interpolation": channel.interpolation}),
        );
        targets.push(
            json!({"sampler": index, "target": {"node": channel.node, "path": channel.path}}),
        );
    }
    gltf.push("animations", json!({"samplers": samplers, "channels": targets}));
}

/// The sphere of a clip that does one thing to the vertices (0, 0, 0) and (1, 0, 0).
fn one_channel(
    path: &'static str,
    interpolation: &'static str,
    times: &[f32],
    values: &[f32],
) -> Result<Fit, Error> {
    let mut gltf = Gltf::of(&[0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0]);
    animate(
        &mut gltf,
        &[Channel { node: 0, path, interpolation, times: times.into(), values: values.into() }],
    );
    Ok(with_clips("a.glb", gltf.glb())?.clips.unwrap()[0].sphere)
}

fn arc(degrees: usize) -> Vec<DVec3> {
    let at = |tenth: usize| DQuat::from_rotation_z((tenth as f64 / 10.0).to_radians()) * DVec3::X;
    (0..=degrees * 10).map(at).chain([DVec3::ZERO]).collect()
}

#[test]
fn a_fast_spin_between_two_keys_is_held() {
    let turn = DQuat::from_rotation_z(170f64.to_radians()).as_quat().to_array();
    let sphere =
        one_channel("rotation", "LINEAR", &[0.0, 1e-3], &[[0.0, 0.0, 0.0, 1.0], turn].concat());
    assert_fits(sphere.unwrap(), &arc(170), "slerp");
    // Both keys are the rest pose, and only the tangents say that it goes all the way round.
    let whole = [
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
        [0.0, 0.0, 3.0, 0.0],
        [0.0, 0.0, -3.0, 0.0],
        [0.0, 0.0, 0.0, -1.0],
        [0.0; 4],
    ];
    assert_fits(
        one_channel("rotation", "CUBICSPLINE", &[0.0, 1.0], whole.as_flattened()).unwrap(),
        &arc(360),
        "cubic",
    );
    // Without tangents, the curve passes through zero and never turns.
    let none = [[0.0; 4], whole[1], [0.0; 4], [0.0; 4], whole[4], [0.0; 4]];
    assert_fits(
        one_channel("rotation", "CUBICSPLINE", &[0.0, 1.0], none.as_flattened()).unwrap(),
        &arc(0),
        "zero",
    );
}

#[test]
fn a_cubic_overshoot_and_both_sides_of_a_jump_are_held() {
    let keys = [[0.0; 3], [0.0; 3], [20.0, 0.0, 0.0], [-20.0, 0.0, 0.0], [0.0; 3], [0.0; 3]];
    let overshoot = one_channel("translation", "CUBICSPLINE", &[0.0, 2.0], keys.as_flattened());
    assert_fits(overshoot.unwrap(), &[DVec3::ZERO, DVec3::X * 11.0], "overshoot");
    let keys = [-3.0, 0.0, 9.0, 1.0].map(|x| [x, 0.0, 0.0]);
    let jump = one_channel("translation", "LINEAR", &[1.0, 1.0, 2.0, 2.0], keys.as_flattened());
    assert_fits(jump.unwrap(), &[DVec3::X * -3.0, DVec3::X * 10.0], "jump");
}

#[test]
fn bad_tracks_are_refused_by_place() {
    for (times, values, cause) in [
        (&[1.0, 0.0][..], &[1.0; 6][..], "animation 0, channel 0: the times in accessor 1"),
        (&[0.0], &[f32::NAN; 3], "a key is NaN"),
        (&[0.0, 1.0], &[1.0, 1.0, 1.0, 3e38, 3e38, 3e38], ""),
    ] {
        match one_channel("scale", "LINEAR", times, values) {
            Ok(sphere) => assert!(cause.is_empty() && sphere.radius >= 1.5e38),
            Err(error) => assert!(!cause.is_empty() && error.message().contains(cause), "{error}"),
        }
    }
}

#[test]
fn quantized_tracks_pointers_and_instances_move_too() {
    let mut gltf = Gltf::of(&[0.0f32, 0.0, 0.0, 0.5, 0.0, 0.0]);
    let (input, output) =
        (gltf.accessor(&[0.0f32, 1.0], 1), gltf.accessor(&[0i8, 0, 0, 127, 0, 0, 90, 90], 4));
    gltf.json["accessors"][output]["normalized"] = json!(true);
    let attributes = json!({"SCALE": gltf.accessor(&[1.0f32, 1.0, 1.0, 2.0, 2.0, 2.0], 3)});
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let channel = |pointer: &str| json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}});
    let channels = [
        channel("/nodes/0/rotation"),
        channel("/materials/0/pbrMetallicRoughness/baseColorFactor"),
    ];
    gltf.json["animations"] =
        json!([{"samplers": [{"input": input, "output": output}], "channels": channels}]);
    assert_fits(
        with_clips("a.glb", gltf.glb()).unwrap().clips.unwrap()[0].sphere,
        &arc(90),
        "pointer",
    );
}

const JOINTS: usize = 4;
const VERTICES: usize = 40;

/// A chain of joints, skinned and with two morph targets. Node 0 draws it; the joints follow.
struct Creature {
    positions: Vec<f32>,
    morphs: [Vec<f32>; 2],
    joints: Vec<u8>,
    weights: Vec<f32>,
}

fn floats(rng: &mut Rng, count: usize, size: f32) -> Vec<f32> {
    (0..count).map(|_| (rng.f32() * 2.0 - 1.0) * size).collect()
}

impl Creature {
    fn new(rng: &mut Rng) -> Self {
        Self {
            positions: floats(rng, VERTICES * 3, 1.0),
            morphs: [(); 2].map(|()| floats(rng, VERTICES * 3, 0.5)),
            joints: (0..VERTICES * 4).map(|_| rng.u8(..JOINTS as u8)).collect(),
            weights: (0..VERTICES * 4)
                .map(|slot| if slot % 4 == 0 || rng.u8(..3) == 0 { rng.f32() + 0.01 } else { 0.0 })
                .collect(),
        }
    }

    fn gltf(&self) -> Gltf {
        let mut gltf = Gltf::of(&self.positions);
        gltf.primitive()["attributes"]["JOINTS_0"] = json!(gltf.accessor(&self.joints, 4));
        gltf.primitive()["attributes"]["WEIGHTS_0"] = json!(gltf.accessor(&self.weights, 4));
        gltf.primitive()["targets"] =
            self.morphs.iter().map(|morph| json!({"POSITION": gltf.accessor(morph, 3)})).collect();
        gltf.json["nodes"][0]["skin"] = json!(0);
        gltf.json["skins"] = json!([{"joints": (1..=JOINTS).collect::<Vec<_>>()}]);
        for node in 1..=JOINTS {
            gltf.push("nodes", json!({"translation": [0, 1, 0], "children": if node < JOINTS { vec![node + 1] } else { vec![] }}));
        }
        gltf
    }

    fn pose(&self, clip: &[Channel], time: f64) -> impl Iterator<Item = DVec3> {
        let value = |node: usize, path: &str, rest: DVec4| {
            clip.iter()
                .find(|channel| (channel.node, channel.path) == (node, path))
                .map_or(rest, |channel| channel.at(time))
        };
        let mut worlds = vec![DAffine3::IDENTITY];
        for node in 1..=JOINTS {
            let rotation = DQuat::from_vec4(value(node, "rotation", DVec4::W)).normalize();
            let (scale, translation) = (
                value(node, "scale", DVec4::ONE).truncate(),
                value(node, "translation", DVec4::Y).truncate(),
            );
            worlds.push(
                worlds[node - 1]
                    * DAffine3::from_scale_rotation_translation(scale, rotation, translation),
            );
        }
        let morph = value(0, "weights", DVec4::ZERO);
        (0..VERTICES).map(move |vertex| {
            let vector = |all: &[f32]| Vec3::from_slice(&all[vertex * 3..]).as_dvec3();
            let point = vector(&self.positions)
                + vector(&self.morphs[0]) * morph.x
                + vector(&self.morphs[1]) * morph.y;
            let weighted = |slot: usize| {
                worlds[usize::from(self.joints[slot]) + 1].transform_point3(point).extend(1.0)
                    * f64::from(self.weights[slot])
            };
            let sum: DVec4 = (vertex * 4..vertex * 4 + 4).map(weighted).sum();
            sum.truncate() / sum.w
        })
    }
}

fn random_clip(rng: &mut Rng) -> Vec<Channel> {
    let paths = [("translation", 3), ("rotation", 4), ("scale", 3)];
    let targets =
        (1..=JOINTS).flat_map(|node| paths.map(|path| (node, path))).chain([(0, ("weights", 2))]);
    let channel = |(node, (path, width))| {
        let interpolation =
            rng.choice(["STEP", "LINEAR", "LINEAR", "CUBICSPLINE", "CUBICSPLINE"])?;
        let times: Vec<f32> = (0..rng.u8(2..5))
            .map(|key| (f32::from(key) + f32::from(rng.u8(..4)) / 4.0) / 4.0)
            .collect();
        let values = floats(
            rng,
            times.len() * width * if interpolation == "CUBICSPLINE" { 3 } else { 1 },
            1.5,
        );
        (rng.u8(..3) == 0).then_some(Channel { node, path, interpolation, times, values })
    };
    targets.filter_map(channel).collect()
}

#[test]
fn random_creatures_stay_inside_at_random_times() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (creature, clips) = (Creature::new(rng), [random_clip(rng), random_clip(rng)]);
        let mut gltf = creature.gltf();
        clips.iter().for_each(|clip| animate(&mut gltf, clip));
        let collider = with_clips("a.glb", gltf.glb()).unwrap();
        let mut all: Vec<DVec3> = creature.pose(&[], 0.0).collect();
        for (clip, fitted) in clips.iter().zip(collider.clips.unwrap()) {
            // Keys fall on sixteenths, and the extremes are often on one side of a key or the other.
            let at_keys =
                (0..=16).flat_map(|key| [0.0, -1e-9].map(|side| f64::from(key) / 16.0 + side));
            let times: Vec<f64> = at_keys.chain((0..2000).map(|_| rng.f64())).collect();
            let points: Vec<DVec3> =
                times.iter().flat_map(|time| creature.pose(clip, *time)).collect();
            assert_fits(fitted.sphere, &points, &format!("seed {seed}, clip {}", fitted.index));
            all.extend(points);
        }
        assert_fits(collider.envelope.unwrap(), &all, &format!("seed {seed}, envelope"));
    }
}

/// Large models take other paths than small ones: what a clip leaves alone is found in a tree, of objects
/// if the clips are few and of vertices if they are many.
#[test]
fn random_creatures_stay_inside_among_a_thousand_props() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let creature = Creature::new(rng);
        let clips: Vec<_> = (0..[2, 6][seed as usize % 2]).map(|_| random_clip(rng)).collect();
        let mut gltf = creature.gltf();
        let (corners, places) = (floats(rng, 3 * 4, 1.0), floats(rng, 3 * 1100, 2.0));
        let positions = gltf.accessor(&corners, 3);
        let mesh =
            gltf.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        let (mut props, mut roots) = (Vec::new(), vec![0]);
        for place in places.chunks(3) {
            roots.push(gltf.push("nodes", json!({"mesh": mesh, "translation": place})));
            let corners = corners.chunks(3).map(|corner| Vec3::from_slice(corner).as_dvec3());
            props.extend(corners.map(|corner| corner + Vec3::from_slice(place).as_dvec3()));
        }
        gltf.json["scenes"][0]["nodes"] = json!(roots);
        clips.iter().for_each(|clip| animate(&mut gltf, clip));
        for (clip, fitted) in
            clips.iter().zip(with_clips("a.glb", gltf.glb()).unwrap().clips.unwrap())
        {
            let times =
                (0..=512).flat_map(|step| [0.0, -1e-9].map(|side| f64::from(step) / 512.0 + side));
            let mut points = props.clone();
            points.extend(times.flat_map(|time| creature.pose(clip, time)));
            assert_fits(fitted.sphere, &points, &format!("seed {seed}, clip {}", fitted.index));
        }
    }
}

#[test]
fn x_clips_follow_the_conventions_of_the_format() {
    let identity = "1. 0. 0. 0. 0. 1. 0. 0. 0. 0. 1. 0. 0. 0. 0. 1.";
    // The second vertex has no weight, and so stays with its mesh. The key is a conjugate.
    let tokens = format!(
        "Frame bone {{ }} Mesh {{ 2 1. 0. 0. 0. 0. 0. 0 SkinWeights {{ bone 1 0 0.5 {identity} }} \
         SkinWeights {{ lost 0 {identity} }} }} \
         AnimationSet turn {{ Animation {{ AnimationKey {{ 0 3 0 4 1. 0. 0. 0. 4294967295 4 1. 0. 0. 0. 9 4 0.5 0. 0. -0.8660254 }} {{ bone }} }} }}"
    );
    for bytes in x_forms::all(&tokens) {
        let collider = with_clips("a.x", &bytes).unwrap();
        assert_eq!(collider.warnings[0].code, "missing-frame");
        let clip = &collider.clips.unwrap()[0];
        assert_eq!(clip.name.as_deref(), Some("turn"));
        assert_fits(clip.sphere, &arc(120), "x");
        assert_eq!(warnings(&load("a.x", &bytes).unwrap()), ["missing-frame", "rest-pose"]);
    }
}

#[test]
fn x_keys_may_come_before_zero() {
    let text = "xof 0303txt 0032 Frame f { Mesh { 1; 0;0;0;; 0; } }
        Animation { { f } AnimationKey { 2; 2; -1;3;-4,0,0;;, 0.5;3;2,0,0;;; } }";
    assert_fits(
        with_clips("a.x", text).unwrap().clips.unwrap()[0].sphere,
        &[DVec3::X * -4.0, DVec3::X * 2.0],
        "x",
    );
}

#[test]
fn x_animations_and_keys_may_be_given_by_reference() {
    let key =
        |name: &str, x: u8| format!("AnimationKey {name} {{ 2 2 0 3 0. 0. 0. 9 3 {x}. 0. 0. }}");
    let tokens = format!(
        "Frame f {{ Mesh {{ 1 0. 0. 0. 0 }} }} AnimationSet early {{ {{ a }} }} {} \
         Animation a {{ {{ f }} {} }} Animation loose {{ {{ f }} {} }} \
         AnimationSet own {{ Animation b {{ {{ f }} {{ k }} }} }} AnimationSet shared {{ {{ b }} }}",
        key("k", 30),
        key("f", 20),
        key("l", 10),
    );
    for bytes in x_forms::all(&tokens) {
        let clips = with_clips("a.x", &bytes).unwrap().clips.unwrap();
        let names: Vec<_> = clips.iter().map(|clip| clip.name.as_deref().unwrap_or("")).collect();
        assert_eq!(names, ["", "early", "own", "shared"]);
        for (clip, x) in clips.iter().zip([10.0, 20.0, 30.0, 30.0]) {
            assert_fits(clip.sphere, &[DVec3::ZERO, DVec3::X * x], "x");
        }
    }
}

#[test]
fn x_motion_that_cannot_be_followed_is_refused() {
    for (body, cause) in [
        ("AnimationSet { { gone } }", "refers to 'gone', which is not in the file"),
        ("Mesh { 1;0;0;0;;0; { w } } SkinWeights w { } Animation { }", "SkinWeights 'w'"),
        ("Animation { AnimationKey { 2; 1; 0;3;0,0,0;;, 1;3;9,0,0;;; } }", "its count of keys"),
    ] {
        let error = with_clips("a.x", format!("xof 0303txt 0032 Mesh {{ 1;0;0;0;;0; }} {body}"));
        assert!(error.as_ref().is_err_and(|error| error.message().contains(cause)), "{error:?}");
    }
}

#[test]
fn an_exact_half_turn_goes_the_way_that_its_signs_say() {
    // A second copy that stands still makes the two ways round need different spheres.
    let vertices = [1.0f32, 0.0, 0.0, 0.0, 0.0, 0.0];
    for (from, to) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
        let mut gltf = Gltf::of(&vertices);
        gltf.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "translation": [0, 2, 0]}]);
        gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
        let values = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, from], [0.0, 0.0, to, 0.0]].concat();
        let times = vec![0.0, 1.0, 2.0];
        animate(
            &mut gltf,
            &[Channel { node: 0, path: "rotation", interpolation: "LINEAR", times, values }],
        );
        let swept = arc(180).into_iter().map(|point| point.with_y(point.y * f64::from(from * to)));
        let points: Vec<_> = swept.chain([DVec3::Y * 2.0, DVec3::new(1.0, 2.0, 0.0)]).collect();
        let clips = with_clips("a.glb", gltf.glb()).unwrap().clips.unwrap();
        assert_fits(clips[0].sphere, &points, &format!("{from} to {to}"));
    }
}
