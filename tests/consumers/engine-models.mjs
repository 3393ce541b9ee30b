// Writes DIR/models, with a bsphere.toml, DIR/drops.json, which says where a ball must come to rest
// on each, and DIR/dumbbell.json, with the mass properties of one. The models are made from known
// solids, so no expected value comes from bsphere.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Box3, BoxGeometry, CapsuleGeometry, CylinderGeometry, Line3, PlaneGeometry, Quaternion, SphereGeometry, Triangle, Vector3 } from "three";

/** @typedef {{ mesh: import("three").BufferGeometry, distance: (point: Vector3) => number }} Solid */

const BALL = 0.25;
const MASS = 7;
const folder = process.argv[2];
const models = join(folder, "models");
mkdirSync(models, { recursive: true });

/** @type {(center: number[], radius: number) => Solid} */
const sphere = ([x, y, z], radius) => ({
  mesh: new SphereGeometry(radius, 16, 8).translate(x, y, z),
  distance: (point) => point.distanceTo(new Vector3(x, y, z)) - radius,
});

/** @type {(center: number[], size: number[]) => Solid} */
const box = ([x, y, z], size) => ({
  mesh: new BoxGeometry(...size).translate(x, y, z),
  distance: (point) => new Box3().setFromCenterAndSize(new Vector3(x, y, z), new Vector3(...size)).distanceToPoint(point),
});

/** @type {(a: number[], b: number[], radius: number) => Solid} */
const capsule = (a, b, radius) => {
  const line = new Line3(new Vector3(...a), new Vector3(...b));
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), line.delta(new Vector3()).normalize());
  const { x, y, z } = line.getCenter(new Vector3());
  return {
    mesh: new CapsuleGeometry(radius, line.distance(), 6, 16).applyQuaternion(turn).translate(x, y, z),
    distance: (point) => point.distanceTo(line.closestPointToPoint(point, true, new Vector3())) - radius,
  };
};

/** @type {(mesh: import("three").BufferGeometry) => Solid} */
const faceted = (mesh) => {
  const { position } = mesh.toNonIndexed().attributes;
  const triangles = Array.from({ length: position.count / 3 }, (_, at) =>
    new Triangle().setFromAttributeAndIndices(position, 3 * at, 3 * at + 1, 3 * at + 2),
  );
  return { mesh, distance: (point) => Math.min(...triangles.map((it) => it.closestPointToPoint(point, new Vector3()).distanceTo(point))) };
};

/**
 * A pyramid with five sides and its top cut off, which no primitive fits.
 * @type {(center: number[]) => Solid}
 */
const stump = ([x, y, z]) => faceted(new CylinderGeometry(0.4, 1, 1, 5).translate(x, y, z));

/** @type {(center: number[]) => Solid} */
const plank = ([x, y, z]) => faceted(new BoxGeometry(2, 0.3, 1).rotateZ(0.3).rotateY(0.5).translate(x, y, z));

/** Hills and hollows in one sheet, too many for any compound. */
function terrain() {
  const mesh = new PlaneGeometry(16, 16, 12, 12).rotateX(-Math.PI / 2).translate(0.5, 0, -0.3);
  const { position } = mesh.attributes;
  for (let at = 0; at < position.count; at++) position.setY(at, 2 + Math.sin(position.getX(at) * 0.9) * Math.cos(position.getZ(at)) * 0.7);
  return faceted(mesh);
}

/**
 * A glTF file of these triangles. With `rise`, a clip lifts them by that much.
 * @param {number[]} positions
 * @param {number} rise
 * @param {{ translation?: number[], rotation?: number[] }} place
 */
