/** The parameters of Plus & Minus, as a rules file gives them. */

import { check } from "../errors.js";
import { ascending, repeat, sum } from "../lists.js";
import { between, isTable, optional, table, whole } from "../schema.js";

/** @import { Reader } from "../schema.js" */
/** @typedef {ReturnType<typeof readRules>} Rules */
/** @typedef {import("../game.js").Game<Rules>} Game */

export const MAX_SEATS = 4;
export const MAX_PACK = 120;
export const MAX_PIECES = 8;
const MAX_KINDS = 32;
const MAX_CARD = 50;

/** A card as it is printed. @param {number} card */
export const signed = (card) => (card < 0 ? `${card}` : `+${card}`);

/** The copies of each card. @type {Reader<Record<number, number>>} */
function readPack(pack, field) {
  const entries = isTable(pack) ? Object.entries(pack) : [];
  const sized = entries.length >= 1 && entries.length <= MAX_KINDS;
  check(sized, field, `give the copies of 1 to ${MAX_KINDS} cards, as in { "+2" = 7 }`);
  const pairs = entries.map(([card, copies]) => [whole(card, field), whole(copies, field)]);
  check(
    new Set(pairs.map(([card]) => card)).size === pairs.length,
    field,
    "a card is listed twice",
  );
  for (const [card, copies] of pairs) {
    const printable = Math.abs(card) <= MAX_CARD;
    check(printable, field, `cards run from -${MAX_CARD} to +${MAX_CARD}, so not ${signed(card)}`);
    check(copies >= 1, field, `${signed(card)} needs at least one copy, or leave it out`);
  }
  const size = sum(pairs.map(([, copies]) => copies));
  check(size <= MAX_PACK, field, `the limit is ${MAX_PACK} cards`);
  return Object.fromEntries(pairs.sort(([first], [second]) => first - second));
}

// prettier-ignore
const STANDARD_PACK = readPack({
  "-9": 1, "-7": 1, "-5": 1, "-3": 1, "-1": 1,
  2: 7, 3: 7, 4: 7, 5: 7, 7: 2, 9: 2, 11: 2, 13: 2, 15: 2, 20: 1,
}, "pack");

export const readRules = table({
  pack: optional(readPack, STANDARD_PACK),
  hand_size: optional(between(1, 30), 11),
  pieces: optional(between(1, MAX_PIECES), 4),
  target: optional(between(2, 100), 25),
  home_points: optional(between(-1000, 1000), 50),
  start_points: optional(between(-1000, 1000), -20),
  games: optional(between(1, 1000), 5),
});

/** @type {WeakMap<Rules["pack"], number[]>} */
const kindsOfPack = new WeakMap();

/** The distinct cards, ascending. A *kind* is an index into them. @param {Rules} rules */
export function kinds({ pack }) {
  const cards = kindsOfPack.get(pack) ?? ascending(Object.keys(pack).map(Number));
  kindsOfPack.set(pack, cards);
  return cards;
}

/** Every card, ascending. @param {Rules} rules */
export function wholePack(rules) {
  return kinds(rules).flatMap((card) => repeat(card, rules.pack[card]));
}

/** @param {Game} game */
export function checkRules({ rules, players }) {
  const [cards, needed] = [wholePack(rules), players * rules.hand_size];
  check(
    needed <= cards.length,
    "hand_size",
    `${players} hands need ${needed} cards, and the pack has ${cards.length}`,
  );
  const unleadable = cards.filter((card) => card <= 0).length;
  check(
    unleadable < rules.hand_size,
    "pack",
    `${unleadable} cards are not positive, so a hand of ${rules.hand_size} might have none to ` +
      "lead; use fewer, or a larger hand_size",
  );
}
