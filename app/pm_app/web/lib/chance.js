/** Repeatable random numbers. A seed here does not give the deals that it gives in Python. */

import { between } from "./schema.js";

/** @typedef {() => number} Random Gives fractions above 0 and below 1. */

export const readSeed = between(0, Number.MAX_SAFE_INTEGER);

/**
 * An SFC32 generator. Without a seed, each one differs.
 * @param {number | null} [seed] @returns {Random}
 */
export function generator(seed) {
  const start = seed ?? Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
  let [a, b, c, counter] = [0, start | 0, Math.floor(start / 2 ** 32), 1];
  const next = () => {
    const bits = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + bits) | 0;
    return ((bits >>> 0) + 0.5) / 2 ** 32;
  };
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
