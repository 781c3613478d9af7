/** Repeatable random numbers for new deals and bots' choices. A seed gives others in Python. */

import { between } from "./schema.js";

/** @typedef {() => number} Random Gives fractions above 0 and below 1. */
/** @typedef {Random & {copy: () => Copyable}} Copyable */

export const readSeed = between(0, Number.MAX_SAFE_INTEGER);

export const freshSeed = () => Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);

/**
 * @param {number} a @param {number} b @param {number} c @param {number} counter
 * @returns {Copyable}
 */
function sfc32(a, b, c, counter) {
  const next = () => {
    const bits = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + bits) | 0;
    return ((bits >>> 0) + 0.5) / 2 ** 32;
  };
  return Object.assign(next, { copy: () => sfc32(a, b, c, counter) });
}

/** An SFC32 generator. Without a seed, each one differs. @param {number | null} [seed] */
export function generator(seed) {
  const start = seed ?? freshSeed();
  const next = sfc32(0, start | 0, Math.floor(start / 2 ** 32), 1);
  // Neighbouring seeds start alike.
  for (let round = 0; round < 16; round++) next();
  return next;
}

/** @param {Random} random @param {number} limit */
export function randomBelow(random, limit) {
  return Math.floor(random() * limit);
}

/** Shuffle in place. @template T @param {Random} random @param {T[]} cards */
export function shuffle(random, cards) {
  for (let last = cards.length - 1; last > 0; last--) {
    const other = randomBelow(random, last + 1);
    [cards[last], cards[other]] = [cards[other], cards[last]];
  }
  return cards;
}
