/**
 * Determinization: redeals in which each holding is as likely as a network believes. Metropolis
 * swaps sample deals under some odds for each holding, and herding keeps nudging those odds.
 */

import { SEARCH } from "../exported.js";

/** @import { Game, State } from "../game.js" */
/** @import { SplitMix } from "../splitmix.js" */

const { BURN_IN, MOST_ODDS, NUDGE, SWEEPS_PER_DEAL } = SEARCH;

export class Redeals {
  #game;
  #deal;
  #random;
  #reader;
  #beliefs;
  #odds;
  #held;

  /**
   * @param {Game} game @param {State} root @param {SplitMix} random
   * @param {Float32Array} beliefs if there are none, every deal is as likely as another
   */
  constructor(game, root, beliefs, random) {
    this.#game = game;
    this.#deal = game.kind.copy(root);
    this.#random = random;
    this.#reader = beliefs.length > 0 ? game.kind.reader : undefined;
    this.#beliefs = beliefs.slice();
    this.#odds = new Float32Array(beliefs.length);
    this.#held = new Float32Array(beliefs.length);

    game.kind.redeal(game, this.#deal, root.toMove, random);
    this.#reader?.prior(game, this.#deal, this.#odds);
    this.#odds.forEach((prior, at, odds) => {
      const [more, less] = [beliefs[at] * (1 - prior), prior * (1 - beliefs[at])];
      odds[at] = (more + 1 / MOST_ODDS) / (less + 1 / MOST_ODDS);
    });
    this.#sweep(BURN_IN);
  }

  /** A fresh deal, which the next call overwrites. */
  next() {
    if (this.#reader) this.#sweep(SWEEPS_PER_DEAL);
    else this.#game.kind.redeal(this.#game, this.#deal, this.#deal.toMove, this.#random);
    return this.#deal;
  }

  /** @param {number} sweeps */
  #sweep(sweeps) {
    const odds = this.#odds;
    for (let sweep = 0; this.#reader && sweep < sweeps; sweep++) {
      this.#reader.exchange(this.#game, this.#deal, odds, this.#random);
      this.#reader.holdings(this.#game, this.#deal, this.#held);
      for (let at = 0; at < odds.length; at++) {
        const nudged = odds[at] * (1 + NUDGE * Math.fround(this.#beliefs[at] - this.#held[at]));
        odds[at] = Math.min(Math.max(nudged, 1 / MOST_ODDS), MOST_ODDS);
      }
    }
  }
}
