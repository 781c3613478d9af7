/** Number Stacks behind the seam. */

import { Game } from "../game.js";
import * as encoder from "./encoder.js";
import * as engine from "./engine.js";
import { MAX_SEATS, checkRules, packSize, readRules } from "./rules.js";
import * as view from "./view.js";

/** @type {import("../game.js").Kind<import("./rules.js").Rules, engine.State>} */
export const stacks = {
  name: "stacks",
  title: "Number Stacks",
  version: 0,
  maxPlayers: MAX_SEATS,
  seatsKey: "face_up",
  incidental: ["faces", "max_moves", "mistakes"],
  readRules,
  checkRules,
  sizes: ({ rules, players }) => ({
    actions: engine.GIVE + players - 1,
    players,
    opponents: players - 1,
    values: rules.highest,
    cards: packSize(rules),
    upcoming: encoder.UPCOMING,
  }),
  summarySize: (game) => game.observation.at.stacks,
  // A network that never met a wrong move is not offered one.
  asPlayedBy: (game, trained) =>
    game.rules.mistakes && !trained.rules.mistakes
      ? new Game(game.kind, { ...game.rules, mistakes: false }, game.players)
      : game,
  ...engine,
  ...view,
  ...encoder,
};
