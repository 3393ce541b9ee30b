// What docs/engines.md shows for Babylon.js with Havok.
import * as BABYLON from "@babylonjs/core";

/**
 * @param {BABYLON.TransformNode} root
 * @param {BABYLON.PhysicsMotionType} motion
 */
export function addBody(root, motion) {
  const scene = root.getScene();
  const { bodies } = root.getDescendants().map((node) => node.metadata?.gltf?.extras?.bsphere).find(Boolean);
  const vector = BABYLON.Vector3.FromArray;
  const whole = new BABYLON.PhysicsShapeContainer(scene);
  for (const { type, center, radius, size, rotation, a, b } of bodies[0].pieces) {
    whole.addChild(type === "box" ? new BABYLON.PhysicsShapeBox(vector(center), BABYLON.Quaternion.FromArray(rotation), vector(size), scene)
      : type === "capsule" ? new BABYLON.PhysicsShapeCapsule(vector(a), vector(b), radius, scene)
      : new BABYLON.PhysicsShapeSphere(vector(center), radius, scene));
  }
  const body = new BABYLON.PhysicsBody(root, motion, false, scene);
  body.shape = whole;
  return body;
}