function gltf(positions, rise, place = {}) {
  const { min, max } = new Box3().setFromArray(positions);
  const bytes = Buffer.from(new Float32Array([...positions, 0, 1, 0, 0, 0, 0, rise, 0]).buffer);
  const end = positions.length * 4;
  const clip = { name: "rise", samplers: [{ input: 1, output: 2 }], channels: [{ sampler: 0, target: { node: 0, path: "translation" } }] };
  return JSON.stringify({
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ name: "model", mesh: 0, ...place }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    animations: rise ? [clip] : undefined,
    accessors: [
      { type: "VEC3", count: positions.length / 3, min: min.toArray(), max: max.toArray() },
      { type: "SCALAR", count: 2, min: [0], max: [1] },
      { type: "VEC3", count: 2 },
    ].map((accessor, bufferView) => ({ ...accessor, bufferView, componentType: 5126 })),
    bufferViews: [[0, end], [end, 8], [end + 8, 24]].map(([byteOffset, byteLength]) => ({ buffer: 0, byteOffset, byteLength })),
    buffers: [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString("base64")}` }],
  });
}

/** @param {number[]} positions */
function obj(positions) {
  let text = "";
  for (let at = 0; at < positions.length; at += 3) {
    text += `v ${positions.slice(at, at + 3).join(" ")}\n${at % 9 === 6 ? "f -3 -2 -1\n" : ""}`;
  }
  return text;
}

let config = "";

/**
 * Writes a model in each format that can hold it, and gives the outputs that baking it makes.
 * @param {string} name
 * @param {{ mesh: import("three").BufferGeometry }[]} solids
 * @param {Record<string, string | number>} settings
 */
function model(name, solids, settings, rise = 0) {
  const positions = solids.flatMap(({ mesh }) => [...mesh.toNonIndexed().attributes.position.array]);
  const keys = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  config += `[[rule]]\nglob = "${name}.*"\n${keys.join("")}\n`;
  writeFileSync(join(models, `${name}.gltf`), gltf(positions, rise));
  if (rise) return [`${name}.gltf`, `${name}.gltf.collider.glb`];
  writeFileSync(join(models, `${name}.obj`), obj(positions));
  return [`${name}.gltf`, `${name}.obj.collider.glb`];
}

/**
 * The height at which a ball that slides down the upright line through `x` and `z` meets a solid.
 * @type {(solids: Solid[], x: number, z: number, radius: number) => number}
 */
function rest(solids, x, z, radius) {
  const point = new Vector3(x, 10, z);
  for (let step = 0; step < 1000; step++) point.y -= Math.min(...solids.map((solid) => solid.distance(point))) - radius;
  return point.y;
}

/** @type {{ file: string, x: number, z: number, radius: number, due: number }[]} */
const drops = [];

/** @type {(files: string[], solids: Solid[], places: number[][]) => void} */
function drop(files, solids, places) {
  for (const file of files) {
    for (const [x, z] of places) drops.push({ file, x, z, radius: BALL, due: rest(solids, x, z, BALL) });
  }
}

// Nothing is centred on the origin or symmetric about it, so a lost offset or a mirrored axis shows.
const orb = [sphere([0.5, 2, -0.75], 1)];
const platform = [box([1, 1, -0.5], [6, 0.2, 4])];
const lying = [capsule([-1, 1, 0.5], [2, 1, 0.5], 0.4)];
const tilted = [capsule([-1, 1, -0.5], [2, 2, 0.5], 0.4)];
const beads = [sphere([-3, 1, 0], 0.5), sphere([0, 1.5, 1], 0.75), sphere([3, 2, -1], 0.6)];

drop(model("sphere", orb, { shape: "sphere" }), orb, [[0.5, -0.75], [0.8, -0.75]]);
drop(model("envelope", orb, { shape: "envelope" }, 2), [sphere([0.5, 3, -0.75], 2)], [[0.5, -0.75]]);
drop(model("box", platform, { shape: "box" }), platform, [[1, -0.5], [3.9, -2.4]]);
drop(model("auto", platform, { shape: "auto" }), platform, [[-1.9, 1.4]]);
// The second place on each capsule is beyond the end of its axis, which tells its length.
drop(model("lying", lying, { shape: "capsule" }), lying, [[0, 0.5], [2.2, 0.5]]);
drop(model("tilted", tilted, { shape: "capsule" }), tilted, [[-0.25, -0.25], [2.15, 0.55]]);
drop(model("cover", beads, { shape: "cover", spheres: 3 }), beads, [[-3, 0], [0, 1], [3, -1]]);
const [hull, turned, hills] = [[stump([1, 1.5, -0.5])], [plank([1, 2, -0.5])], [terrain()]];
const mixed = [box([-3, 1, 0], [1, 1, 1]), stump([0, 1.5, 1]), plank([3, 2, -1])];
drop(model("hull", hull, { shape: "hull" }), hull, [[1, -0.5], [1, 0]]);
drop(model("turned", turned, { shape: "auto" }), turned, [[1, -0.5], [1.5, -0.7]]);
drop(model("compound", mixed, { shape: "compound", pieces: 3 }), mixed, [[-3, 0], [0, 1], [3.3, -1.1]]);
drop(model("mesh", hills, { shape: "mesh" }), hills, [[-1.7, 0.2], [1.7, 0.2]]);
drop(model("mesh-auto", hills, { shape: "auto", pieces: 2 }), hills, [[-1.7, 0.2]]);

// A node that a clip moves gets a body in its own frame, which here is a quarter turn about y.
const shelf = [...box([2, 0, 0], [3, 0.2, 1]).mesh.toNonIndexed().attributes.position.array];
writeFileSync(join(models, "part.gltf"), gltf(shelf, 2, { translation: [1, 2, 0], rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2] }));
config += `[[rule]]\nglob = "part.*"\nshape = "auto"\n\n`;
drop(["part.gltf", "part.gltf.collider.glb"], [box([1, 2, -2], [1, 0.2, 3])], [[1.2, -3.2]]);

const legs = [-1, 1].flatMap((x) => [-1, 1].map((z) => box([x, 0.75, z], [0.2, 1.5, 0.2])));
model("table", [box([0, 1.6, 0], [2.2, 0.2, 2.2]), ...legs], { spheres: 64 });

const coin = [{ mesh: new CylinderGeometry(0.5, 0.5, 0.1, 16).translate(1, 3, -2) }];
const pill = [capsule([-0.5, 1.5, 1], [0.5, 1.5, 1], 0.4)];
const row = [-2, 0, 2].map((x) => sphere([x + 1, 3, -2], 0.5));
// Two cubes of side 1 with a bar of 2 by 0.2 by 0.2 between them, sunk into both.
const dumbbell = [box([-0.5, 3, -2], [1, 1, 1]), box([2.5, 3, -2], [1, 1, 1]), box([1, 3, -2], [3, 0.2, 0.2])];
for (const shape of ["sphere", "box", "capsule", "cover", "hull", "compound"]) {
  /** @type {Record<string, string | number>} */
  const settings = shape === "cover" ? { shape, spheres: 3 } : { shape, pieces: 3 };
  model(`trigger-${shape}`, { cover: beads, compound: mixed }[shape] ?? pill, { ...settings, body: "trigger" });
  const solids = { capsule: [capsule([0, 3, -2], [2, 3, -2], 0.4)], cover: row, hull: [stump([1, 3, -2])], compound: dumbbell }[shape] ?? coin;
  model(`dynamic-${shape}`, solids, { ...settings, body: "dynamic", mass: MASS });
}
// Each cube is 1 / 2.08 of the mass, and lies 1.5 from the middle.
const [along, across] = [2 / 6 + (0.08 * 0.08) / 12, 2 * (1 / 6 + 1.5 ** 2) + (0.08 * 4.04) / 12].map((it) => (it * MASS) / 2.08);
writeFileSync(join(folder, "dumbbell.json"), JSON.stringify({ mass: MASS, center: [1, 3, -2], inertia: [along, across, across] }));

cpSync(new URL("own-physics", import.meta.url), models, { recursive: true });
writeFileSync(join(models, "bsphere.toml"), config);
writeFileSync(join(folder, "drops.json"), JSON.stringify(drops));
