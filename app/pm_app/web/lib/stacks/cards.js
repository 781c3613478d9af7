/** The cards of Number Stacks. None ever changes, so copies of a state share them. */

import { STACKS } from "../exported.js";

/** @typedef {Readonly<{value: number, set: number, shown: boolean}>} Card `set` only decides its face. */

const { MAX_HIGHEST, MAX_SETS } = STACKS;

/** @type {(Card | undefined)[]} */
const made = new Array(2 * (MAX_HIGHEST + 1) * MAX_SETS).fill(undefined);

/** @param {number} value @param {number} set @param {boolean} shown @returns {Card} */
export const cardOf = (value, set, shown) =>
  (made[2 * (value * MAX_SETS + set) + Number(shown)] ??= { value, set, shown });

/** Let everyone see a stack's top card. @param {Card[]} stack */
export function showTop(stack) {
  const { value, set } = stack[stack.length - 1];
  stack[stack.length - 1] = cardOf(value, set, true);
}
