// Runs Khronos's validator on each glTF file named. It may warn only of a chunk of an unknown type,
// which the file's author put there, and of a data URI in a GLB that cannot have a BIN chunk.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { validateBytes } from "gltf-validator";

const paths = process.argv.slice(2);
for (const path of paths) {
  /** @param {string} uri */
  const beside = async (uri) => new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri))));
  const ignoredIssues = [path.endsWith("chunkless.glb") ? "DATA_URI_GLB" : "GLB_UNKNOWN_CHUNK_TYPE"];
  const options = { externalResourceFunction: beside, ignoredIssues };
  const { issues } = await validateBytes(new Uint8Array(readFileSync(path)), options);
  assert.equal(issues.numErrors + issues.numWarnings, 0, `${path}: ${JSON.stringify(issues.messages)}`);
}
console.log(`${paths.length} files have no errors`);
