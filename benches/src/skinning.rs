//! The plain way to a clip's sphere: skin every vertex at every sample. It shares no code with
//! bsphere, and so also checks it. Reads only what game characters use: skins and linear tracks.

use std::path::Path;

use bsphere::glam::{Affine3A, Mat4, Quat, Vec3, Vec3A, Vec4};
use gltf::animation::util::ReadOutputs;

/// A node, one of translation, rotation and scale, and the keys.
struct Track(usize, usize, Vec<f32>, Vec<Vec4>);

/// A position, and its joints and weights.
struct Vertex(Vec3A, [u16; 4], [f32; 4]);

/// Vertices, and for each joint its node and inverse bind matrix.
struct Mesh(Vec<Vertex>, Vec<(usize, Affine3A)>);

pub struct Character {
    /// Each node and its parent, parents first.
    order: Vec<(usize, Option<usize>)>,
    rest: Vec<[Vec4; 3]>,
    meshes: Vec<Mesh>,
    clips: Vec<Vec<Track>>,
}

impl Character {
    pub fn read(path: &Path) -> Option<Self> {
        let gltf::Gltf { document, blob } = gltf::Gltf::open(path).ok()?;
        let buffers = gltf::import_buffers(&document, path.parent(), blob).ok()?;
        let data = |buffer: gltf::Buffer<'_>| Some(&buffers[buffer.index()][..]);
        let mut pending: Vec<_> =
            document.scenes().next()?.nodes().map(|node| (node, None)).collect();
        let (mut order, mut meshes) = (Vec::new(), Vec::new());
        while let Some((node, parent)) = pending.pop() {
            order.push((node.index(), parent));
            pending.extend(node.children().map(|child| (child, Some(node.index()))));
            for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
                let reader = primitive.reader(data);
                let positions = reader.read_positions()?.map(Vec3A::from);
                meshes.push(match node.skin() {
                    None => Mesh(
                        positions.map(|at| Vertex(at, [0; 4], [1.0, 0.0, 0.0, 0.0])).collect(),
                        vec![(node.index(), Affine3A::IDENTITY)],
                    ),
                    Some(skin) => {
                        let influences = reader
                            .read_joints(0)?
                            .into_u16()
                            .zip(reader.read_weights(0)?.into_f32());
                        let binds = skin.reader(data).read_inverse_bind_matrices()?;
                        let binds =
                            binds.map(|bind| Affine3A::from_mat4(Mat4::from_cols_array_2d(&bind)));
                        let vertices = positions
                            .zip(influences)
                            .map(|(at, (joints, weights))| Vertex(at, joints, weights));
                        Mesh(
                            vertices.collect(),
                            skin.joints().map(|joint| joint.index()).zip(binds).collect(),
                        )
                    }
                });
            }
        }
        let wide = |vector: [f32; 3]| Vec3::from(vector).extend(0.0);
        let rest = document.nodes().map(|node| node.transform().decomposed());
        let track = |channel: gltf::animation::Channel<'_>| {
            let reader = channel.reader(data);
            let (property, keys) = match reader.read_outputs()? {
                ReadOutputs::Translations(keys) => (0, keys.map(wide).collect()),
                ReadOutputs::Rotations(keys) => (1, keys.into_f32().map(Vec4::from).collect()),
                ReadOutputs::Scales(keys) => (2, keys.map(wide).collect()),
                ReadOutputs::MorphTargetWeights(_) => return None,
            };
            let is_linear =
                channel.sampler().interpolation() == gltf::animation::Interpolation::Linear;
            is_linear.then_some(Track(
                channel.target().node().index(),
                property,
                reader.read_inputs()?.collect(),
                keys,
            ))
        };
        let clips: Vec<_> = document
            .animations()
            .map(|clip| clip.channels().map(track).collect())
            .collect::<Option<_>>()?;
        let rest = rest
            .map(|(translation, rotation, scale)| [wide(translation), rotation.into(), wide(scale)])
            .collect();
        (!clips.is_empty()).then_some(Self { order, rest, meshes, clips })
    }

    /// The times of the keys of `clip`, and as many more to the second as `rate`.
    pub fn times(&self, clip: usize, rate: f32) -> Vec<f32> {
        let mut times: Vec<f32> =
            self.clips[clip].iter().flat_map(|track| track.2.clone()).collect();
        let length = times.iter().copied().fold(0.0, f32::max);
        times.extend((0..(length * rate) as usize).map(|sample| sample as f32 / rate));
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    /// Adds every vertex at `time` to `points`.
    pub fn pose(&self, clip: usize, time: f32, points: &mut Vec<[f32; 3]>) {
        let mut locals = self.rest.clone();
        for Track(node, property, times, keys) in &self.clips[clip] {
            let next = times.partition_point(|key| *key <= time);
            let (a, b) = (next.saturating_sub(1), next.min(times.len() - 1));
            let share = if a == b { 0.0 } else { (time - times[a]) / (times[b] - times[a]) };
            locals[*node][*property] = match property {
                _ if share == 0.0 => keys[a],
                1 => Quat::from_vec4(keys[a]).slerp(Quat::from_vec4(keys[b]), share).into(),
                _ => keys[a].lerp(keys[b], share),
            };
        }
        let mut worlds = vec![Affine3A::IDENTITY; locals.len()];
        for &(node, parent) in &self.order {
            let [translation, rotation, scale] = locals[node];
            let rotation = Quat::from_vec4(rotation).normalize();
            let local = Affine3A::from_scale_rotation_translation(
                scale.truncate(),
                rotation,
                translation.truncate(),
            );
            worlds[node] = parent.map_or(local, |parent| worlds[parent] * local);
        }
        for Mesh(vertices, joints) in &self.meshes {
            let palette: Vec<Affine3A> =
                joints.iter().map(|(node, bind)| worlds[*node] * *bind).collect();
            points.extend(vertices.iter().map(|Vertex(at, joints, weights)| {
                let used = joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
                used.map(|(joint, weight)| {
                    palette[usize::from(*joint)].transform_point3a(*at) * *weight
                })
                .sum::<Vec3A>()
                .to_array()
            }));
        }
    }
}
