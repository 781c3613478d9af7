/** Bots: things that answer a view with a move. */

import { generator, readSeed } from "./chance.js";
import { InputError, check } from "./errors.js";
import { LEVELS } from "./exported.js";
import { largest, range, sum } from "./lists.js";
import { readTurn } from "./registry.js";
import { maybe, oneOf, table } from "./schema.js";

/** @import { Game, State } from "./game.js" */
/** @import { Network } from "./network.js" */
/** @import { Reader } from "./schema.js" */

/**
 * Gives a logit for each legal action, or -Infinity for one that it never plays.
 * @typedef {(game: Game, state: State, actions: number[]) => number[]} Policy
 */

/** The yardsticks that need no network: each is uniform over the moves that it values most. */
export const BASELINES = /** @type {Record<string, Policy>} */ ({
  greedy(game, state, actions) {
    const best = largest(actions.map((action) => game.kind.greedyValue(game, state, action)));
    return actions.map((_, index) => (best.includes(index) ? 0 : -Infinity));
  },
  random: (_game, _state, actions) => actions.map(() => 0),
});

/** Plays whichever of the networks fits the game. @param {Network[]} networks @returns {Policy} */
export function networkPolicy(networks) {
  return (game, state, actions) => {
    const seated = networks.filter(
      (it) => it.game.kind === game.kind && it.game.players === game.players,
    );
    const network = seated.find((it) => !game.misfit(it.game));
    if (network === undefined) {
      const only = networks.length === 1 ? networks[0] : seated.length === 1 && seated[0];
      const reason = only ? game.misfit(only.game) : `it has no network for ${game}`;
      throw new InputError("", `the bot cannot play this game: ${reason}`);
    }
    const seen = game.kind.asPlayedBy?.(game, network.game) ?? game;
    const offered = seen === game ? actions : seen.kind.legalActions(seen, state);
    const logits = offered.length === 1 ? [0] : network.logits(seen, state, offered);
    check(logits.every(Number.isFinite), "", "the bot's numbers overflow: its file is damaged");
    return actions.map((action) => logits[offered.indexOf(action)] ?? -Infinity);
  };
}

/** A level's name or a temperature, as a temperature. @type {Reader<number>} */
function readDifficulty(value, field) {
  if (typeof value !== "number") {
    return LEVELS[oneOf("difficulty", Object.keys(LEVELS))(value, field)];
  }
  check(value >= 0 && value <= 1e6, field, "a temperature runs from 0 to 1000000");
  return value;
}

export const PLAY_OPTIONS = { seed: maybe(readSeed), difficulty: maybe(readDifficulty) };
const readOptions = table(PLAY_OPTIONS);

export class Bot {
  #policy;
  #temperature;
  #random;
  #breaksTiesAtRandom;

  /** @param {string} name @param {Policy} policy @param {number} temperature @param {number | null} seed */
  constructor(name, policy, temperature, seed) {
    this.name = name;
    this.#policy = policy;
    this.#temperature = temperature;
    this.#random = generator(seed);
    this.#breaksTiesAtRandom = Object.values(BASELINES).includes(policy);
  }

  /** @param {unknown} view @param {unknown} options */
  #consider(view, options) {
    const { seed, difficulty } = readOptions(options, "");
    const { game, state } = readTurn(view);
    const actions = game.kind.legalActions(game, state);
    return {
      logits: this.#policy(game, state, actions),
      moveAt: (/** @type {number} */ index) => game.kind.moveOf(game, state, actions[index]),
      temperature: this.#breaksTiesAtRandom ? 1 : (difficulty ?? this.#temperature),
      random: seed === null ? this.#random : generator(seed),
    };
  }

  /** @param {unknown} view @param {unknown} [options] */
  act(view, options = {}) {
    const { logits, moveAt, temperature, random } = this.#consider(view, options);
    // With Gumbel noise, the largest logit is a sample of the softmax.
    const noisy = logits.map((logit) => logit - temperature * Math.log(-Math.log(random())));
    return moveAt(largest(noisy)[0]);
  }

  /** @param {unknown} view @param {unknown} [options] */
  rank(view, options = {}) {
    const { logits, moveAt, temperature } = this.#consider(view, options);
    const best = Math.max(...logits);
    const weights = logits.map((logit) => Math.exp((logit - best) / (temperature || 1)));
    const total = sum(weights);
    return range(logits.length)
      .sort((first, second) => weights[second] - weights[first])
      .map((index) => ({ move: moveAt(index), probability: weights[index] / total }));
  }
}
