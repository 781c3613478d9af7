/** Solving the last moves of a game exactly, by max-n search with every card known. */

import { SEARCH } from "../exported.js";
import { range } from "../lists.js";
import { winShare } from "./utility.js";

/** @import { Game, State } from "../game.js" */

// Winning the match outweighs any margin.
const WIN = 1e9;
export const UNSOLVED = -1;

export class Solver {
  #game;
  #nodes = 0;
  // Each has a row for each depth.
  #line;
  #legal;
  #worth;

  /** @param {Game} game @param {State} sample any state of the game */
  constructor(game, sample) {
    const depths = range(game.players + SEARCH.HORIZON + 1);
    this.#game = game;
    this.#line = depths.map(() => game.kind.copy(sample));
    this.#legal = depths.map(() => new Int16Array(game.actionCount));
    this.#worth = depths.map(() => new Float64Array(game.players));
  }

  /**
   * The best action, if every later mover also does what is best for itself. It is `UNSOLVED` if
   * too many moves or positions are left.
   * @param {State} state
   */
  solve(state) {
    if (this.#game.kind.movesLeft(this.#game, state) >= this.#line.length) return UNSOLVED;
    this.#nodes = 0;
    return this.#bestAt(0, state);
  }

  /**
   * It also leaves that action's worth to each seat in the depth's row.
   * @param {number} depth @param {State} state @returns {number}
   */
  #bestAt(depth, state) {
    const game = this.#game;
    const legal = this.#legal[depth];
    const after = this.#line[depth + 1];
    const worth = this.#worth[depth];
    const worthAfter = this.#worth[depth + 1];
    let best = UNSOLVED;
    for (let index = game.kind.listActions(game, state, legal) - 1; index >= 0; index--) {
      if (this.#nodes++ === SEARCH.MOST_NODES) return UNSOLVED;
      game.kind.copyInto(after, state);
      if (game.kind.play(game, after, legal[index])) this.#rateEnding(after, worthAfter);
      else if (this.#bestAt(depth + 1, after) === UNSOLVED) return UNSOLVED;
      if (best !== UNSOLVED && worthAfter[state.toMove] < worth[state.toMove]) continue;
      for (let seat = 0; seat < game.players; seat++) worth[seat] = worthAfter[seat];
      best = legal[index];
    }
    return best;
  }

  /** @param {State} state @param {Float64Array} worth */
  #rateEnding(state, worth) {
    const game = this.#game;
    let total = 0;
    for (let seat = 0; seat < game.players; seat++) {
      total += worth[seat] = game.kind.score(game, state, seat);
    }
    for (let seat = 0; seat < game.players; seat++) {
      worth[seat] += (state.over ? WIN * winShare(state.totals, seat) : 0) - total / game.players;
    }
  }
}
