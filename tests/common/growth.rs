//! Models whose cost could grow faster than their size, and the answers that they must give. The tests
//! and the `growth` benchmark share them.
//!
//! All motion is in straight lines, so a sphere holds a clip if it holds the poses at its keys.

use std::f32::consts::TAU;

use bsphere::glam::{DVec3, Vec3};
use bsphere::{Method, Positions};
use serde_json::{Value, json};

use super::{Gltf, TETRAHEDRON};

pub struct Animated {
    pub glb: Vec<u8>,
    clips: usize,
    rest: Vec<Vec3>,
    /// The vertices at the keys of a clip.
    poses: Box<dyn Fn(usize) -> Vec<Vec3>>,
    /// The vertices at the keys of all clips, less some that `rest` has.
    moved: Vec<Vec3>,
}

impl Animated {
    /// Checks the record of `--clips`: the envelope, and some twenty clips from first to last.
    pub fn check(&self, model: &Value) {
        let clips = model["clips"].as_array().expect("clips");
        assert_eq!(clips.len(), self.clips);
        for clip in (0..self.clips).step_by(self.clips / 20 + 1).chain([self.clips - 1]) {
            assert_encloses(&clips[clip]["sphere"], &(self.poses)(clip));
        }
        assert_encloses(&model["envelope"], &[&self.rest[..], &self.moved].concat());
    }
}

/// `sphere` must hold `points`, and be within 1% of the smallest that does.
#[track_caller]
fn assert_encloses(sphere: &Value, points: &[Vec3]) {
    let number = |value: &Value| value.as_f64().expect("a number");
    let center = DVec3::from([0, 1, 2].map(|axis| number(&sphere["center"][axis])));
    let reach = points.iter().map(|point| point.as_dvec3().distance(center)).fold(0.0, f64::max);
    let points: Vec<[f32; 3]> = points.iter().map(Vec3::to_array).collect();
    let least = Method::Exact.fit(Positions::from_slice(&points)).expect("finite").radius;
    let radius = number(&sphere["radius"]);
    assert!(reach <= radius, "{sphere} does not reach {reach}");
    assert!(radius <= 1.01 * f64::from(least), "{sphere} is over 1% larger than {least}");
}

/// `count` points in a cube that reaches `size` from the origin.
fn scatter(count: usize, size: f32, seed: u64) -> Vec<Vec3> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    (0..count).map(|_| Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0)) * size).collect()
}

fn numbers(points: &[Vec3]) -> Vec<f32> {
    points.iter().flat_map(Vec3::to_array).collect()
}

/// The vertices of a tetrahedron at each of `places`.
fn tetrahedra(places: &[Vec3]) -> Vec<Vec3> {
    let at = |place: &Vec3| [0, 3, 6, 9].map(|at| Vec3::from_slice(&TETRAHEDRON[at..]) + *place);
    places.iter().flat_map(at).collect()
}

fn scene_of_tetrahedra(places: &[Vec3]) -> Gltf {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    let node = |place: &Vec3| json!({"mesh": 0, "translation": place.to_array()});
    gltf.json["nodes"] = places.iter().map(node).collect();
    gltf.json["scenes"][0]["nodes"] = (0..places.len()).collect();
    gltf
}

/// A sampler that goes through `path` at `times`.
fn sampler(gltf: &mut Gltf, times: &[f32], path: &[Vec3]) -> Value {
    json!({"input": gltf.accessor(times, 1), "output": gltf.accessor(&numbers(path), 3)})
}

fn translation(sampler: usize, node: usize) -> Value {
    json!({"sampler": sampler, "target": {"node": node, "path": "translation"}})
}

/// Adds a clip of two keys that moves `node` alone.
fn add_move(gltf: &mut Gltf, node: usize, path: [Vec3; 2]) {
    let sampler = sampler(gltf, &[0.0, 1.0], &path);
    gltf.push("animations", json!({"samplers": [sampler], "channels": [translation(0, node)]}));
}

