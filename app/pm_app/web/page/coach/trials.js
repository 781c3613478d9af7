/** Trying moves on redeals of the cards that the mover cannot see. It is given a view, and no more. */

import { SEARCH } from "../../lib/exported.js";
import { largest, range, repeat } from "../../lib/lists.js";
import { boardPoints, landing, topValue } from "../../lib/plus_minus/engine.js";
import { kinds } from "../../lib/plus_minus/rules.js";
import { readTurn } from "../../lib/registry.js";
import { Playouts } from "../../lib/search/playouts.js";
import { Redeals } from "../../lib/search/redeals.js";
import { margin, utility } from "../../lib/search/utility.js";
import { generators } from "../../lib/splitmix.js";

/** @import { Game } from "../../lib/game.js" */
/** @import { Network } from "../../lib/network.js" */
/** @import { State } from "../../lib/plus_minus/engine.js" */
/** @import { Guide } from "../../lib/search/playouts.js" */

const NOTHING = new Float32Array(0);
/** So many of Greedy's moves take about as long as one of a network's, with the standard game's actions. */
const [GREEDY_MOVES, STANDARD_ACTIONS] = [12, 75];

/** Greedy in a network's place, for rules that none has learned. @param {Game} game @returns {Guide} */
export function greedyGuide(game) {
  const [{ rules }, gains] = [game, new Float32Array(game.actionCount)];
  const cards = kinds(rules);
  const points = range(rules.target + 1).map((square) => boardPoints(rules, [square]));
  return {
    game,
    hasCritic: false,
    winWeight: 0,
    judge: () => NOTHING,
    score(_game, state, actions, count = actions.length) {
      // The engine's `greedyValue`, without the lists that it makes.
      const table = /** @type {State} */ (state);
      const [board, top] = [table.pieces[table.toMove], topValue(table)];
      for (let at = 0; at < count; at++) {
        const piece = Math.floor(actions[at] / cards.length);
        const [from, amount] = [board[piece], top + cards[actions[at] % cards.length]];
        gains[actions[at]] =
          piece < board.length ? points[landing(rules, from, amount)] - points[from] : 0;
      }
      return gains;
    },
  };
}

/**
 * What a point of lead adds to a critic's utility, around level scores.
 * @param {State} state @param {number} spread @param {number} winWeight
 */
function utilityOfPoint(state, spread, winWeight) {
  const [ahead, behind] = [spread / 2, -spread / 2].map((lead) => {
    const points = [lead, ...repeat(0, state.totals.length - 1)];
    const standing = { state: { ...state, totals: points }, points, ended: true, spread };
    return utility(standing, 0, winWeight);
  });
  return (ahead - behind) / spread;
}

export class Trials {
  /** The work so far, in a network's moves. */
  spent = 0;
  #guide;
  #seen;
  #playouts;
  #redeals;
  #costOfMove;
  #utilityOfPoint;

  /**
   * @param {Network | null} network @param {unknown} view @param {string} purpose seeds the redeals
   * @param {"game" | "match"} stake a game is judged as if it opened a match, so that a point is
   *   worth the same in every one
   */
  constructor(network, view, purpose, stake = "game") {
    const { game, state } = readTurn(view);
    this.game = game;
    this.root = /** @type {State} */ (state);
    this.#guide = network ?? greedyGuide(game);
    this.#seen = game.asPlayedBy(this.#guide.game);
    const breadth = Math.max(1, game.actionCount / STANDARD_ACTIONS) ** 2;
    this.#costOfMove = network ? breadth : breadth / GREEDY_MOVES;
    const beliefs = network?.believe(this.#seen, state) ?? NOTHING;
    this.isLastGame = state.gamesLeft === 0;
    if (stake === "game") {
      state.totals.fill(0);
      state.gamesLeft = this.#guide.game.rules.games - 1;
    }
    this.#redeals = new Redeals(this.#seen, state, beliefs, generators(0, purpose, 1)[0]);
    this.#playouts = new Playouts(game, this.#guide, state, () => false);
    this.#utilityOfPoint = utilityOfPoint(this.root, this.#playouts.spread, this.#guide.winWeight);
  }

  /** The legal actions, from the guide's favourite down. */
  actions() {
    const actions = this.game.legalActions(this.root);
    const scores = this.#guide.score(this.#seen, this.root, actions);
    return actions.sort((first, second) => scores[second] - scores[first]);
  }

  /** A fresh deal, which the next call overwrites. */
  deal() {
    return /** @type {State} */ (this.#redeals.next());
  }

  /** @param {State} deal @param {number} action @param {number} longest */
  #play(deal, action, longest) {
    this.#playouts.play(deal, action, longest);
    this.spent += this.#playouts.moves * this.#costOfMove;
    return this.#playouts;
  }

  /**
   * The mover's lead over the others' mean when the game ends. A critic foresees the later moves
   * with far less noise than playing them has.
   * @param {State} deal @param {number} action
   */
  lead(deal, action) {
    const [guide, seat] = [this.#guide, this.root.toMove];
    const playout = this.#play(deal, action, guide.hasCritic ? SEARCH.CUT : SEARCH.NO_CUT);
    if (playout.ended) return margin(playout, seat);
    const place = this.game.clockwise(seat, -playout.state.toMove);
    const toCome = guide.judge(this.#seen, playout.state)[place];
    return margin(playout, seat) + toCome / this.#utilityOfPoint;
  }

  /** Whether the mover wins what is at stake, or shares it. @param {State} deal @param {number} action */
  wins(deal, action) {
    const { totals } = this.#play(deal, action, SEARCH.NO_CUT).state;
    return largest(totals).includes(this.root.toMove);
  }
}
