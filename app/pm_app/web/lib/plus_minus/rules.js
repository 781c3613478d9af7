/** The parameters of Plus & Minus, as a rules file gives them. */

import { check } from "../errors.js";
import { PLUS_MINUS, TABLES } from "../exported.js";
import { ascending, repeat, sum } from "../lists.js";
import { optionsReader } from "../options.js";
import { isTable, whole } from "../schema.js";

/** @import { Reader } from "../schema.js" */
/** @typedef {Required<import("../tables.js").PlusMinusRules>} Rules */
/** @typedef {import("../game.js").Game<Rules>} Game */

const { MAX_CARD, MAX_KINDS, MAX_PACK } = PLUS_MINUS;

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

/** @type {Reader<Rules>} */
export const readRules = optionsReader(TABLES.plus_minus.options, { pack: readPack });

/** @type {WeakMap<Rules["pack"], number[]>} */
const kindsOfPack = new WeakMap();

/** The distinct cards, ascending. A *kind* is an index into them. @param {Rules} rules */
export function kinds({ pack }) {
  let cards = kindsOfPack.get(pack);
  if (cards === undefined)
    kindsOfPack.set(pack, (cards = ascending(Object.keys(pack).map(Number))));
  return cards;
}

/** @type {WeakMap<Rules["pack"], readonly number[]>} */
const cardsOfPack = new WeakMap();

/** @param {Rules} rules */
function listCards(rules) {
  const cards = kinds(rules).flatMap((card) => repeat(card, rules.pack[card]));
  cardsOfPack.set(rules.pack, cards);
  return cards;
}

/** Every card, ascending. @param {Rules} rules @returns {readonly number[]} */
export const wholePack = (rules) => cardsOfPack.get(rules.pack) ?? listCards(rules);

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
