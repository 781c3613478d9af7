/** What each past Plus & Minus move says about its player's hand. */

import { PLUS_MINUS } from "../exported.js";
import { squash } from "../game.js";
import { copyList, range } from "../lists.js";
import { START, landing } from "./engine.js";
import { amountOf } from "./history.js";
import { chanceOfNone, countOf, lookupsOf, lowestKind, otherKinds } from "./lookups.js";

/** @import { State } from "./engine.js" */
/** @import { Lookups } from "./lookups.js" */
/** @import { Game } from "./rules.js" */

const { MAX_KINDS, MAX_SEATS } = PLUS_MINUS;
const NO_GAIN = -(1 << 20);

// The table as it was at the turn being described. Its squares are in no order.
const boards = range(MAX_SEATS).map(() => /** @type {number[]} */ ([]));
const unplayed = new Int32Array(MAX_KINDS);
/** The board that the turn's move left. @type {number[]} */
const after = [];
const bestGains = new Int32Array(MAX_KINDS);

/** @param {State} state */
export const remembersCards = (state) => state.forgotten === 0;

/** @param {Game} game @param {State} state @param {Float32Array[]} rows @param {Int32Array} opponents */
export function describeClues(game, state, rows, opponents) {
  const { rules, players } = game;
  const { at } = game.layouts.clues;
  const { played, origins } = state;
  const lookups = lookupsOf(game);
  const untracked = played.length - origins.length;
  for (let seat = 0; seat < players; seat++) copyList(boards[seat], state.pieces[seat]);
  unplayed.set(lookups.copies);
  lookups.tally(unplayed, played, -1);

  for (let turn = played.length - 1; turn >= 0; turn--) {
    const seat = game.clockwise(state.leader, turn);
    const from = turn >= untracked ? origins[turn - untracked] : null;
    const to = from === null ? START : landing(rules, from, amountOf(state, turn));
    unplayed[lookups.kindOf(played[turn])] += 1;
    copyList(after, boards[seat]);
    if (from !== null) boards[seat][after.indexOf(to)] = from;
    opponents[turn] = game.clockwise(seat, players - state.toMove) - 1;
    if (seat === state.toMove) continue;

    const row = rows[turn].fill(0);
    if (turn > 0) row[at.top_card + lookups.kindOf(played[turn - 1])] = 1;
    row[at.card + lookups.kindOf(played[turn])] = 1;
    row[at.cards_left] = cardsHeld(game, turn) / rules.hand_size;
    if (turn < untracked) continue;
    row[at.known] = 1;
    if (from !== null) row[at.origin + from] = row[at.landing + to] = 1;
    describeChoice(game, state, turn, row);
  }
  return played.length;
}

/** The size of the hand that a turn is played from. @param {Game} game @param {number} turn */
const cardsHeld = ({ rules, players }, turn) => rules.hand_size - ((turn / players) | 0);

/** Each kind's best gain, or NO_GAIN. @param {Game} game @param {Lookups} lookups @param {number[]} board @param {number} top */
function findBestGains({ rules }, lookups, board, top) {
  bestGains.fill(NO_GAIN);
  for (let piece = 0; piece < board.length; piece++) {
    const square = board[piece];
    let movers = lookups.kindsThatMove(board, square, top);
    for (; movers !== 0; movers = otherKinds(movers)) {
      const kind = lowestKind(movers);
      const reached = landing(rules, square, top + lookups.values[kind]);
      bestGains[kind] = Math.max(bestGains[kind], lookups.points[reached] - lookups.points[square]);
    }
  }
}

/** What each kind would have done instead. @param {Game} game @param {State} state @param {number} turn @param {Float32Array} row */
function describeChoice(game, { leader, played }, turn, row) {
  const { at } = game.layouts.clues;
  const lookups = lookupsOf(game);
  const board = boards[game.clockwise(leader, turn)];
  const nextBoard = boards[game.clockwise(leader, turn + 1)];
  const nextHands = lookups.ways[cardsHeld(game, turn + 1)];
  const top = turn > 0 ? played[turn - 1] : 0;
  const pool = lookups.packSize - turn;
  const home = lookups.homeFrom(board, top);
  const gained = lookups.pointsOf(after) - lookups.pointsOf(board);
  lookups.drawBoard(board, row, at.board);
  lookups.drawBoard(nextBoard, row, at.next_board);
  findBestGains(game, lookups, board, top);
  for (let kind = 0; kind < lookups.kinds; kind++) {
    if (unplayed[kind] === 0) continue;
    const card = lookups.values[kind];
    const answers = countOf(unplayed, lookups.homeFrom(nextBoard, card));
    const gain = bestGains[kind] === NO_GAIN ? 0 : bestGains[kind];
    row[at.home + kind] = (home >> kind) & 1;
    row[at.regret + kind] = squash(gain - gained, 25);
    row[at.risk + kind] = 1 - chanceOfNone(nextHands, pool, answers);
    row[at.promise + kind] = countOf(unplayed, lookups.homeFrom(after, card)) / pool;
  }
  row[at.risk_taken] = row[at.risk + lookups.kindOf(played[turn])];
}
