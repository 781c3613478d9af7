/** A Number Stacks position as an ONNX bot file takes it. */

import { writeView } from "./view.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const NEVER_SHOWN = -1;

/** @param {Game} game @param {State} state @param {Game} trained */
export function onnxInputs(game, state, trained) {
  const { seat, source, centre, face_up, face_down } = writeView(game, state, state.toMove);
  // A network reads the share of the limit that is left, and the file divides by its own limit.
  const movesLeft = (state.movesLeft * trained.rules.max_moves) / game.rules.max_moves;
  return {
    seat,
    source: Number(source === "face_down"),
    centre,
    face_up,
    face_down: face_down.map((stack) => stack.map((card) => card ?? NEVER_SHOWN)),
    moves_left: Math.max(Math.round(movesLeft), 1),
  };
}
