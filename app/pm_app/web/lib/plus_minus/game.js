/** Plus & Minus behind the seam. */

import * as encoder from "./encoder.js";
import * as engine from "./engine.js";
import { MAX_SEATS, checkRules, kinds, readRules } from "./rules.js";
import * as view from "./view.js";

/** @type {import("../game.js").Kind<import("./rules.js").Rules, engine.State>} */
export const plusMinus = {
  name: "plus_minus",
  title: "Plus & Minus",
  version: 0,
  maxPlayers: MAX_SEATS,
  seatsKey: "pieces",
  incidental: ["games"],
  readRules,
  checkRules,
  sizes: ({ rules, players }) => ({
    actions: kinds(rules).length * (rules.pieces + 1),
    kinds: kinds(rules).length,
    players,
    opponents: players - 1,
    pieces: rules.pieces,
    squares: rules.target + 1,
  }),
  ...engine,
  ...view,
  ...encoder,
};
