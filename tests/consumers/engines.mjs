// Plays the colliders baked from engine-models.mjs, whose folder is the argument, in Rapier and
// Havok, with the code that docs/engines.md shows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as BABYLON from "@babylonjs/core";
import HavokPhysics from "@babylonjs/havok";
import "@babylonjs/loaders/glTF/2.0/index.js";
import RAPIER from "@dimforge/rapier3d-compat";
import { Box3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { addBody as addHavokBody } from "./babylon.mjs";
import { addBody as addRapierBody } from "./rapier.mjs";

// three.js reports progress with a class that only browsers have.
Object.assign(globalThis, { ProgressEvent: Event });

const TOLERANCE = 0.015;
const FRAMES = 240;
const folder = process.argv[2];
/** @type {{ file: string, x: number, z: number, radius: number, due: number }[]} */
const drops = JSON.parse(readFileSync(join(folder, "drops.json"), "utf8"));
/** The height of the lowest vertex of each dynamic model at rest. The coin floats in its sphere. */
const landings = Object.entries({ box: 0, capsule: 0, cover: 0, sphere: Math.hypot(0.5, 0.05) - 0.05 });

/** @param {string} file */
const baked = (file) => new Uint8Array(readFileSync(join(folder, "baked", file)));
/** @param {string} path */
const beside = (path) => readFileSync(new URL(path, import.meta.url));

/** @type {number[]} */
const misses = [];

/** @type {(found: number, due: number, what: string) => void} */
function expectNear(found, due, what) {
  misses.push(Math.abs(found - due));
  assert.ok(Math.abs(found - due) <= TOLERANCE, `${what} rests at ${found}, not ${due}`);
}

/** @param {string} engine */
function report(engine) {
  console.log(`${engine}: ${misses.length} checks, worst miss ${Math.max(...misses.splice(0)).toFixed(4)}`);
}

/**
 * Plays a model over a floor, with a ball that can only move up and down.
 * @param {string} file
 * @param {{ x: number, y: number, z: number, radius: number }} start
 */
async function playRapier(file, { x, y, z, radius } = { x: 9, y: 1, z: 9, radius: 0.25 }) {
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(20, 1, 20).setTranslation(0, -1, 0));
  const gltf = await new GLTFLoader().parseAsync(baked(file).buffer, "");
  const body = addRapierBody(world, gltf);
  const ball = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(x, y, z).enabledTranslations(false, true, false));
  const events = new RAPIER.EventQueue(true);
  world.createCollider(RAPIER.ColliderDesc.ball(radius).setActiveEvents(RAPIER.ActiveEvents.COLLISION_EVENTS), ball);
  let fired = false;
  for (let frame = 0; frame < FRAMES; frame++) {
    world.step(events);
    events.drainCollisionEvents((...pair) => {
      fired ||= world.getCollider(pair[0]).isSensor() || world.getCollider(pair[1]).isSensor();
    });
  }
  gltf.scene.position.copy(body.translation());
  gltf.scene.quaternion.copy(body.rotation());
  return { ball: ball.translation().y, fired, bottom: new Box3().setFromObject(gltf.scene, true).min.y };
}

await RAPIER.init();
for (const { file, x, z, radius, due } of drops) {
  expectNear((await playRapier(file, { x, y: due + 0.5, z, radius })).ball, due, `Rapier: the ball on ${file}`);
}
for (const [shape, due] of landings) {
  expectNear((await playRapier(`dynamic-${shape}.gltf`)).bottom, due, `Rapier: the dynamic ${shape}`);
  const { ball, fired } = await playRapier(`trigger-${shape}.gltf`, { x: 0, y: 4, z: 1, radius: 0.25 });
  assert.ok(fired, `Rapier: the trigger ${shape} does not fire`);
  expectNear(ball, 0.25, `Rapier: the ball under the trigger ${shape}`);
}
report("Rapier");

BABYLON.Logger.LogLevels = BABYLON.Logger.ErrorLogLevel;
const wasm = readFileSync(new URL(import.meta.resolve("@babylonjs/havok/lib/esm/HavokPhysics.wasm")));
const havok = await HavokPhysics({ wasmBinary: new Uint8Array(wasm).buffer });

/**
 * As {@link playRapier}.
 * @param {string} file
 * @param {BABYLON.PhysicsMotionType} motion
 */
async function playHavok(file, motion, { x, y, z, radius } = { x: 9, y: 1, z: 9, radius: 0.25 }) {
  const scene = new BABYLON.Scene(new BABYLON.NullEngine());
  scene.useRightHandedSystem = true;
  scene.enablePhysics(new BABYLON.Vector3(0, -9.81, 0), new BABYLON.HavokPlugin(true, havok));
  const isBinary = file.endsWith(".glb");
  const source = isBinary ? baked(file) : `data:${Buffer.from(baked(file))}`;
  const pluginOptions = { gltf: { animationStartMode: 0 } };
  const { meshes } = await BABYLON.ImportMeshAsync(source, scene, { pluginExtension: isBinary ? ".glb" : ".gltf", pluginOptions });
  assert.ok(meshes[0].getChildTransformNodes().every((node) => !node.physicsBody), "Babylon now reads the extensions itself");
  addHavokBody(meshes[0], motion);

  const slab = BABYLON.MeshBuilder.CreateBox("floor", { width: 40, height: 2, depth: 40 }, scene);
  slab.position.y = -1;
  const ground = new BABYLON.PhysicsAggregate(slab, BABYLON.PhysicsShapeType.BOX, { mass: 0, restitution: 0 }, scene);
  const ball = BABYLON.MeshBuilder.CreateSphere("ball", { diameter: 2 * radius }, scene);
  ball.position.set(x, y, z);
  const { body } = new BABYLON.PhysicsAggregate(ball, BABYLON.PhysicsShapeType.SPHERE, { mass: 1, restitution: 0 }, scene);
  const up = BABYLON.Vector3.Up();
  ground.body.addConstraint(body, new BABYLON.PrismaticConstraint(new BABYLON.Vector3(x, 0, z), BABYLON.Vector3.Zero(), up, up, scene));
  for (let frame = 0; frame < FRAMES; frame++) scene.getPhysicsEngine()?._step(1 / 60);

  const points = meshes.flatMap((mesh) => {
    const positions = mesh.getVerticesData("position") ?? [];
    const matrix = mesh.computeWorldMatrix(true);
    return Array.from({ length: positions.length / 3 }, (_, index) =>
      BABYLON.Vector3.TransformCoordinates(BABYLON.Vector3.FromArray(positions, index * 3), matrix),
    );
  });
  const result = { ball: ball.position.y, bottom: Math.min(...points.map((point) => point.y)) };
  scene.getEngine().dispose();
  return result;
}

for (const { file, x, z, radius, due } of drops) {
  const { ball } = await playHavok(file, BABYLON.PhysicsMotionType.STATIC, { x, y: due + 0.5, z, radius });
  expectNear(ball, due, `Havok: the ball on ${file}`);
}
for (const [shape, due] of landings) {
  const { bottom } = await playHavok(`dynamic-${shape}.gltf`, BABYLON.PhysicsMotionType.DYNAMIC);
  expectNear(bottom, due, `Havok: the dynamic ${shape}`);
}
report("Havok");

const code = ["godot/models.gd", "rapier.mjs", "babylon.mjs"].map(beside).join("");
const blocks = [...beside("../../docs/engines.md").toString().matchAll(/^```(?:js|gdscript)\n(.*?)^```/gms)];
assert.equal(blocks.length, 3);
for (const [, block] of blocks) assert.ok(code.includes(block), `docs/engines.md shows code that is not run:\n${block}`);