/// A grid of objects with a clip each, as Blender exports them. Each rises out of the grid.
pub fn clip_for_each_object(objects: usize) -> Animated {
    let side = objects.isqrt();
    let grid = |height: usize| {
        let cell = |at: usize| Vec3::from([at % side, at / side, height].map(|at| 3.0 * at as f32));
        (0..objects).map(cell).collect()
    };
    clip_for_each(grid(0), grid(side))
}

/// The same with all the objects in one place, so that each lies on the sphere of every other's clip.
pub fn clip_for_each_in_a_pile(objects: usize) -> Animated {
    clip_for_each(vec![Vec3::ZERO; objects], scatter(objects, 2.0, 2))
}

fn clip_for_each(starts: Vec<Vec3>, ends: Vec<Vec3>) -> Animated {
    let objects = starts.len();
    let mut gltf = scene_of_tetrahedra(&starts);
    (0..objects).for_each(|node| add_move(&mut gltf, node, [starts[node], ends[node]]));
    let (rest, moved) = (tetrahedra(&starts), tetrahedra(&ends));
    let poses = Box::new(move |clip: usize| tetrahedra(&[&starts[..], &[ends[clip]]].concat()));
    Animated { glb: gltf.glb(), clips: objects, rest, poses, moved }
}

/// The clips end in only four places, so thousands of them touch the envelope at the same points.
pub fn clips_on_one_mesh(clips: usize) -> Animated {
    let places = [Vec3::X * 5.0, Vec3::X * -5.0, Vec3::Y * 4.0, Vec3::Z * 4.0];
    let ends: Vec<Vec3> = places.into_iter().cycle().take(clips).collect();
    let mut gltf = Gltf::of(&TETRAHEDRON);
    ends.iter().for_each(|end| add_move(&mut gltf, 0, [Vec3::ZERO, *end]));
    let (rest, moved) = (tetrahedra(&[Vec3::ZERO]), tetrahedra(&ends));
    let poses = Box::new(move |clip: usize| tetrahedra(&[Vec3::ZERO, ends[clip]]));
    Animated { glb: gltf.glb(), clips, rest, poses, moved }
}

fn one_clip(gltf: &Gltf, rest: Vec<Vec3>, moved: Vec<Vec3>) -> Animated {
    let poses = moved.clone();
    Animated { glb: gltf.glb(), clips: 1, rest, poses: Box::new(move |_| poses.clone()), moved }
}

/// One clip, in which no two objects share the time of a key.
pub fn own_key_times(objects: usize) -> Animated {
    let (starts, keys) = (scatter(objects, 100.0, 4), scatter(3 * objects, 150.0, 5));
    let mut gltf = scene_of_tetrahedra(&starts);
    let own = |(node, path): (usize, &[Vec3])| {
        let times = [0.0, 1.0, 2.0].map(|key| key + node as f32 / objects as f32);
        sampler(&mut gltf, &times, path)
    };
    let samplers: Value = keys.chunks(3).enumerate().map(own).collect();
    let channels: Value = (0..objects).map(|node| translation(node, node)).collect();
    gltf.push("animations", json!({"samplers": samplers, "channels": channels}));
    one_clip(&gltf, tetrahedra(&starts), tetrahedra(&keys))
}

/// A ball with 50 morph targets, each of a thousandth of its vertices, and 20 keys that weigh them all.
pub fn sparse_morphs(vertices: usize) -> Animated {
    const TARGETS: usize = 50;
    const KEYS: usize = 20;
    let rest: Vec<Vec3> = scatter(vertices, 1.0, 6).iter().map(|at| at.normalize()).collect();
    let mut gltf = Gltf::of(&numbers(&rest));
    let rng = &mut fastrand::Rng::with_seed(7);
    let weights: Vec<f32> = (0..KEYS * TARGETS).map(|_| rng.f32()).collect();
    let (size, mut targets, mut moved) = (vertices / 1000, Vec::new(), rest.clone());
    for target in 0..TARGETS {
        let indices: Vec<u32> = (target * size..(target + 1) * size).map(|at| at as u32).collect();
        let offsets = scatter(size, 0.1, 8 + target as u64);
        let sparse = json!({
            "count": size,
            "indices": {"bufferView": gltf.view(&indices), "componentType": 5125},
            "values": {"bufferView": gltf.view(&numbers(&offsets))},
        });
        let accessor =
            json!({"componentType": 5126, "type": "VEC3", "count": vertices, "sparse": sparse});
        targets.push(json!({"POSITION": gltf.push("accessors", accessor)}));
        for (vertex, offset) in (target * size..).zip(offsets) {
            let mut keys = weights.chunks(TARGETS).map(|key| rest[vertex] + offset * key[target]);
            moved[vertex] = keys.next().expect("there are keys");
            moved.extend(keys);
        }
    }
    gltf.primitive()["targets"] = targets.into();
    let times: Vec<f32> = (0..KEYS).map(|key| key as f32).collect();
    let sampler = json!({"input": gltf.accessor(&times, 1), "output": gltf.accessor(&weights, 1)});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "weights"}});
    gltf.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    one_clip(&gltf, rest, moved)
}

