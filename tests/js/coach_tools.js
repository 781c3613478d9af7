/** The exported site's own modules, and games played out for the coach to look at. */

import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { SITE } = process.env;
const files = readdirSync(SITE, { recursive: true });

export const moduleOf = (path) =>
  import(pathToFileURL(`${SITE}/${files.find((it) => it.endsWith(path))}`));

export const { loadBot, newMatch } = await moduleOf("lib/index.js");

/** Each position of a game between random players, as a match with that move to make. */
export async function positions(options, seed) {
  const [match, bot] = [newMatch({ ...options, seed }), await loadBot("random", { seed })];
  const found = [];
  do found.push(match.clone());
  while (!match.play(bot.act(match.view())));
  return found;
}

/** The cards that the mover can neither see nor remember. */
export function unseenCards(match) {
  const { hand, played } = match.view();
  const pack = Object.entries(match.game.rules.pack);
  const cards = pack.flatMap(([card, copies]) => Array(copies).fill(Number(card)));
  for (const card of [...hand, ...played]) cards.splice(cards.indexOf(card), 1);
  return cards;
}

/** Every way to pick so many of the cards, with copies told apart. */
export function* picks(cards, size) {
  if (size === 0) return yield [];
  for (const [at, card] of cards.entries()) {
    for (const rest of picks(cards.slice(at + 1), size - 1)) yield [card, ...rest];
  }
}

/** A copy of the match in which a seat holds these cards. */
export function withHand(match, seat, hand) {
  const copy = match.clone();
  copy.state.hands[seat] = [...hand].sort((first, second) => first - second);
  return copy;
}
