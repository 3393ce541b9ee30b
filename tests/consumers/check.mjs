// Runs Khronos's validator on each glTF file named. If it has a collider of ours, three.js then
// places every vertex and checks that the sphere holds it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { validateBytes } from "gltf-validator";
import { LoadingManager, Mesh, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// three.js reports progress with a class that only browsers have.
Object.assign(globalThis, { ProgressEvent: Event });

/**
 * The number of vertices in the collider, or `undefined` without one.
 * @param {import("three/addons/loaders/GLTFLoader.js").GLTF} gltf
 */
function countHeld({ scene, userData }) {
  scene.updateMatrixWorld(true);
  const collider = scene.children.find((node) => node.userData.bsphere);
  if (!collider) return undefined;
  const { KHR_physics_rigid_bodies: khr, OMI_physics_body: omi } = collider.userData.gltfExtensions;
  const { KHR_implicit_shapes: khrShapes, OMI_physics_shape: omiShapes } = userData.gltfExtensions;
  const role = collider.userData.bsphere.skinned ? "trigger" : "collider";
  const radius = khrShapes.shapes[khr[role].geometry.shape].sphere.radius;
  assert.equal(omiShapes.shapes[omi[role].shape].sphere.radius, radius);
  assert.equal(Math.fround(collider.userData.bsphere.sphere.radius), radius);

  const center = collider.getWorldPosition(new Vector3());
  let count = 0;
  let reach = 0;
  scene.traverse((node) => {
    if (!(node instanceof Mesh)) return;
    for (let index = 0; index < node.geometry.attributes.position.count; index++, count++) {
      const vertex = node.localToWorld(node.getVertexPosition(index, new Vector3()));
      reach = Math.max(reach, vertex.distanceTo(center));
    }
  });
  assert.ok(reach <= radius && reach > radius * 0.999, `vertices reach ${reach} of ${radius}`);
  return count;
}

for (const path of process.argv.slice(2)) {
  const bytes = new Uint8Array(readFileSync(path));
  /** @param {string} uri */
  const beside = (uri) => readFileSync(join(dirname(path), decodeURIComponent(uri)));
  const { issues } = await validateBytes(bytes, { externalResourceFunction: async (uri) => new Uint8Array(beside(uri)) });
  assert.equal(issues.numErrors + issues.numWarnings, 0, JSON.stringify(issues.messages));

  const files = new LoadingManager().setURLModifier((uri) =>
    uri.startsWith("data:") ? uri : `data:application/octet-stream;base64,${beside(uri).toString("base64")}`,
  );
  const count = countHeld(await new GLTFLoader(files).parseAsync(bytes.buffer, ""));
  console.log(`${path}: valid${count ? `, and its sphere holds ${count} vertices` : ""}`);
}
