/** The parameters of Number Stacks, as a rules file gives them. */

import { check } from "../errors.js";
import { STACKS, TABLES } from "../exported.js";
import { optionsReader } from "../options.js";
import { listOf, oneOf, whole } from "../schema.js";

/** @import { Reader } from "../schema.js" */
/** @typedef {Required<import("../tables.js").StacksRules>} Rules */
/** @typedef {import("../game.js").Game<Rules>} Game */

export const { FACES } = STACKS;
const { GIVING, MAX_CARDS, MAX_HIGHEST } = STACKS;

/** @type {Record<(typeof GIVING)[number], (card: number, top: number) => boolean>} */
const ALLOWS = {
  none: () => false,
  neighbours: (card, top) => Math.abs(card - top) === 1,
  factors: (card, top) => card % top === 0 || top % card === 0,
  equal: (card, top) => card === top,
};

/** @type {Reader<string | number[][]>} */
function readGiving(giving, field) {
  if (typeof giving === "string") return oneOf("giving rule", GIVING)(giving, field);
  const advice = `give one of ${GIVING.join(", ")}, or a list of [card, onto] pairs`;
  check(Array.isArray(giving), field, advice);
  const pairs = listOf(listOf(whole, 2), 4 * MAX_HIGHEST ** 2)(giving, field);
  check(
    pairs.every((pair) => pair.length === 2),
    field,
    advice,
  );
  const distinct = new Map(pairs.map((pair) => [String(pair), pair]));
  return [...distinct.values()].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
}

/** @type {Reader<Rules>} */
const ruleKeys = optionsReader(TABLES.stacks.options, {
  giving: readGiving,
  faces: oneOf("faces", FACES),
});

/** @param {Rules} rules */
export const packSize = (rules) => rules.highest * rules.sets;

/** @type {Reader<Rules>} */
export function readRules(data, field) {
  const rules = ruleKeys(data, field);
  const { highest, sets, step, giving } = rules;
  check(
    packSize(rules) <= MAX_CARDS,
    `${field}.sets`,
    `${sets} sets of ${highest} are ${packSize(rules)} cards; the limit is ${MAX_CARDS}`,
  );
  check(
    step < highest,
    `${field}.step`,
    `every card would start a centre stack; use less than highest (${highest})`,
  );
  for (const pair of typeof giving === "string" ? [] : giving) {
    const inPack = pair.every((card) => card >= 1 && card <= highest);
    check(inPack, `${field}.giving`, `[${pair}] names a card outside 1 to ${highest}`);
  }
  return rules;
}

/** @param {Game} game */
export function checkRules({ rules, players }) {
  const cards = packSize(rules);
  check(cards >= players, "sets", `${cards} cards are too few for ${players} players`);
}

/** @type {WeakMap<number[][], Set<number>>} */
const pairSets = new WeakMap();

/** @param {number} card @param {number} top */
const codeOf = (card, top) => card * (MAX_HIGHEST + 1) + top;

/** @param {number[][]} pairs */
function codePairs(pairs) {
  const codes = new Set(pairs.map(([card, top]) => codeOf(card, top)));
  pairSets.set(pairs, codes);
  return codes;
}

/**
 * Whether `card` may be given onto `top`. Nothing goes on 0, which stands for no card.
 * @param {Rules} rules @param {number} card @param {number} top
 */
export function goesOn({ giving }, card, top) {
  if (typeof giving === "string") return top > 0 && ALLOWS[giving](card, top);
  return (pairSets.get(giving) ?? codePairs(giving)).has(codeOf(card, top));
}
