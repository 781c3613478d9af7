/** The exported package under test, and the files that its suites share. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

export const fromPackage = (name) => import(pathToFileURL(`${process.env.PACKAGE}/${name}`));
export const library = await fromPackage("index.js");

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
export const sample = (name) => new URL(`../samples/${name}`, import.meta.url);

export const VIEW = {
  game: "plus_minus",
  seat: 1,
  hand: [-3, 2, 2, 3, 4, 5, 5, 7, 13, 20],
  pieces: [
    [0, 0, 0, 12],
    [0, 0, 0, 7],
  ],
  played: [4, 3, 5],
};

/** What `read` returns, or else its refusal, which must be one short line. */
export async function attempt(read) {
  try {
    return { result: await read() };
  } catch (error) {
    if (!(error instanceof library.InputError)) throw error;
    assert.match(error.message, /^.{1,3000}$/);
    return { refusal: error.message };
  }
}
