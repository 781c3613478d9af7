import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromPackage } from "./package_tools.js";

const { readTensor, split } = await fromPackage("safetensors.js");

test("half precision is read as NumPy reads it", () => {
  const { header, data } = split(readFileSync(process.env.TENSORS));
  const read = (name) => readTensor(header, data, name, header[name].shape);
  assert.deepEqual(read("finite"), read("expected"));
  assert.throws(() => read("infinite"), /not finite/);
});
