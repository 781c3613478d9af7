/** What the table shows when nobody can move: the cover over a hand, and a computer that is stuck. */

import { button, h } from "./dom.js";

/** The button that the player is expected to press. */
export const NEXT = { class: { main: true }, "data-next": true };

/** @param {number} seat @param {string} name @param {() => void} reveal */
export function cover(seat, name, reveal) {
  return h(
    `div.paper.cover.seat-${seat}`,
    {},
    h("h2", {}, `Pass the device to ${name}`),
    h("p", {}, "The cards stay covered until they are ready."),
    button("reveal", `Show ${name}’s cards`, reveal, NEXT),
  );
}

/**
 * @param {number} seat @param {string} name @param {string} reason
 * @param {{retry: () => void, standIn: () => void, standInName: string}} remedies
 */
export function stalled(seat, name, reason, { retry, standIn, standInName }) {
  return h(
    `div.paper.stalled.seat-${seat}`,
    {},
    h("h2", {}, `${name} cannot move`),
    h("p.reason", {}, reason),
    h(
      "div.row",
      {},
      button("retry", "Try again", retry, NEXT),
      button("stand-in", `Let ${standInName} make this move`, standIn),
    ),
    h("p.note", {}, "The match is safe. Options can give the seat to another computer."),
  );
}
