// Says of each file named whether it follows the record's schema.
import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";

/** @param {string | URL} path */
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

const schema = read(new URL("../../docs/record.schema.json", import.meta.url));
const validate = new Ajv2020({ strict: true, allowUnionTypes: true }).compile(schema);
for (const path of process.argv.slice(2)) {
  console.log(validate(read(path)) ? "valid" : "invalid");
  console.error(validate.errors);
}
