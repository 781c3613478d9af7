/** Trying a move, by playing on with a network's best moves until the end is near enough to solve. */

import { SEARCH } from "../exported.js";
import { repeat } from "../lists.js";
import { Solver, UNSOLVED } from "./endgame.js";
import { utility } from "./utility.js";

/** @import { Game, State } from "../game.js" */
/** @import { Network } from "../network.js" */

/** What a playout needs of a network. @typedef {Pick<Network, "game" | "score" | "judge" | "hasCritic" | "winWeight">} Guide */

// A forced move costs less than a look at the clock.
const FORCED_MOVES_PER_LOOK = 64;

/** One playout at a time. Its public fields say where the last one stopped. */
export class Playouts {
  ended = false;
  moves = 0;
  #game;
  #seen;
  #network;
  #isLate;
  #solver;
  #legal;

  /** @param {Game} game @param {Guide} network @param {State} root @param {() => boolean} isLate */
  constructor(game, network, root, isLate) {
    this.state = game.kind.copy(root);
    this.points = repeat(0, game.players);
    this.spread = game.kind.scoreSpread(game);
    this.#game = game;
    this.#seen = game.asPlayedBy(network.game);
    this.#network = network;
    this.#isLate = isLate;
    this.#solver = new Solver(game, root);
    this.#legal = new Int16Array(game.actionCount);
  }

  /**
   * Play an action on a copy of the deal, and ask the network nothing after `longest` moves.
   * @param {State} deal @param {number} action @param {number} longest
   * @returns false if time ran out first
   */
  play(deal, action, longest) {
    const { state } = this;
    const game = this.#game;
    game.kind.copyInto(state, deal);
    this.moves = 0;
    while (action !== UNSOLVED) {
      this.moves += 1;
      this.ended = game.kind.play(game, state, action);
      if (this.ended) break;
      const forced = game.kind.listActions(game, state, this.#legal) === 1;
      if ((!forced || this.moves % FORCED_MOVES_PER_LOOK === 0) && this.#isLate()) return false;
      action = forced ? this.#legal[0] : this.#solver.solve(state);
      if (action === UNSOLVED && this.moves < longest) action = this.#likeliest();
    }
    for (let seat = 0; seat < game.players; seat++) {
      this.points[seat] = game.kind.score(game, state, seat);
    }
    return true;
  }

  /** The last playout's utility, with the critic's view of what it left unplayed. @param {number} seat */
  utilityFor(seat) {
    const network = this.#network;
    if (!network.hasCritic) return utility(this, seat, SEARCH.WIN_WEIGHT);
    const place = this.#game.clockwise(seat, -this.state.toMove);
    const toCome = this.ended ? 0 : network.judge(this.#seen, this.state)[place];
    return utility(this, seat, network.winWeight) + toCome;
  }

  #likeliest() {
    const legal = this.#legal;
    const count = this.#seen.kind.listActions(this.#seen, this.state, legal);
    let best = legal[0];
    if (count === 1) return best;
    const logits = this.#network.score(this.#seen, this.state, legal, count);
    for (let index = 1; index < count; index++) {
      if (logits[legal[index]] > logits[best]) best = legal[index];
    }
    return best;
  }
}
