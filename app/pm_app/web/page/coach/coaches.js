/** The games that have a coach. */

/** @import { Game } from "../../lib/game.js" */

/** @type {Record<string, any>} */
export const COACHES = {};

/** @param {Game} game */
export const coachOf = (game) => COACHES[game.kind.name] ?? null;
