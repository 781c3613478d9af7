import assert from "node:assert/strict";
import { test } from "node:test";
import { GCProfiler, getHeapStatistics } from "node:v8";
import { readNetwork } from "./network_tools.js";
import { fromPackage, readJson } from "./package_tools.js";

const { generator } = await fromPackage("chance.js");

const [POSITIONS, MOST_ROUNDS] = [300, 500];

function positionsOf(game) {
  const [{ kind }, found, random] = [game, [], generator(1)];
  for (let state = kind.deal(game, random); found.length < POSITIONS;) {
    const actions = game.legalActions(state);
    found.push({ state: structuredClone(state), actions });
    if (kind.play(game, state, actions.at(-1))) state = kind.deal(game, random);
  }
  return found;
}

/** A collection would hide what was allocated, so it counts as endless. */
function bytesAllocated(run) {
  const collections = new GCProfiler();
  collections.start();
  const before = getHeapStatistics().used_heap_size;
  run();
  const bytes = getHeapStatistics().used_heap_size - before;
  return collections.stop().statistics.length > 0 ? Infinity : bytes;
}

for (const network of readJson(process.env.CASES).map(readNetwork)) {
  test(`once it is compiled, a network for ${network.game} allocates nothing`, () => {
    const [{ game }, positions] = [network, positionsOf(network.game)];
    const callEach = ({ state, actions }) => {
      network.score(game, state, actions);
      network.believe(game, state);
      network.judge(game, state);
    };
    // Measuring takes a few bytes itself, and the smallest object takes 12.
    let [bytes, rounds] = [Infinity, 0];
    while (bytes >= 12 * POSITIONS && rounds++ < MOST_ROUNDS) {
      bytes = bytesAllocated(() => positions.forEach(callEach));
    }
    assert.ok(bytes < 12 * POSITIONS, `${bytes / POSITIONS} bytes a position`);
  });
}