/// Instances of a moving tetrahedron, from an accessor that has no view and so is all zeros.
pub fn instances_without_data(count: usize) -> Animated {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    let zeros =
        gltf.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": count}));
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}});
    let path = [Vec3::ZERO, Vec3::new(3.0, 4.0, 5.0)];
    add_move(&mut gltf, 0, path);
    one_clip(&gltf, tetrahedra(&path[..1]), tetrahedra(&path))
}

/// An OBJ, and one of few triangles that must look the same.
pub struct Drawn {
    pub obj: String,
    pub plain: String,
}

impl Drawn {
    /// Compares the PNG of `obj` with that of `plain`, apart from the legend. The outline may differ,
    /// which is under a two-hundredth of the picture.
    pub fn check(png: &[u8], plain: &[u8]) {
        let [ours, plain] = [png, plain].map(view);
        let is_clay = |[red, green, blue]: &&[u8; 3]| red > green && green > blue;
        assert!(plain.iter().filter(is_clay).count() > plain.len() / 5);
        let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|at| a[at].abs_diff(b[at]) > 2);
        let differing = ours.iter().zip(&plain).filter(differs).count();
        assert!(differing < plain.len() / 200, "{differing} pixels differ");
    }
}

/// The pixels of the square at the left of a picture.
fn view(png: &[u8]) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().expect("a PNG");
    let mut bytes = vec![0; reader.output_buffer_size().expect("a size")];
    let frame = reader.next_frame(&mut bytes).expect("a frame");
    let rows = bytes.as_chunks().0.chunks(frame.width as usize);
    rows.flat_map(|row| &row[..frame.height as usize]).copied().collect()
}

/// The corners of a regular polygon at depth `z`, as OBJ.
fn polygon(sides: usize, z: f32) -> String {
    let corner = |corner: usize| {
        let (sin, cos) = (TAU * corner as f32 / sides as f32).sin_cos();
        format!("v {cos} {sin} {z}\n")
    };
    (0..sides).map(corner).collect()
}

/// A fan of long, thin triangles from one corner.
pub fn disc(sides: usize) -> Drawn {
    let fan = |step: usize| {
        let face = |corner: usize| format!("f 1 {} {}\n", corner + 1, corner + step + 1);
        polygon(sides, 0.0) + &(step..sides - step).step_by(step).map(face).collect::<String>()
    };
    // These draw nothing, but keep every vertex in use, so that the same ones are marked.
    let empty: String =
        (1..=sides).map(|corner| format!("f {corner} {corner} {corner}\n")).collect();
    Drawn { obj: fan(1), plain: fan(sides / 100) + &empty }
}

/// Large triangles from back to front, so that each hides the one before.
pub fn layers(count: usize) -> Drawn {
    let layer = |layer: usize| polygon(3, 1e-3 * layer as f32 / count as f32);
    let vertices: String = (0..count).map(layer).collect();
    let face = |layer: usize| format!("f {} {} {}\n", 3 * layer + 1, 3 * layer + 2, 3 * layer + 3);
    let faces: String = (0..count).map(face).collect();
    Drawn { obj: format!("{vertices}{faces}"), plain: vertices + &face(count - 1) }
}
