/** @import { Match } from "../lib/match.js" */

/** The mover's view with this game's moves, for a bot that may read them. @param {Match} match */
export function fullView(match) {
  return match.view(match.state.toMove, { version: match.game.kind.newestVersion });
}
