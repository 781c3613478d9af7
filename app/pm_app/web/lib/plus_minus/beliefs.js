/** Beliefs about the other Plus & Minus hands: where they start, and what follows from them. */

import { PLUS_MINUS } from "../exported.js";
import { isLastPlay, isOnLastPiece, kindsLeft } from "./features.js";
import { chanceOfNone, lookupsOf, lowestKind, otherKinds } from "./lookups.js";

/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const { MAX_KINDS } = PLUS_MINUS;

const unseen = new Int32Array(MAX_KINDS);
// The chance of each kind for one card of the next player's hand, and of the previous player's.
const nextCard = new Float32Array(MAX_KINDS);
const previousCard = new Float32Array(MAX_KINDS);
/** The copies of each kind that the previous player is expected to hold, counting up to two. */
const previousCopies = new Float64Array(MAX_KINDS);
/** For each kind held, the chance that the next player gets home on it. */
const danger = new Float32Array(MAX_KINDS);
/** A fraction that a function returns is put on the heap, unless the call is inlined. */
const result = new Float64Array(1);

/** @param {Game} game @param {State} state @param {Float32Array} out */
export function prior(game, state, out) {
  const lookups = lookupsOf(game);
  const { kinds, ways } = lookups;
  const pool = lookups.countUnseen(unseen, state.played, state.hands[state.toMove]);
  out.fill(0);
  for (let place = 1, first = 0; place < game.players; place++, first += 2 * kinds) {
    const size = state.cardsLeft[game.clockwise(state.toMove, place)];
    for (let kind = 0; kind < kinds; kind++) {
      const copies = unseen[kind];
      const some = 1 - chanceOfNone(ways[size], pool, copies);
      out[first + kind] = some;
      if (copies < 2 || size < 2) continue;
      const justOne = (copies * ways[size - 1][pool - copies]) / ways[size][pool];
      out[first + kinds + kind] = some - justOne;
    }
  }
}

/**
 * The chance of each kind for one card, were the cards of the hand drawn independently.
 * @param {Float32Array} beliefs @param {number} first @param {number} kinds @param {number} handSize
 * @param {Float32Array} out
 */
function findPerCard(beliefs, first, kinds, handSize, out) {
  for (let kind = 0; kind < kinds; kind++) {
    const some = beliefs[first + kind];
    out[kind] = some > 0 ? 1 - (1 - some) ** (1 / Math.max(handSize, 1)) : 0;
  }
}

/**
 * The chance that a hand has none of a set of kinds, as `result`.
 * @param {Float32Array} perCard @param {number} set @param {number} handSize
 */
function noneOf(perCard, set, handSize) {
  let total = 0;
  for (; set !== 0; set = otherKinds(set)) total += perCard[lowestKind(set)];
  result[0] = 1;
  for (let card = 0; card < handSize; card++) result[0] *= Math.max(0, 1 - total);
  return result;
}

/**
 * @param {Game} game @param {State} state @param {ArrayLike<number>} actions @param {number} count
 * @param {Float32Array} beliefs @param {Float32Array[]} rows
 */
export function describeBelieved(game, state, actions, count, beliefs, rows) {
  if (isLastPlay(game, state)) return;
  const { at: described, size: first } = game.layouts.move_features;
  const { at } = game.layouts.believed;
  const lookups = lookupsOf(game);
  const { kinds, values } = lookups;
  const hand = state.hands[state.toMove];
  const held = lookups.kindsIn(hand);
  const follower = game.clockwise(state.toMove, 1);
  const nextBoard = state.pieces[follower];
  const nextSize = state.cardsLeft[follower];
  const previous = 2 * (game.players - 2) * kinds;
  const previousSize = state.cardsLeft[game.clockwise(state.toMove, game.players - 1)];
  findPerCard(beliefs, 0, kinds, nextSize, nextCard);
  findPerCard(beliefs, previous, kinds, previousSize, previousCard);

  let believedCards = 0;
  for (let kind = 0; kind < kinds; kind++) {
    previousCopies[kind] = beliefs[previous + kind] + beliefs[previous + kinds + kind];
    believedCards += previousCopies[kind];
  }
  for (let left = held; left !== 0; left = otherKinds(left)) {
    const home = lookups.homeFrom(nextBoard, values[lowestKind(left)]);
    danger[lowestKind(left)] = 1 - noneOf(nextCard, home, nextSize)[0];
  }
  let totalDanger = 0;
  for (let index = 0; index < hand.length; index++) {
    totalDanger += danger[lookups.kindOf(hand[index])];
  }

  for (let move = 0; move < count; move++) {
    const row = rows[move];
    if (row[described.finishes]) continue;
    const kind = actions[move] % kinds;
    const forward = lookups.forwardFrom(nextBoard[0], values[kind]);
    row[first + at.believed_next_home] = danger[kind];
    if (isOnLastPiece(game, nextBoard)) row[first + at.believed_next_finishes] = danger[kind];
    row[first + at.believed_next_stuck] = noneOf(nextCard, forward, nextSize)[0];
    if (hand.length === 1) continue;

    let letsHome = 0;
    let helpful = 0;
    for (let top = 0; top < kinds; top++) {
      if (row[described.home_after + top] === 0) continue;
      letsHome |= 1 << top;
      helpful += previousCopies[top];
    }
    let least = 1;
    for (let left = kindsLeft(held, hand, values[kind], kind); left; left = otherKinds(left)) {
      least = Math.min(least, danger[lowestKind(left)]);
    }
    const harmless = lookups.everyKind & ~letsHome;
    const replies = lookups.homeFrom(nextBoard, values[kind]) & letsHome;
    row[first + at.believed_home_share] = helpful / Math.max(believedCards, 1e-6);
    row[first + at.believed_home_forced] = noneOf(previousCard, harmless, previousSize)[0];
    row[first + at.believed_home_reply] = 1 - noneOf(nextCard, replies, nextSize)[0];
    row[first + at.least_danger_left] = least;
    row[first + at.mean_danger_left] = (totalDanger - danger[kind]) / (hand.length - 1);
  }
}
