import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSameNumbers, readNetwork } from "./network_tools.js";
import { fromPackage, readJson } from "./package_tools.js";

const { range, vectors } = await fromPackage("lists.js");
const { readTurn } = await fromPackage("registry.js");

const joined = (rows) => rows.flatMap((row) => [...row]);

/** The opponents' moves, latest first. */
function cluesOf(game, state) {
  const [{ reader }, { turns }] = [game.kind, game.kind.sizes(game)];
  const [rows, seats] = [vectors(turns, game.layouts.clues.size), new Int32Array(turns)];
  const played = reader.remembersCards(state) ? reader.describeClues(game, state, rows, seats) : 0;
  const theirs = range(played).filter((turn) => seats[turn] >= 0);
  theirs.reverse();
  return { opponents: theirs.map((it) => seats[it]), clues: joined(theirs.map((it) => rows[it])) };
}

function featuresOf(game, state, actions, beliefs) {
  const { kind, layouts } = game;
  const rows = vectors(actions.length, layouts.move_features.size + layouts.believed.size);
  kind.describeMoves(game, state, actions, actions.length, rows);
  kind.reader.describeBelieved(game, state, actions, actions.length, beliefs, rows);
  return joined(rows);
}

for (const [path, cases] of Object.entries(readJson(process.env.CASES))) {
  const network = readNetwork(path);
  test(`${network.game} is read as in Python`, () => {
    for (const expected of cases) {
      const { game: stated, state } = readTurn(expected.view);
      const [game, before] = [stated.asPlayedBy(network.game), structuredClone(state)];
      const [actions, prior] = [game.legalActions(state), vectors(1, game.beliefCount)[0]];
      game.kind.reader.prior(game, state, prior);
      const beliefs = [...network.believe(game, state)];
      const features = featuresOf(game, state, actions, Float32Array.from(expected.beliefs));
      const byAction = network.score(game, state, actions);
      const logits = actions.map((action) => byAction[action]);
      assertSameNumbers({ ...cluesOf(game, state), prior, beliefs, features, logits }, expected);
      assert.deepEqual(state, before);
    }
  });
}
