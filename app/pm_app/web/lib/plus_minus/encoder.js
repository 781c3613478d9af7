/** A Plus & Minus position as a network reads it. */

import { PLUS_MINUS } from "../exported.js";
import { squash } from "../game.js";
import { landing } from "./engine.js";
import { amountOf } from "./history.js";
import { lookupsOf, otherKinds } from "./lookups.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const counts = new Int32Array(PLUS_MINUS.MAX_KINDS);

/** Fill a row for each turn so far. @param {Game} game @param {State} state @param {Float32Array} out @param {number} first */
function recall(game, state, out, first) {
  const { rules } = game;
  const { at, size } = game.layouts.history;
  const { played, origins, forgotten } = state;
  const lookups = lookupsOf(game);
  const plays = forgotten + played.length;
  const untracked = plays - origins.length;
  for (let turn = 0, row = first; turn < plays; turn++, row += size) {
    out[row + at.mover + game.clockwise(state.leader, turn - state.toMove)] = 1;
    if (turn < forgotten) continue;
    out[row + at.card + lookups.kindOf(played[turn - forgotten])] = 1;
    if (turn < untracked) continue;
    const from = origins[turn - untracked];
    out[row + at.known] = 1;
    if (from === null) continue;
    out[row + at.moved] = 1;
    out[row + at.origin] = from / rules.target;
    out[row + at.landing] = landing(rules, from, amountOf(state, turn - forgotten)) / rules.target;
  }
}

/** Write a hand, over the copies in the pack. @param {Game} game @param {number[]} hand @param {Float32Array} out @param {number} first */
function drawHand(game, hand, out, first) {
  const lookups = lookupsOf(game);
  lookups.tally(counts.fill(0), hand, 1);
  for (let kind = 0; kind < lookups.kinds; kind++) {
    out[first + kind] = counts[kind] / lookups.copies[kind];
  }
}

/** @param {Game} game @param {State} state @param {Float32Array} out */
export function observe(game, state, out) {
  const { rules } = game;
  const { at } = game.layouts.observation;
  const { toMove: seat, played, totals } = state;
  const lookups = lookupsOf(game);
  drawHand(game, state.hands[seat], out, at.hand);
  const pool = lookups.countUnseen(counts, played, state.hands[seat]);
  // Where played cards were forgotten, each unseen card is that much less likely to be live.
  const live = state.forgotten ? 1 - state.forgotten / pool : 1;
  for (let kind = 0; kind < lookups.kinds; kind++) {
    out[at.unseen + kind] = (counts[kind] / lookups.copies[kind]) * live;
  }
  if (played.length > 0) out[at.top_card + lookups.kindOf(played[played.length - 1])] = 1;
  for (let place = 0; place < game.players; place++) {
    const player = game.clockwise(seat, place);
    const board = state.pieces[player];
    lookups.drawBoard(board, out, at.board + place * (rules.target + 1));
    for (let piece = 0; piece < rules.pieces; piece++) {
      out[at.pieces + place * rules.pieces + piece] = board[piece] / rules.target;
    }
    out[at.cards_left + place] = state.cardsLeft[player] / rules.hand_size;
    out[at.leader + place] = Number(player === state.leader);
    if (place > 0) out[at.lead + place - 1] = squash(totals[seat] - totals[player], 100);
  }
  out[at.to_move] = 1;
  out[at.games_left] = squash(state.gamesLeft, 2);
  out[at.last_game] = Number(state.gamesLeft === 0);
  if ("moves" in at) recall(game, state, out, at.moves);
}

/** @param {number} set */
function sizeOf(set) {
  let size = 0;
  for (; set !== 0; set = otherKinds(set)) size += 1;
  return size;
}

/** @param {Game} game @param {State} state @param {Float32Array} out @param {number} first */
export function reveal(game, state, out, first) {
  const { at } = game.layouts.hidden;
  const { toMove: seat, played, hands } = state;
  const lookups = lookupsOf(game);
  const { kinds } = lookups;
  for (let place = 0; place < game.players; place++) {
    const player = game.clockwise(seat, place);
    const tops = lookups.topsThatLetHome(state.pieces[player], lookups.kindsIn(hands[player]));
    for (let kind = 0; kind < kinds; kind++) {
      out[first + at.ways_home + place * kinds + kind] = (tops >> kind) & 1;
    }
    if (place > 0) {
      drawHand(game, hands[player], out, first + at.other_hands + (place - 1) * kinds);
    } else if (played.length > 0) {
      out[first + at.home_now] = (tops >> lookups.kindOf(played[played.length - 1])) & 1;
    }
    if (place === 1) {
      const held = lookups.kindsIn(hands[seat]);
      out[first + at.safe_lead] = sizeOf(held & ~tops) / Math.max(sizeOf(held), 1);
    }
  }
}
