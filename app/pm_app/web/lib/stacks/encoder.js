/** A Number Stacks position as a network reads it. */

import { squash } from "../game.js";
import * as engine from "./engine.js";
import { packSize } from "./rules.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

/**
 * Write each stack's cards, bottom first and end to end, from the mover's on.
 * @param {Game} game @param {State} state @param {boolean} showAll @param {Float32Array} out
 * @param {number} first
 */
function layOutStacks(game, state, showAll, out, first) {
  for (let stack = 0, at = first; stack < 2 * game.players; stack++) {
    const own = state.seats[game.clockwise(state.toMove, stack >> 1)];
    const cards = stack & 1 ? own.face_down : own.face_up;
    for (let index = 0; index < cards.length; index++, at++) {
      if (showAll || cards[index].shown) out[at] = cards[index].value / game.rules.highest;
    }
  }
}

/** @param {Game} game @param {engine.Card[]} cards @param {Float32Array} out @param {number} first */
function addUnseen({ rules }, cards, out, first) {
  for (let index = 0; index < cards.length; index++) {
    if (!cards[index].shown) out[first + cards[index].value - 1] += 1 / rules.sets;
  }
}

/** @param {Game} game @param {State} state @param {Float32Array} out */
export function observe(game, state, out) {
  const { rules } = game;
  const { at } = game.layouts.observation;
  const seat = state.toMove;
  out[at.card + engine.cardInQuestion(state) - 1] = 1;
  out[at.from_face_down] = Number(state.source === "face_down");
  for (let index = 0; index < rules.highest; index++) {
    out[at.centre + index] = state.placed[index + 1] / rules.sets;
    out[at.fits + index] = Number(engine.fitsCentre(game, state, index + 1));
  }
  for (let place = 0; place < game.players; place++) {
    const player = game.clockwise(seat, place);
    const { face_up: up, face_down: down } = state.seats[player];
    if (up.length > 0) out[at.tops + place * rules.highest + engine.topValue(up) - 1] = 1;
    out[at.face_up_size + place] = up.length / packSize(rules);
    out[at.face_down_size + place] = down.length / packSize(rules);
    const lead = engine.cardsHeld(state, player) - engine.cardsHeld(state, seat);
    if (place > 0) out[at.lead + place - 1] = squash(lead, 10);
    addUnseen(game, up, out, at.unseen);
    addUnseen(game, down, out, at.unseen);
  }
  layOutStacks(game, state, false, out, at.stacks);
  out[at.to_move] = 1;
  out[at.moves_left] = state.movesLeft / rules.max_moves;
}

/** @param {Game} game @param {State} state @param {Float32Array} out @param {number} first */
export function reveal(game, state, out, first) {
  layOutStacks(game, state, true, out, first + game.layouts.hidden.at.true_stacks);
}
