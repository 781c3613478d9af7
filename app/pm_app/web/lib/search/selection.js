/**
 * The race between a policy's likeliest moves: who starts, who stays, and how long it runs. It is
 * Bayesian ranking and selection with common random numbers. A move's worth has a normal prior from
 * the policy, and a move leaves the race once its expected improvement is negligible.
 */

import { SEARCH } from "../exported.js";
import { mean } from "../lists.js";
import { density, tail } from "./normal.js";

/** @import { Game } from "../game.js" */

/**
 * A legal action, with the mean and variance of our belief about its utility, and a result for
 * each deal that it has raced on.
 * @typedef {{action: number, prior: number, worth: number, variance: number, results: number[]}} Candidate
 */

const { LARGEST_LOGIT, MOST_DEALS } = SEARCH;

export class Race {
  #deals = 0;
  #doubt;
  #length;
  #cut;
  /** A playout's expected moves. */
  #cost = 0;

  /**
   * @param {Game} game @param {number[]} actions @param {number[]} logits one for each action
   * @param {number} movesLeft @param {number} cut the moves after which a playout will be judged
   */
  constructor(game, actions, logits, movesLeft, cut) {
    const early = SEARCH.EARLY_DOUBT_BY_GAME[game.kind.name] ?? SEARCH.EARLY_DOUBT;
    const late = Math.min((SEARCH.DOUBT_TIMES_TURNS * game.players) / movesLeft, SEARCH.LATE_DOUBT);
    this.#doubt = Math.max(early, late);
    this.#length = Math.min(movesLeft, cut);
    this.#cut = cut;
    const priors = logits.map(
      (logit) => SEARCH.WORTH_OF_LOGIT * Math.min(Math.max(logit, -LARGEST_LOGIT), LARGEST_LOGIT),
    );
    /** @type {Candidate[]} */
    this.candidates = actions.map((action, index) => {
      const prior = priors[index] - Math.max(...priors);
      return { action, prior, worth: prior, variance: this.#doubt ** 2, results: [] };
    });
    /** Those that are still in, likeliest first. */
    this.racing = [...this.candidates]
      .sort((first, second) => second.prior - first.prior)
      .slice(0, SEARCH.MOST_CANDIDATES);
  }

  /** Drop the moves that are not worth the budget, and give a playout's most moves. @param {number} budget */
  start(budget) {
    this.#dropStragglers(budget);
    const affordable = Math.floor(budget / (SEARCH.FIRST_DEALS * this.racing.length));
    const longest = Math.min(this.#cut, Math.max(affordable, SEARCH.SHORTEST_CUT));
    this.#cost = Math.min(this.#length, longest);
    return longest;
  }

  /** The deals to play next, which are none once the race is over. @param {number} budgetLeft */
  nextRound(budgetLeft) {
    if (this.racing.length < 2) return 0;
    const later = Math.min(this.#deals >> 1, SEARCH.MOST_DEALS_PER_ROUND);
    const wanted = this.#deals > 0 ? later : SEARCH.FIRST_DEALS;
    const affordable = Math.floor(budgetLeft / (this.#cost * this.racing.length));
    return Math.max(0, Math.min(wanted, affordable, MOST_DEALS - this.#deals));
  }

  /**
   * Weigh the priors against all results so far.
   * @param {number[][]} round a row for each deal, and a column for each of `racing`
   * @param {number} spent the moves that it took @param {number} budget
   */
  finishRound(round, spent, budget) {
    const { racing } = this;
    const moves = racing.length;
    const deals = (this.#deals += round.length);
    this.#cost = spent / round.length / moves;
    for (const row of round) racing.forEach(({ results }, place) => results.push(row[place]));
    // Only differences matter, so each deal's results are centred.
    for (let deal = 0; deal < deals; deal++) {
      let centre = 0;
      for (const { results } of racing) centre += results[deal] / moves;
      for (const { results } of racing) results[deal] -= centre;
    }

    const level = mean(racing.map(({ prior }) => prior));
    for (const candidate of racing) {
      const { prior, results } = candidate;
      const found = mean(results);
      const scatter = mean(results.map((result) => result ** 2)) - found ** 2;
      // The floor keeps a few equal results from passing for certainty.
      const noise = ((scatter * moves) / (moves - 1) + 1 / deals) / deals;
      const trust = this.#doubt ** 2 / (this.#doubt ** 2 + noise);
      candidate.worth = prior + trust * (found - prior + level);
      candidate.variance = trust * noise;
    }
    this.#dropStragglers(budget);
  }

  /** Every legal action. The winner stands, whatever was believed of those that dropped out. */
  result() {
    const best = this.#leader().worth;
    return this.candidates.map((candidate) => {
      const { action, worth, variance } = candidate;
      const most = this.racing.includes(candidate) ? best : best - Math.sqrt(variance);
      return { action, worth: Math.min(worth, most), variance };
    });
  }

  #leader() {
    return this.racing.reduce((best, other) => (other.worth > best.worth ? other : best));
  }

  /** Keep the leader, and the moves whose expected improvement on it is worth more playouts. @param {number} budget */
  #dropStragglers(budget) {
    const best = this.#leader();
    const negligible =
      (SEARCH.NEGLIGIBLE * Math.min(this.#length, SEARCH.LONG_PLAYOUT)) / Math.sqrt(budget);
    this.racing = this.racing.filter((candidate) => {
      const error = Math.sqrt(candidate.variance + best.variance);
      const gap = Math.min((best.worth - candidate.worth) / error, 10);
      return candidate === best || error * (density(gap) - gap * tail(gap)) > negligible;
    });
  }
}
