/** The rules of Number Stacks in a child's words. */

import { ascending, range } from "../../lib/lists.js";
import { cardInQuestion, fitsCentre, isRight, topValue } from "../../lib/stacks/engine.js";
import { CENTRE, GIVE, KEEP } from "../../lib/stacks/engine.js";
import { anyOf } from "../words.js";

/** @import { Move, State } from "../../lib/stacks/engine.js" */
/** @import { Game } from "../../lib/stacks/rules.js" */

/** @type {Record<string, string>} What an opponent's top card must be, to take yours. */
export const GIVING_WORDS = {
  neighbours: "one more or one less than",
  factors: "a factor or a multiple of",
  equal: "the same as",
};

/** The cards that the centre would take. @param {Game} game @param {State} state */
export function wantedInCentre(game, state) {
  const cards = range(game.rules.highest).map((index) => index + 1);
  return ascending(cards.filter((card) => fitsCentre(game, state, card)));
}

/** Why a move breaks the rules, or "" if it does not. @param {Game} game @param {State} state @param {Move} move @param {string[]} names */
export function whyWrong(game, state, move, names) {
  const card = cardInQuestion(state);
  if (move.to === "player") {
    if (isRight(game, state, GIVE - 1 + game.clockwise(move.seat, -state.toMove))) return "";
    const top = topValue(state.seats[move.seat].face_up);
    if (top === 0) return `${names[move.seat]} has no face-up card to put it on.`;
    const needed = GIVING_WORDS[String(game.rules.giving)];
    return needed ? `${card} is not ${needed} ${top}.` : `${card} does not go on ${top}.`;
  }
  if (isRight(game, state, move.to === "keep" ? KEEP : CENTRE)) return "";
  if (move.to === "centre") {
    return `The centre needs ${anyOf(wantedInCentre(game, state))}, not ${card}.`;
  }
  const reason = fitsCentre(game, state, card) ? "fits the centre" : "can be given away";
  return `${card} ${reason}, so it cannot be kept.`;
}
