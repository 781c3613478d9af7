/** Swapping unseen Plus & Minus cards by Metropolis steps, until the hands suit some beliefs. */

import { PLUS_MINUS, TABLES } from "../exported.js";
import { lookupsOf } from "./lookups.js";

/** @import { SplitMix } from "../splitmix.js" */
/** @import { State } from "./engine.js" */
/** @import { Game } from "./rules.js" */

const { MAX_KINDS, MAX_PACK } = PLUS_MINUS;

// A *place* is an opponent's, counted clockwise from 0. The one after the last is the pile's.
/** The copies of each kind at each place. */
const copies = new Int32Array(TABLES.plus_minus.maxPlayers * MAX_KINDS);
// The kind and the place of each unseen card.
const cards = new Int8Array(MAX_PACK);
const places = new Int8Array(MAX_PACK);

/** @param {Game} game @param {State} state */
function countCopies(game, state) {
  const lookups = lookupsOf(game);
  const { kinds } = lookups;
  const pile = (game.players - 1) * kinds;
  copies.fill(0).set(lookups.copies, pile);
  for (const card of state.played) copies[pile + lookups.kindOf(card)] -= 1;
  for (let place = -1; place < game.players - 1; place++) {
    for (const card of state.hands[game.clockwise(state.toMove, place + 1)]) {
      copies[pile + lookups.kindOf(card)] -= 1;
      if (place >= 0) copies[place * kinds + lookups.kindOf(card)] += 1;
    }
  }
}

/** @param {Game} game @param {State} state @param {Float32Array} out */
export function holdings(game, state, out) {
  const { kinds } = lookupsOf(game);
  countCopies(game, state);
  for (let place = 0; place < game.players - 1; place++) {
    for (let kind = 0; kind < kinds; kind++) {
      out[2 * place * kinds + kind] = Number(copies[place * kinds + kind] >= 1);
      out[(2 * place + 1) * kinds + kind] = Number(copies[place * kinds + kind] >= 2);
    }
  }
}

/**
 * @param {Float32Array} odds @param {number} kinds @param {number} place an opponent's
 * @param {number} given @param {number} taken
 */
function oddsOfTrade(odds, kinds, place, given, taken) {
  const had = copies[place * kinds + taken];
  const left = copies[place * kinds + given] - 1;
  const gained = had < 2 ? odds[(2 * place + had) * kinds + taken] : 1;
  return gained / (left < 2 ? odds[(2 * place + left) * kinds + given] : 1);
}

/** @param {Game} game @param {State} state @param {Float32Array} odds @param {SplitMix} random */
export function exchange(game, state, odds, random) {
  const { kinds, values } = lookupsOf(game);
  const pile = game.players - 1;
  countCopies(game, state);
  let count = 0;
  let held = 0;
  for (let place = 0; place <= pile; place++) {
    held = count;
    for (let kind = 0; kind < kinds; kind++) {
      for (let left = copies[place * kinds + kind]; left > 0; left--) {
        cards[count] = kind;
        places[count++] = place;
      }
    }
  }

  for (let step = 0; step < 4 * held; step++) {
    const here = random.below(held);
    const there = random.below(count);
    const first = places[here];
    const second = places[there];
    const given = cards[here];
    const taken = cards[there];
    if (first === second || given === taken) continue;
    let ratio = oddsOfTrade(odds, kinds, first, given, taken);
    if (second !== pile) ratio *= oddsOfTrade(odds, kinds, second, taken, given);
    if (random.fraction() >= ratio) continue;
    copies[first * kinds + given] -= 1;
    copies[first * kinds + taken] += 1;
    copies[second * kinds + taken] -= 1;
    copies[second * kinds + given] += 1;
    cards[here] = taken;
    cards[there] = given;
  }

  for (let place = 0; place < pile; place++) {
    const hand = state.hands[game.clockwise(state.toMove, place + 1)];
    for (let kind = 0, size = 0; kind < kinds; kind++) {
      for (let left = copies[place * kinds + kind]; left > 0; left--) hand[size++] = values[kind];
    }
  }
}
