// Compares the volume of the hit boxes in each sidecar named with that of the joints' core spheres.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { Vector3 } from "three";
import { ConvexHull } from "three/addons/math/ConvexHull.js";

/** @param {number} radius */
const ball = (radius) => (4 / 3) * Math.PI * radius ** 3;
/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @param {{ type: string, radius: number, a: number[], b: number[], size: number[], points: number[][] }} piece */
function volume({ type, radius, a, b, size, points }) {
  if (type === "sphere") return ball(radius);
  if (type === "capsule") return ball(radius) + Math.PI * radius ** 2 * new Vector3(...a).distanceTo(new Vector3(...b));
  if (type === "box") return size[0] * size[1] * size[2];
  const { faces } = new ConvexHull().setFromPoints(points.map((point) => new Vector3(...point)));
  return sum(faces.map((face) => (face.area * face.constant) / 3));
}

for (const path of process.argv.slice(2)) {
  /** @type {{ bodies: { pieces: any[] }[], joints: { core: { radius: number } | null }[] }} */
  const { bodies, joints } = JSON.parse(readFileSync(path, "utf8")).models[0];
  const ratio = sum(bodies.flatMap((body) => body.pieces.map(volume))) / sum(joints.map(({ core }) => ball(core?.radius ?? 0)));
  console.log(`${basename(path)}: ${bodies.length} hit boxes have ${(100 * ratio).toFixed(0)}% of the core spheres' volume`);
  assert.ok(ratio > 0 && ratio < 0.5, path);
}
