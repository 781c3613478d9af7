/** Copying and redealing a Plus & Minus state. A search calls these in its innermost loop. */

import { PLUS_MINUS } from "../exported.js";
import { copyList, insertInOrder } from "../lists.js";
import { wholePack } from "./rules.js";

/** @import { SplitMix } from "../splitmix.js" */
/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const { MAX_CARD, MAX_PACK } = PLUS_MINUS;

const pile = new Int16Array(MAX_PACK);
const seenCopies = new Int16Array(2 * MAX_CARD + 1);

/** @param {State} state @returns {State} */
export const copy = (state) => ({
  ...state,
  totals: [...state.totals],
  pieces: state.pieces.map((board) => [...board]),
  hands: state.hands.map((hand) => [...hand]),
  cardsLeft: [...state.cardsLeft],
  played: [...state.played],
  origins: [...state.origins],
});

/** @param {State} target @param {State} source */
export function copyInto(target, source) {
  target.toMove = source.toMove;
  target.over = source.over;
  target.gamesLeft = source.gamesLeft;
  target.leader = source.leader;
  target.forgotten = source.forgotten;
  copyList(target.totals, source.totals);
  copyList(target.cardsLeft, source.cardsLeft);
  copyList(target.played, source.played);
  copyList(target.origins, source.origins);
  for (let seat = 0; seat < source.hands.length; seat++) {
    copyList(target.pieces[seat], source.pieces[seat]);
    copyList(target.hands[seat], source.hands[seat]);
  }
}

/** @param {number[]} cards */
function markSeen(cards) {
  for (let index = 0; index < cards.length; index++) seenCopies[cards[index] + MAX_CARD] += 1;
}

/** @param {Game} game @param {State} state @param {number} seat @param {SplitMix} random */
export function redeal({ rules, players }, state, seat, random) {
  seenCopies.fill(0);
  markSeen(state.played);
  markSeen(state.hands[seat]);
  const pack = wholePack(rules);
  let size = 0;
  for (let index = 0; index < pack.length; index++) {
    if (seenCopies[pack[index] + MAX_CARD]-- <= 0) pile[size++] = pack[index];
  }
  for (let other = 0; other < players; other++) {
    if (other === seat) continue;
    // A hand is either its full size, or empty because a view did not show it.
    for (let held = 0; held < state.cardsLeft[other]; held++) {
      insertInOrder(state.hands[other], held, random.draw(pile, size--));
    }
  }
}
