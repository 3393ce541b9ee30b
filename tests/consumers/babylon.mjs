// What docs/engines.md shows for Babylon.js with Havok.
import * as BABYLON from "@babylonjs/core";

/**
 * @param {BABYLON.TransformNode} root
 * @param {BABYLON.PhysicsMotionType} motion
 */
export function addBody(root, motion) {
  const scene = root.getScene();
  const { shape, cover, sphere } = root.getDescendants().map((node) => node.metadata?.gltf?.extras?.bsphere).find(Boolean);
  const parts = shape && shape.type !== "cover" ? [shape] : (cover?.spheres ?? [sphere]);
  const vector = BABYLON.Vector3.FromArray;
  const whole = new BABYLON.PhysicsShapeContainer(scene);
  for (const { center, radius, size, a, b } of parts) {
    whole.addChild(size ? new BABYLON.PhysicsShapeBox(vector(center), BABYLON.Quaternion.Identity(), vector(size), scene)
      : a ? new BABYLON.PhysicsShapeCapsule(vector(a), vector(b), radius, scene)
      : new BABYLON.PhysicsShapeSphere(vector(center), radius, scene));
  }
  const body = new BABYLON.PhysicsBody(root, motion, false, scene);
  body.shape = whole;
  return body;
}
