/**
 * The tables and counts that Plus & Minus's encoders share. A set of kinds is an integer with a bit
 * for each. A search runs the encoders in its innermost loop, so none of them allocates.
 */

import { PLUS_MINUS } from "../exported.js";
import { range } from "../lists.js";
import { START, boardPoints } from "./engine.js";
import { kinds, wholePack } from "./rules.js";

/** @import { Game } from "./rules.js" */

const { MAX_CARD, MAX_TARGET } = PLUS_MINUS;

/** Tables by a card's value have room for any sum of squares and cards. */
const VALUE_OFFSET = MAX_TARGET + 2 * MAX_CARD;

/** The lowest kind of a set that is not empty. @param {number} set */
export const lowestKind = (set) => 31 - Math.clz32(set & -set);

/** A set without its lowest kind. @param {number} set */
export const otherKinds = (set) => set & ((set - 1) | 0);

/** The total of the counts of a set's kinds. @param {Int32Array} counts @param {number} set */
export function countOf(counts, set) {
  let count = 0;
  for (; set !== 0; set = otherKinds(set)) count += counts[lowestKind(set)];
  return count;
}

/**
 * The chance that a hand dealt from `pool` cards has none of `wanted` among them. It is small enough
 * to be inlined always, without which a returned fraction is put on the heap.
 * @param {Float64Array} hands the `ways` for the hand's size @param {number} pool @param {number} wanted
 */
export const chanceOfNone = (hands, pool, wanted) => hands[pool - wanted] / hands[pool];

export class Lookups {
  #kindOfValue = new Int8Array(2 * VALUE_OFFSET + 1);
  #kindsWorth = new Int32Array(2 * VALUE_OFFSET + 1);
  #kindsUpTo = new Int32Array(2 * VALUE_OFFSET + 1);

  /** @param {Game} game */
  constructor({ rules }) {
    this.target = rules.target;
    this.values = Int32Array.from(kinds(rules));
    this.copies = this.values.map((card) => rules.pack[card]);
    this.kinds = this.values.length;
    this.everyKind = (2 ** this.kinds - 1) | 0;
    this.packSize = wholePack(rules).length;
    this.points = Int32Array.from(range(rules.target + 1), (at) => boardPoints(rules, [at]));
    for (const [kind, card] of this.values.entries()) {
      this.#kindOfValue[card + VALUE_OFFSET] = kind;
      this.#kindsWorth[card + VALUE_OFFSET] = 1 << kind;
      this.#kindsUpTo.fill(2 ** (kind + 1) - 1, card + VALUE_OFFSET);
    }
    /** `ways[k][n]` is "n choose k". */
    this.ways = range(rules.hand_size + 1).map(() => new Float64Array(this.packSize + 1));
    this.ways[0].fill(1);
    for (let held = 1; held <= rules.hand_size; held++) {
      for (let cards = 1; cards <= this.packSize; cards++) {
        this.ways[held][cards] = this.ways[held][cards - 1] + this.ways[held - 1][cards - 1];
      }
    }
  }

  /** @param {number} card */
  kindOf(card) {
    return this.#kindOfValue[card + VALUE_OFFSET];
  }

  /** The set that holds the kind of this value, if the pack has one. @param {number} value */
  worth(value) {
    return this.#kindsWorth[value + VALUE_OFFSET];
  }

  /** The set of kinds among the cards. @param {number[]} cards */
  kindsIn(cards) {
    let set = 0;
    for (let index = 0; index < cards.length; index++) set |= this.worth(cards[index]);
    return set;
  }

  /**
   * Add `change` to the count of each card's kind.
   * @param {Int32Array} counts @param {number[]} cards @param {number} change
   */
  tally(counts, cards, change) {
    for (let index = 0; index < cards.length; index++) counts[this.kindOf(cards[index])] += change;
  }

  /**
   * Count the copies of each kind that are neither played nor in the hand, and give their total.
   * @param {Int32Array} counts @param {number[]} played @param {number[]} hand
   */
  countUnseen(counts, played, hand) {
    counts.set(this.copies);
    this.tally(counts, played, -1);
    this.tally(counts, hand, -1);
    return this.packSize - played.length - hand.length;
  }

  /** The kinds that take a piece home on a card worth `top`. @param {number[]} board @param {number} top */
  homeFrom(board, top) {
    let set = 0;
    for (let piece = 0; piece < board.length; piece++) {
      if (board[piece] !== this.target) set |= this.worth(this.target - board[piece] - top);
    }
    return set;
  }

  /** The kinds that take a piece forward without a bust. @param {number} square @param {number} top */
  forwardFrom(square, top) {
    const upTo = this.#kindsUpTo;
    return upTo[this.target - square - top + VALUE_OFFSET] & ~upTo[VALUE_OFFSET - top];
  }

  /** The kinds that can move the piece on a square. @param {number[]} board @param {number} square @param {number} top */
  kindsThatMove(board, square, top) {
    if (square === this.target) return 0;
    // A piece at start cannot take a negative amount or a bust, and zero moves nothing.
    let set =
      square === START ? this.forwardFrom(START, top) : this.everyKind & ~this.worth(0 - top);
    for (let piece = 0; piece < board.length; piece++) {
      const taken = board[piece] !== START && board[piece] !== this.target;
      if (taken) set &= ~this.worth(board[piece] - square - top);
    }
    return set;
  }

  /** The top cards on which one of the `held` kinds takes a piece home. @param {number[]} board @param {number} held */
  topsThatLetHome(board, held) {
    let tops = 0;
    for (; held !== 0; held = otherKinds(held)) {
      tops |= this.homeFrom(board, this.values[lowestKind(held)]);
    }
    return tops;
  }

  /** @param {number[]} board */
  pointsOf(board) {
    let points = 0;
    for (let piece = 0; piece < board.length; piece++) points += this.points[board[piece]];
    return points;
  }

  /** Write 1 for each taken square, and a share for start and home. @param {number[]} board @param {Float32Array} out @param {number} first */
  drawBoard(board, out, first) {
    for (let piece = 0; piece < board.length; piece++) {
      const shared = board[piece] === START || board[piece] === this.target;
      out[first + board[piece]] += shared ? 1 / board.length : 1;
    }
  }
}

/** By layouts, which every game that one network plays has in common. @type {WeakMap<object, Lookups>} */
const made = new WeakMap();

/** @param {Game} game */
export function lookupsOf(game) {
  let lookups = made.get(game.layouts);
  if (lookups === undefined) made.set(game.layouts, (lookups = new Lookups(game)));
  return lookups;
}
