/** Copying and redealing a Number Stacks state. A search calls these in its innermost loop. */

import { STACKS } from "../exported.js";
import { copyList } from "../lists.js";
import { cardOf } from "./cards.js";
import { packSize } from "./rules.js";

/** @import { SplitMix } from "../splitmix.js" */
/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

// Both go by a card's place in the sorted pack.
const pile = new Int16Array(STACKS.MAX_CARDS);
const unseen = new Uint8Array(STACKS.MAX_CARDS);

/** @param {State} state @returns {State} */
export const copy = (state) => ({
  ...state,
  totals: [...state.totals],
  centre: [...state.centre],
  placed: [...state.placed],
  seats: state.seats.map((own) => ({ face_up: [...own.face_up], face_down: [...own.face_down] })),
});

/** @param {State} target @param {State} source */
export function copyInto(target, source) {
  target.toMove = source.toMove;
  target.over = source.over;
  target.gamesLeft = source.gamesLeft;
  target.source = source.source;
  target.movesLeft = source.movesLeft;
  copyList(target.totals, source.totals);
  copyList(target.centre, source.centre);
  copyList(target.placed, source.placed);
  for (let seat = 0; seat < source.seats.length; seat++) {
    copyList(target.seats[seat].face_up, source.seats[seat].face_up);
    copyList(target.seats[seat].face_down, source.seats[seat].face_down);
  }
}

/**
 * Shuffle the cards that were never shown. They are hidden from every seat alike.
 * @param {Game} game @param {State} state @param {number} _seat @param {SplitMix} random
 */
export function redeal({ rules, players }, { seats }, _seat, random) {
  const { sets } = rules;
  unseen.fill(0);
  for (let seat = 0; seat < players; seat++) {
    const stack = seats[seat].face_down;
    for (let index = 0; index < stack.length; index++) {
      const { value, set, shown } = stack[index];
      if (!shown) unseen[(value - 1) * sets + set] = 1;
    }
  }
  let size = 0;
  for (let place = 0; place < packSize(rules); place++) if (unseen[place]) pile[size++] = place;
  for (let seat = 0; seat < players; seat++) {
    const stack = seats[seat].face_down;
    for (let index = 0; index < stack.length; index++) {
      if (stack[index].shown) continue;
      const place = random.draw(pile, size--);
      stack[index] = cardOf(Math.floor(place / sets) + 1, place % sets, false);
    }
  }
}
