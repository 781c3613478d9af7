/** Making a Plus & Minus move: choose a card, see the sum, choose a piece. */

import { range } from "../../lib/lists.js";
import { START, topValue } from "../../lib/plus_minus/engine.js";
import { button, h, unseen } from "../dom.js";
import { figure, signed } from "../words.js";
import { offeredMoves } from "./board.js";

/** @import { Game } from "../../lib/game.js" */
/** @import { Move, State } from "../../lib/plus_minus/engine.js" */
/** @import { Scene } from "./board.js" */

const NARROW_HAND = 6;

/** @param {number} card @param {Record<string, any>} [attributes] @param {string} [tag] */
export function cardFace(card, attributes = {}, tag = "span") {
  const look = card < 0 ? "minus" : "plus";
  return h(`${tag}.card.${look}`, attributes, h("span", {}, signed(card)));
}

/** What a move does: "7 to 12", and what is special about that. @param {Game} game @param {State} state @param {Move} move */
export function outcome({ rules }, state, { card, from, to }) {
  if (from === null) return { path: "nothing moves", kind: "idle", remark: "" };
  const path = `${from || "start"} to ${to === rules.target ? "home" : to || "start"}`;
  if (to === rules.target) return { path, kind: "home", remark: "Home!" };
  if (to !== START) return { path, kind: "plain", remark: "" };
  const reached = from + card + topValue(state);
  const remark =
    reached > rules.target
      ? `Bust: ${reached} is past ${rules.target}`
      : `Falls off, at ${figure(reached)}`;
  return { path, kind: "bust", remark };
}

/** The sum in words. @param {State} state @param {number} card */
export function sumText(state, card) {
  const onto = state.played.length > 0 ? ` on ${signed(topValue(state))}` : "";
  return `${signed(card)}${onto} makes ${figure(card + topValue(state))}`;
}

/** @param {Scene} scene */
function sum({ state, chosen, intended }) {
  const [card, plays] = [intended?.card ?? chosen, state.played.length];
  const top = state.played.at(-1);
  /** @param {string} label @param {HTMLElement} content */
  const term = (label, content) => h("div.term", {}, content, h("small", {}, label));
  const previous =
    top === undefined
      ? h("span.card.empty", {}, "–")
      : cardFace(top, { "data-motion": `card-${plays - 1}-${top}`, "data-from": "next-card" });
  const from = chosen === null ? `seat-${state.toMove}` : `hand-${card}`;
  const next =
    card === null
      ? h("span.card.empty", { "data-motion": "next-card" }, "?")
      : cardFace(card, { "data-motion": `card-${plays}-${card}`, "data-from": from });
  const amount = card === null ? "?" : figure(card + topValue(state));
  const words = top === undefined ? "No card has been played." : `The last card is ${signed(top)}.`;
  return [
    unseen(card === null ? words : `${sumText(state, card)}.`),
    h(
      "div.sum",
      { "aria-hidden": true },
      term("Last card", previous),
      h("span.sign", {}, "and"),
      term("This card", next),
      h("span.sign", {}, "make"),
      term("The move", h("span.amount", { class: { known: card !== null } }, amount)),
    ),
  ];
}

/** @param {Scene} scene */
function pieceChoices(scene) {
  const { game, state, turn } = scene;
  const choices = offeredMoves(scene).map((move, index) => {
    const { path, kind, remark } = outcome(game, state, move);
    const label = [
      h("b", {}, move.from === null ? "Play it" : path),
      (remark || move.from === null) && h("small", {}, ` ${remark || "Nothing moves"}`),
    ];
    const look = { choice: true, [kind]: true };
    if (!turn) return h("span.button", { class: look }, h("b", {}, path), remark && label[1]);
    return button(`piece-${move.from}`, label, () => turn.play(move), {
      class: look,
      "data-next": index === 0,
    });
  });
  const group = { role: "group", "aria-label": "Which piece", "data-arrows": true };
  return h("div.piece-choices", group, choices);
}

/** The cards in each row on a phone, with the rows alike. @param {number} cards */
const across = (cards) => Math.ceil(cards / Math.ceil(cards / NARROW_HAND)) || 1;

/** @param {Scene} scene */
function hand({ game, state, names, viewer, chosen, intended, turn }) {
  if (viewer === null) {
    const backs = range(state.cardsLeft[state.toMove]).map(() => h("span.card.back"));
    return h(
      "div.hand",
      { role: "img", "aria-label": "The hands are covered", "--across": across(backs.length) },
      backs,
    );
  }
  const cards = state.hands[viewer];
  const playable = new Set(turn ? game.legalMoves(state).map((move) => move.card) : []);
  const lifted = viewer === state.toMove ? (intended?.card ?? chosen) : null;
  const first = cards.findIndex((card) => playable.has(card));
  const faces = cards.map((card, index) => {
    const isLifted = index === cards.lastIndexOf(Number(lifted)) && lifted !== null;
    const choose = () => {
      if (playable.has(card)) turn?.choose(isLifted ? null : card);
      else turn?.refuse("The first card of a game must be a plus card.");
    };
    const attributes = {
      type: "button",
      class: { chosen: isLifted },
      "data-key": `card-${index}`,
      "data-motion": `hand-${card}`,
      "data-next": chosen === null && !intended && index === Math.max(first, 0),
      "aria-pressed": isLifted,
      "aria-disabled": !playable.has(card),
      onclick: choose,
    };
    return cardFace(card, attributes, "button");
  });
  const group = { role: "group", "aria-label": `${names[viewer]}’s cards`, "data-arrows": true };
  return h("div.hand", { ...group, "--across": across(cards.length) }, faces);
}

/** @param {Scene} scene */
function played({ state }) {
  const cards = state.played.map((card) => h("li", { class: { minus: card < 0 } }, signed(card)));
  return cards.length > 0 && h("div.played", {}, h("h2", {}, "Played"), h("ol", {}, cards));
}

/** @param {Scene} scene */
export function controls(scene) {
  return [h("div.working", {}, sum(scene), pieceChoices(scene)), hand(scene), played(scene)];
}
