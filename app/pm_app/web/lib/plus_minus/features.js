/** Describing each Plus & Minus move by what it leaves. */

import { PLUS_MINUS } from "../exported.js";
import { squash } from "../game.js";
import { copyList } from "../lists.js";
import { landing, topValue } from "./engine.js";
import { chanceOfNone, countOf, lookupsOf, lowestKind, otherKinds } from "./lookups.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const unseen = new Int32Array(PLUS_MINUS.MAX_KINDS);
/** The mover's squares after a move, in no order. @type {number[]} */
const after = [];

/** The kinds in a hand once a card is played from it. @param {number} held @param {number[]} hand @param {number} card @param {number} kind */
export const kindsLeft = (held, hand, card, kind) =>
  hand.indexOf(card, hand.indexOf(card) + 1) < 0 ? held & ~(1 << kind) : held;

/** Whether the mover's card is the last of the game. @param {Game} game @param {State} state */
export const isLastPlay = ({ rules, players }, state) =>
  state.forgotten + state.played.length === players * rules.hand_size - 1;

/** Whether every piece but one is home. @param {Game} game @param {number[]} board */
export const isOnLastPiece = ({ rules }, board) => rules.pieces === 1 || board[1] === rules.target;

/** The mover's total and score, minus the best other's. @param {Game} game @param {State} state */
function standingOf(game, state) {
  const lookups = lookupsOf(game);
  const own = state.totals[state.toMove] + lookups.pointsOf(state.pieces[state.toMove]);
  let standing = 0;
  for (let place = 1; place < game.players; place++) {
    const other = game.clockwise(state.toMove, place);
    const lead = own - state.totals[other] - lookups.pointsOf(state.pieces[other]);
    if (place === 1 || lead < standing) standing = lead;
  }
  return standing;
}

/**
 * @param {Game} game @param {State} state @param {ArrayLike<number>} actions @param {number} count
 * @param {Float32Array[]} rows
 */
export function describeMoves(game, state, actions, count, rows) {
  const { rules } = game;
  const { at } = game.layouts.move_features;
  const lookups = lookupsOf(game);
  const standing = standingOf(game, state);
  const board = state.pieces[state.toMove];
  const pool = lookups.countUnseen(unseen, state.played, state.hands[state.toMove]);
  for (let move = 0; move < count; move++) {
    const row = rows[move];
    const kind = actions[move] % lookups.kinds;
    const piece = (actions[move] - kind) / lookups.kinds;
    let gain = 0;
    copyList(after, board);
    row[at.card + kind] = 1;
    if (piece < rules.pieces) {
      after[piece] = landing(rules, board[piece], lookups.values[kind] + topValue(state));
      gain = lookups.points[after[piece]] - lookups.points[board[piece]];
      row[at.origin + board[piece]] = row[at.landing + after[piece]] = 1;
    }
    const finishes = rearmost(after) === rules.target;
    row[at.gain] = squash(gain, 25);
    row[at.finishes] = Number(finishes);
    row[at.standing] = squash(standing + gain, 50);
    if (!finishes && !isLastPlay(game, state)) describeChances(game, state, kind, pool, row);
    else if (state.gamesLeft === 0) row[at.final_standing] = Math.sign(standing + gain);
  }
}

/** @param {number[]} squares */
function rearmost(squares) {
  let least = squares[0];
  for (let piece = 1; piece < squares.length; piece++) least = Math.min(least, squares[piece]);
  return least;
}

/**
 * What may follow a card that leaves the board `after`, were the `unseen` cards dealt at random.
 * @param {Game} game @param {State} state @param {number} kind @param {number} pool
 * @param {Float32Array} row
 */
function describeChances(game, state, kind, pool, row) {
  const { at } = game.layouts.move_features;
  const lookups = lookupsOf(game);
  const follower = game.clockwise(state.toMove, 1);
  const nextBoard = state.pieces[follower];
  const nextHands = lookups.ways[state.cardsLeft[follower]];
  const card = lookups.values[kind];
  const home = lookups.homeFrom(nextBoard, card);
  const forward = countOf(unseen, lookups.forwardFrom(nextBoard[0], card));
  row[at.next_home] = 1 - chanceOfNone(nextHands, pool, countOf(unseen, home));
  if (isOnLastPiece(game, nextBoard)) row[at.next_finishes] = row[at.next_home];
  row[at.next_stuck] = chanceOfNone(nextHands, pool, forward);

  const hand = state.hands[state.toMove];
  const held = kindsLeft(lookups.kindsIn(hand), hand, card, kind);
  if (held === 0) return;
  const letsHome = lookups.topsThatLetHome(after, held);
  const rear = rearmost(after);
  let letsForward = 0;
  for (let left = held; left !== 0; left = otherKinds(left)) {
    letsForward |= lookups.forwardFrom(rear, lookups.values[lowestKind(left)]);
  }
  for (let left = letsHome; left !== 0; left = otherKinds(left)) {
    row[at.home_after + lowestKind(left)] = Number(unseen[lowestKind(left)] > 0);
  }
  const helpful = countOf(unseen, letsHome);
  const previousHands =
    lookups.ways[state.cardsLeft[game.clockwise(state.toMove, game.players - 1)]];
  row[at.home_share] = helpful / pool;
  row[at.home_forced] = chanceOfNone(previousHands, pool, pool - helpful);
  row[at.home_reply] = 1 - chanceOfNone(nextHands, pool, countOf(unseen, home & letsHome));
  row[at.forward_share] = countOf(unseen, letsForward) / pool;
}
