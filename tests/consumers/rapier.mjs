// What docs/engines.md shows for three.js with Rapier.
import RAPIER from "@dimforge/rapier3d-compat";
import { Quaternion, Vector3 } from "three";

/**
 * @param {RAPIER.World} world
 * @param {import("three/addons/loaders/GLTFLoader.js").GLTF} gltf
 */
export function addBody(world, { scene, userData }) {
  const body = world.createRigidBody(RAPIER.RigidBodyDesc.fixed());
  scene.traverse((node) => {
    const { motion, collider, trigger } = node.userData.gltfExtensions?.KHR_physics_rigid_bodies ?? {};
    if (motion) body.setBodyType(RAPIER.RigidBodyType.Dynamic, true);
    const geometry = (collider ?? trigger)?.geometry;
    if (!geometry) return;
    const { sphere, box, capsule } = userData.gltfExtensions.KHR_implicit_shapes.shapes[geometry.shape];
    const shape = sphere ? RAPIER.ColliderDesc.ball(sphere.radius)
      : box ? RAPIER.ColliderDesc.cuboid(box.size[0] / 2, box.size[1] / 2, box.size[2] / 2)
      : RAPIER.ColliderDesc.capsule(capsule.height / 2, capsule.radiusTop);
    const { x, y, z } = node.getWorldPosition(new Vector3());
    shape.setTranslation(x, y, z).setRotation(node.getWorldQuaternion(new Quaternion()));
    world.createCollider(shape.setSensor(Boolean(trigger)), body);
  });
  return body;
}
