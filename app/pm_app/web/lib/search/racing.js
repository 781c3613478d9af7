/** `master`'s search: perfect-information Monte Carlo, as a race between the likeliest moves. */

import { checkFinite } from "../bot.js";
import { SEARCH } from "../exported.js";
import { largest, sum } from "../lists.js";
import { TimeLimit } from "./limits.js";
import { tail } from "./normal.js";
import { Playouts } from "./playouts.js";
import { Redeals } from "./redeals.js";
import { Race } from "./selection.js";

/** @import { Game, State } from "../game.js" */
/** @import { Network } from "../network.js" */
/** @import { SplitMix } from "../splitmix.js" */
/** @import { Limit } from "./limits.js" */

/**
 * All that a search is given.
 * @typedef {{game: Game, root: State, network: Network, limit: Limit, random: SplitMix}} Question
 */
/** @typedef {{action: number, worth: number, variance: number}[]} SearchResult */

/** Each action that the network is offered, ascending. @param {Question} question @returns {SearchResult} */
export function search({ game: stated, root, network, limit, random }) {
  const game = stated.asPlayedBy(network.game);
  const actions = game.legalActions(root);
  if (actions.length === 1) return [{ action: actions[0], worth: 0, variance: 1 }];
  const scores = network.score(game, root, actions);
  const logits = actions.map((action) => scores[action]);
  checkFinite(logits);
  const cut = network.hasCritic ? SEARCH.CUT : SEARCH.NO_CUT;
  const race = new Race(game, actions, logits, game.kind.movesLeft(game, root), cut);
  const redeals = new Redeals(game, root, network.believe(game, root), random);
  const playouts = new Playouts(game, network, root, () => limit.isLate());
  if (limit instanceof TimeLimit) {
    limit.measure(() => {
      const longest = Math.min(cut, SEARCH.SHORTEST_CUT);
      if (playouts.play(redeals.next(), race.racing[0].action, longest)) {
        playouts.utilityFor(root.toMove);
      }
      return playouts.moves;
    });
  }
  const longest = race.start(limit.plan());

  /** Every racing move's utility on a fresh deal, or null if time ran out. */
  const playDeal = () => {
    const deal = redeals.next();
    const row = [];
    for (const { action } of race.racing) {
      if (!playouts.play(deal, action, longest)) return null;
      limit.spent += playouts.moves;
      row.push(playouts.utilityFor(root.toMove));
    }
    checkFinite(row);
    return row;
  };
  for (;;) {
    const before = limit.spent;
    const round = [];
    const deals = race.nextRound(limit.plan() - before);
    while (round.length < deals && !limit.isUsedUp()) {
      const row = playDeal();
      if (row) round.push(row);
    }
    if (round.length === 0) return race.result();
    race.finishRound(round, limit.spent - before, limit.plan());
  }
}

/** @param {SearchResult} result */
export const bestOf = (result) => result[largest(result.map(({ worth }) => worth))[0]];

/** A rough figure, from each move's chance against the leader alone. @param {SearchResult} result */
export function chancesOfBeingBest(result) {
  const best = bestOf(result);
  const odds = result.map(({ worth, variance }) => {
    const ahead = tail((best.worth - worth) / Math.sqrt(variance + best.variance));
    return ahead / (1 - ahead);
  });
  return odds.map((each) => each / sum(odds));
}
