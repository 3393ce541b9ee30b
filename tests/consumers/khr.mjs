// Checks each glTF file named with Khronos's validator, which knows no physics extension, and then
// its KHR_implicit_shapes and KHR_physics_rigid_bodies objects. The schema below states those
// drafts' rules for the properties that bsphere writes, and refuses any other property.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { validateBytes } from "gltf-validator";

const SHAPES = "KHR_implicit_shapes";
const BODIES = "KHR_physics_rigid_bodies";

/** @param {Record<string, object>} properties */
const exactly = (properties) => ({ type: "object", properties, required: Object.keys(properties), additionalProperties: false });
/** @param {object} items */
const triple = (items) => ({ type: "array", items, minItems: 3, maxItems: 3 });
/** @type {(type: string, properties: Record<string, object>) => object} */
const shape = (type, properties) => exactly({ type: { const: type }, [type]: exactly(properties) });

const index = { type: "integer", minimum: 0 };
const positive = { type: "number", exclusiveMinimum: 0 };
const forms = [exactly({ shape: index }), exactly({ mesh: index }), exactly({ convexHull: { const: true }, mesh: index })];
const geometry = exactly({ geometry: { oneOf: forms } });
const quaternion = { type: "array", items: { type: "number", minimum: -1, maximum: 1 }, minItems: 4, maxItems: 4 };
const shapes = [
  shape("sphere", { radius: positive }),
  shape("box", { size: triple(positive) }),
  shape("capsule", { height: positive, radiusBottom: positive, radiusTop: positive }),
];

const ajv = new Ajv2020({ strict: true });
const isShapeList = ajv.compile(exactly({ shapes: { type: "array", minItems: 1, items: { oneOf: shapes } } }));
const isBody = ajv.compile({
  oneOf: [
    exactly({ collider: geometry }),
    exactly({ trigger: geometry }),
    exactly({ trigger: exactly({ nodes: { type: "array", items: index, minItems: 1, uniqueItems: true } }) }),
    exactly({ motion: exactly({ mass: positive, centerOfMass: triple({ type: "number" }), inertiaDiagonal: triple(positive), inertiaOrientation: quaternion }) }),
  ],
});

/** @type {(validate: import("ajv").ValidateFunction, value: unknown, path: string) => void} */
const conform = (validate, value, path) => assert.ok(validate(value), `${path}: ${JSON.stringify(value)}: ${ajv.errorsText(validate.errors)}`);

const paths = process.argv.slice(2);
const seen = new Set();
let count = 0;
for (const path of paths) {
  const bytes = readFileSync(path);
  const { issues } = await validateBytes(new Uint8Array(bytes), { externalResourceFunction: () => Promise.reject() });
  assert.equal(issues.numErrors + issues.numWarnings, 0, `${path}: ${JSON.stringify(issues.messages)}`);

  const root = JSON.parse((path.endsWith(".glb") ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes).toString());
  const list = root.extensions?.[SHAPES];
  if (list) conform(isShapeList, list, path);
  for (const node of root.nodes) {
    const body = node.extensions?.[BODIES];
    if (!body) continue;
    count++;
    conform(isBody, body, path);
    assert.deepEqual(root.extensions[BODIES], {}, path);
    for (const name of list ? [SHAPES, BODIES] : [BODIES]) assert.ok(root.extensionsUsed.includes(name), `${path}: ${name} is not declared`);
    const role = Object.keys(body)[0];
    const { geometry: own, nodes } = body[role];
    if (own?.mesh !== undefined) {
      assert.equal(root.meshes[own.mesh].primitives.length, 1, `${path}: mesh ${own.mesh} is not one primitive`);
      assert.ok(root.nodes.every((/** @type {{ mesh?: number }} */ it) => it.mesh !== own.mesh), `${path}: mesh ${own.mesh} is drawn`);
    } else if (own) assert.ok(own.shape < list.shapes.length, `${path}: there is no shape ${own.shape}`);
    for (const part of nodes ?? []) {
      assert.ok(node.children.includes(part), `${path}: node ${part} is not below its trigger`);
      assert.ok(root.nodes[part].extensions[BODIES].trigger.geometry, `${path}: node ${part} is no trigger`);
    }
    seen.add(own ? `${role} ${list?.shapes[own.shape]?.type ?? (own.convexHull ? "hull" : "mesh")}` : role);
  }
}
// Four convex shapes as colliders and as triggers, a mesh, a compound trigger, and a motion.
assert.equal(seen.size, 11, `the files hold only ${[...seen].join(", ")}`);
console.log(`KHR: ${paths.length} valid files, ${count} nodes with physics`);
