/** The exported package under test, and the files that its suites share. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

export const fromPackage = (name) => import(pathToFileURL(`${process.env.PACKAGE}/${name}`));
export const library = await fromPackage("index.js");
const { randomBelow } = await fromPackage("chance.js");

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

const SCRAPS = [
  '"',
  "[",
  "]",
  "{",
  "}",
  ",",
  ":",
  "=",
  "\n",
  "-",
  "9",
  "0",
  "null",
  "\\",
  "\0",
  "1e999",
];

/** A copy with one change among its first `reach` bytes. */
export function damaged(bytes, random, reach = bytes.length) {
  const [at, scrap] = [randomBelow(random, reach), SCRAPS[randomBelow(random, SCRAPS.length)]];
  const [insert, remove] = [
    [Buffer.from(scrap), scrap.length],
    [Buffer.from(scrap), 0],
    [Buffer.of(randomBelow(random, 256)), 1],
    [Buffer.of(), 1 + randomBelow(random, 8)],
    [Buffer.of(), Infinity],
  ][randomBelow(random, 5)];
  return Buffer.concat([bytes.subarray(0, at), insert, bytes.subarray(at + remove)]);
}

export const TOLERANCE = 1e-4;
export const keyOf = ({ card, from, to, seat }) => [card, from, to, seat].join();

/** Hold a ranking to Python's, and give the largest difference. */
export function assertSameRanking(ours, { view, ranking }) {
  const expected = new Map(ranking.map((it) => [keyOf(it.move), it.probability]));
  assert.equal(ours.length, expected.size);
  const differences = ours.flatMap(({ move, probability }, place) => [
    probability - expected.get(keyOf(move)),
    probability - ranking[place].probability,
  ]);
  const worst = Math.max(...differences.map(Math.abs));
  if (!(worst < TOLERANCE)) assert.fail(`off by ${worst} on ${JSON.stringify(view)}`);
  return worst;
}
