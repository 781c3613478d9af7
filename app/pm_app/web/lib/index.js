/** The package's public surface. `index.d.ts` describes it. */

import { within } from "./errors.js";
import { Match } from "./match.js";
import { makeGame, readTurn } from "./registry.js";
import { readToml } from "./toml.js";

export { loadBot } from "./catalogue.js";
export { InputError } from "./errors.js";
export { loadOnnxBot } from "./onnx/bot.js";
export { loadBotInWorker } from "./worker/bot.js";

/** @param {unknown} view */
export function legalMoves(view) {
  const { game, state } = readTurn(view);
  return game.legalMoves(state);
}

/** @param {unknown} view @param {unknown} move */
export function moveIndices(view, move) {
  const { game, state, view: asGiven } = readTurn(view);
  const action = within("move", () => game.actionOf(state, move));
  return game.kind.indicesOf(game, state, action, asGiven);
}

/** @param {unknown} [options] */
export function newMatch(options) {
  return Match.start(options);
}

/** @param {unknown} view @param {unknown} [options] */
export function matchFromView(view, options) {
  return Match.fromView(view, options);
}

/** @param {unknown} replay */
export function readReplay(replay) {
  return Match.fromReplay(replay);
}

/** @param {unknown} file @param {unknown} [game] */
export function readRules(file, game) {
  const { kind, rules } = makeGame(game, 2, readToml(file));
  return { game: kind.name, ...rules };
}
