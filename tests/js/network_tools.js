/** Reaching a bot file's network inside the package, as a search does. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { TOLERANCE, fromPackage } from "./package_tools.js";

const { readBotFile } = await fromPackage("botfile.js");

export const readNetwork = (path) => readBotFile(readFileSync(path));

/** Hold each list of numbers to Python's list of the same name, if it gave one. */
export function assertSameNumbers(ours, expected) {
  for (const [name, numbers] of Object.entries(ours).filter(([name]) => name in expected)) {
    assert.equal(numbers.length, expected[name].length, name);
    const at = expected[name].findIndex((it, at) => !(Math.abs(numbers[at] - it) < TOLERANCE));
    const table = JSON.stringify(expected.view ?? expected.position);
    assert.ok(at < 0, `${name}[${at}] is ${numbers[at]}, not ${expected[name][at]}, on ${table}`);
  }
}
