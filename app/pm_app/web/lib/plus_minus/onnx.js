/** A Plus & Minus position as an ONNX bot file takes it. */

import { repeat } from "../lists.js";
import { writeTable } from "./view.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const NOTHING_MOVED = -1;

/** @param {Game} game @param {State} state */
export function onnxInputs(game, state) {
  const { pieces, totals, game_number, games } = writeTable(game, state);
  const { toMove: seat, hands, played } = state;
  const unknown = repeat(null, played.length - state.origins.length);
  const origins = [...unknown, ...state.origins.map((square) => square ?? NOTHING_MOVED)];
  return { seat, hand: hands[seat], pieces, played, origins, totals, game_number, games };
}
