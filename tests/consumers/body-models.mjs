// Writes DIR/rigs, with a bsphere.toml: characters, a door, and models with an artist's collision.
// Further arguments are more characters.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Box3, BoxGeometry } from "three";

const [folder, ...characters] = process.argv.slice(2);
const models = join(folder, "rigs");
mkdirSync(models, { recursive: true });
for (const path of characters) copyFileSync(path, join(models, basename(path)));

/** @param {Uint8Array} bytes */
const buffers = (bytes) => [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}` }];

/**
 * Writes the sentry, after `edit` has changed its document and its inverse bind matrices.
 * @param {string} name
 * @param {(nodes: any[], binds: Float32Array) => void} edit
 */
function sentry(name, edit = () => {}) {
  const file = readFileSync(new URL("../../models/sentry.glb", import.meta.url));
  const end = 20 + file.readUInt32LE(12);
  const [root, bytes] = [JSON.parse(file.subarray(20, end).toString()), new Uint8Array(file.subarray(end + 8))];
  const { bufferView, count } = root.accessors[root.skins[0].inverseBindMatrices];
  edit(root.nodes, new Float32Array(bytes.buffer, root.bufferViews[bufferView].byteOffset, 16 * count));
  writeFileSync(join(models, `${name}.gltf`), JSON.stringify({ ...root, buffers: buffers(bytes) }));
}

/** @type {(nodes: any[], name: string) => any} */
const named = (nodes, name) => nodes.find((node) => node.name === name);

for (const name of ["sentry", "sentry-capsule", "sentry-plain"]) sentry(name);
sentry("sentry-mirrored", (nodes) => (named(nodes, "armature").scale = [-1, 1, 1]));
sentry("sentry-centimetres", (nodes, binds) => {
  for (const node of nodes) node.translation &&= node.translation.map((/** @type {number} */ it) => it * 100);
  named(nodes, "armature").scale = [0.01, 0.01, 0.01];
  named(nodes, "sword").scale = [100, 100, 100];
  binds.forEach((it, at) => (binds[at] = at % 4 === 3 ? it : it * 100));
});

/**
 * Writes a node for each of `parts`, whose mesh is boxes of a centre and a size. With `swings`, a
 * clip turns the last node a quarter about y.
 * @param {string} name
 * @param {{ name: string, boxes: number[][], translation?: number[] }[]} parts
 */
function scene(name, parts, swings = false) {
  const cuboid = (/** @type {number[]} */ [x, y, z, ...size]) => [...new BoxGeometry(...size).translate(x, y, z).toNonIndexed().attributes.position.array];
  const arrays = parts.map(({ boxes }) => boxes.flatMap(cuboid));
  /** @type {object[]} */
  const accessors = arrays.map((array) => {
    const { min, max } = new Box3().setFromArray(array);
    return { type: "VEC3", count: array.length / 3, min: min.toArray(), max: max.toArray() };
  });
  arrays.push([0, 1], [0, 0, 0, 1, 0, Math.SQRT1_2, 0, Math.SQRT1_2]);
  accessors.push({ type: "SCALAR", count: 2, min: [0], max: [1] }, { type: "VEC4", count: 2 });
  const count = parts.length;
  const clip = { name: "open", samplers: [{ input: count, output: count + 1 }], channels: [{ sampler: 0, target: { node: count - 1, path: "rotation" } }] };
  writeFileSync(join(models, `${name}.gltf`), JSON.stringify({
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [...parts.keys()] }],
    nodes: parts.map(({ name, translation }, mesh) => ({ name, mesh, translation })),
    meshes: parts.map((_, POSITION) => ({ primitives: [{ attributes: { POSITION } }] })),
    animations: swings ? [clip] : undefined,
    accessors: accessors.map((accessor, bufferView) => ({ ...accessor, bufferView, componentType: 5126 })),
    bufferViews: arrays.map((array, at) => ({ buffer: 0, byteOffset: 4 * arrays.slice(0, at).flat().length, byteLength: 4 * array.length })),
    buffers: buffers(new Uint8Array(new Float32Array(arrays.flat()).buffer)),
  }));
}

// The opening is 1 wide and 2 high, about x = 0.
const frame = [[-1.25, 1.5, 0, 1.5, 3, 0.2], [1.25, 1.5, 0, 1.5, 3, 0.2], [0, 2.5, 0, 1, 1, 0.2]];
const wall = { name: "wall", boxes: frame };
scene("door", [wall, { name: "leaf", boxes: [[0.5, 1, 0, 1, 2, 0.1]], translation: [-0.5, 0, 0] }], true);
// The artist's frames are thicker than the wall, which tells them from a fit.
const thick = frame.map((box) => [[...box.slice(0, 5), 0.6]]);
scene("doorway-godot", [wall, ...thick.map((boxes, at) => ({ name: `frame${at}-colonly`, boxes }))]);
scene("doorway-unreal", [wall, ...thick.map((boxes, at) => ({ name: `${at ? "UBX" : "UCX"}_wall_0${at}`, boxes }))]);
const crate = [[0, 0.5, 0, 1, 1, 1]];
scene("crate", [{ name: "crate", boxes: crate }, { name: "crate-convcolonly", boxes: crate }, { name: "guide-noimp", boxes: [[0, 0, 0, 9, 9, 9]] }]);

writeFileSync(join(models, "bsphere.toml"), `
[[rule]]
glob = "*"
exclude = "sentry-plain.*"
shape = "auto"
joints = true

[[rule]]
glob = "sentry-capsule.*"
shape = "capsule"

[[rule]]
glob = "crate.*"
body = "dynamic"
`);
