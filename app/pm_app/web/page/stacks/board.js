/** The Number Stacks table, and the buttons that say where a card goes. */

import { range } from "../../lib/lists.js";
import { cardsHeld, topValue } from "../../lib/stacks/engine.js";
import { button, h, unseen } from "../dom.js";
import { counted } from "../words.js";
import { tile } from "./faces.js";
import { whyWrong } from "./reasons.js";

/** @import { Card, Move, State } from "../../lib/stacks/engine.js" */
/** @typedef {import("../skins.js").Scene<State, Move>} Scene */

/** A card that slides to its place. @param {Scene} scene @param {Card} card @param {string} [from] */
function movingTile({ game }, card, from = "") {
  return tile(game.rules.faces, card, {
    "data-motion": `${card.value}-${card.set}`,
    "data-from": from,
  });
}

/**
 * How a place answers a tap. Without WRONG, a mistake is explained rather than made.
 * @param {Scene} scene @param {Move} move
 */
function place({ game, state, names, turn, intended, ended }, move) {
  const reason = ended || game.rules.mistakes ? "" : whyWrong(game, state, move, names);
  return {
    allowed: reason === "",
    lit: turn !== null && reason === "" && !game.rules.mistakes,
    aimed: JSON.stringify(intended) === JSON.stringify(move),
    tap: turn ? () => (reason ? turn.refuse(reason) : turn.play(move)) : undefined,
  };
}

/** @param {Scene} scene */
function centre(scene) {
  const [{ rules }, { centre: tops }] = [scene.game, scene.state];
  const { lit, aimed, tap } = place(scene, { to: "centre" });
  const started = tops.map((card) => {
    const done = card.value + rules.step > rules.highest;
    return h("li", { class: { done } }, movingTile(scene, card), done && unseen("finished"));
  });
  const waiting = range(rules.step).flatMap((index) =>
    range(rules.sets - scene.state.placed[index + 1]).map(() =>
      h("li", { "aria-hidden": true }, h("span.tile.slot", {}, index + 1)),
    ),
  );
  return h(
    "div.centre",
    { class: { lit, aimed, live: tap }, onclick: tap },
    h("h2", {}, "The centre"),
    h("ol", { "--stacks": rules.sets * rules.step }, started, waiting),
  );
}

/** @param {Scene} scene @param {number} seat */
function mat(scene, seat) {
  const { game, state, names, levels, ended } = scene;
  const moving = seat === state.toMove && !ended;
  const { face_up: up, face_down: down } = state.seats[seat];
  const shown = { face_up: [...up], face_down: [...down] };
  // The card in question is in the mover's hand, so it is drawn there.
  if (moving) shown[state.source].pop();
  const move = /** @type {Move} */ (moving ? { to: "keep" } : { to: "player", seat });
  const { lit, aimed, tap } = place(scene, move);
  const takesTaps = moving || game.rules.giving !== "none";
  const top = shown.face_up.at(-1);
  /** @param {HTMLElement} card @param {number} size @param {string} label */
  const pile = (card, size, label) =>
    h("div.pile", { class: { deep: size > 1 } }, card, h("small", {}, `${size} ${label}`));
  const back = h(`span.tile.${shown.face_down.length ? "back" : "slot"}`, {
    "data-motion": `down-${seat}`,
  });
  return h(
    `li.mat.seat-${seat}`,
    { class: { moving, lit, aimed, live: takesTaps && tap }, onclick: takesTaps && tap },
    h(
      "div.mat-head",
      {},
      h("h2", {}, names[seat]),
      h(
        "p",
        {},
        h("b", {}, counted(cardsHeld(state, seat), "card")),
        levels[seat] && h("span.level", {}, ` ${levels[seat]}`),
      ),
    ),
    h(
      "div.piles",
      {},
      pile(back, shown.face_down.length, "down"),
      pile(top ? movingTile(scene, top) : h("span.tile.slot"), shown.face_up.length, "up"),
    ),
  );
}

/** @param {Scene} scene */
export function board(scene) {
  const mats = range(scene.game.players).map((seat) => mat(scene, seat));
  return [centre(scene), h(`ol.mats.of-${scene.game.players}`, {}, mats)];
}

/** @param {Scene} scene */
export function controls(scene) {
  const { game, state, names, turn } = scene;
  const card = /** @type {Card} */ (state.seats[state.toMove][state.source].at(-1));
  const others = game.rules.giving === "none" ? [] : range(game.players - 1);
  /** @type {{key: string, label: string, note?: string, move: Move}[]} */
  const choices = [
    { key: "centre", label: "To the centre", move: { to: "centre" } },
    {
      key: "keep",
      label: state.source === "face_up" ? "Leave it" : "Keep it",
      move: { to: "keep" },
    },
    ...others.map((seatsOn) => {
      const seat = game.clockwise(state.toMove, seatsOn + 1);
      const top = topValue(state.seats[seat].face_up);
      const note = top ? `, on ${top}` : ", who has no face-up card";
      /** @type {Move} */
      const move = { to: "player", seat };
      return { key: `give-${seat}`, label: `Give to ${names[seat]}`, note, move };
    }),
  ];
  const first = choices.find(({ move }) => place(scene, move).allowed);
  const buttons = choices.map((choice) => {
    const { key, label, note, move } = choice;
    const { allowed, aimed, tap } = place(scene, move);
    const seat = move.to === "player" ? `seat-${move.seat}` : move.to;
    return button(`to-${key}`, [h("span", {}, label), note && unseen(note)], () => tap?.(), {
      class: { place: true, aimed, [`for-${move.to}`]: true, [seat]: move.to === "player" },
      "aria-disabled": !turn || !allowed,
      "data-next": choice === first,
    });
  });
  const source = state.source === "face_up" ? "Top face-up card" : "Just turned over";
  return h(
    "div.question",
    {},
    h("div.held-card", {}, movingTile(scene, card, `down-${state.toMove}`), h("small", {}, source)),
    h("div.places", { role: "group", "aria-label": "Where it goes", "data-arrows": true }, buttons),
  );
}
