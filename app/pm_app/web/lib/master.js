/** `master`: a network with search on top. */

import { networkFor } from "./bot.js";
import { freshSeed, readSeed } from "./chance.js";
import { check } from "./errors.js";
import { SEARCH } from "./exported.js";
import { readTurn } from "./registry.js";
import { between, maybe, table } from "./schema.js";
import { appraise } from "./search/appraisal.js";
import { Budget, TimeLimit } from "./search/limits.js";
import { bestOf, chancesOfBeingBest, search } from "./search/racing.js";
import { generators } from "./splitmix.js";

/** @import { Network } from "./network.js" */
/** @import { Reader } from "./schema.js" */
/** @import { SplitMix } from "./splitmix.js" */

/** @typedef {Record<keyof typeof EFFORT_OPTIONS, number | null>} Effort */

export const MASTER = "master";
const MAX_MILLISECONDS = 3_600_000;

/** @type {Reader<number>} */
function readMilliseconds(value, field) {
  const inRange = typeof value === "number" && value >= 1 && value <= MAX_MILLISECONDS;
  check(inRange, field, `give a number from 1 to ${MAX_MILLISECONDS}`);
  return value;
}

export const EFFORT_OPTIONS = {
  budget: maybe(between(1, SEARCH.MAX_BUDGET)),
  milliseconds: maybe(readMilliseconds),
  deadline: maybe(readMilliseconds),
};
const readOptions = table({ seed: maybe(readSeed), ...EFFORT_OPTIONS });

/** The effort that is stated, or else the usual one. @param {Effort} stated @param {Effort} usual */
export function effortOf(stated, usual) {
  const [counted, timed] = [stated.budget !== null, stated.milliseconds !== null];
  check(!(counted && timed), "milliseconds", "give this or a budget, not both");
  const { budget, milliseconds } = counted || timed ? stated : usual;
  return { budget, milliseconds, deadline: stated.deadline ?? usual.deadline };
}

/** The generator that Python's bots make from a seed. @param {number | null} seed */
const generatorOf = (seed) => generators(seed ?? freshSeed(), "bot", 1)[0];

export class Master {
  name = MASTER;
  #networks;
  #effort;
  #random;

  /** @param {Network[]} networks @param {Effort} effort @param {number | null} seed */
  constructor(networks, effort, seed) {
    this.#networks = networks;
    this.#effort = effort;
    this.#random = generatorOf(seed);
  }

  /** @param {unknown} view @param {unknown} options @param {SplitMix} ownRandom */
  #question(view, options, ownRandom) {
    const { seed, ...stated } = readOptions(options, "");
    const { budget, milliseconds, deadline } = effortOf(stated, this.#effort);
    const ceiling = deadline ?? Infinity;
    const timeLimit = milliseconds === null ? null : new TimeLimit(Math.min(milliseconds, ceiling));
    const { game, state: root } = readTurn(view);
    const network = networkFor(this.#networks, game);
    const usual = network.readsHands ? SEARCH.READER_BUDGET : SEARCH.DEFAULT_BUDGET;
    const random = (seed === null ? ownRandom : generatorOf(seed)).spawn();
    const limit = timeLimit ?? new Budget(budget ?? usual, ceiling);
    return { game, root, network, limit, random };
  }

  /** @param {unknown} view @param {unknown} [options] */
  act(view, options = {}) {
    const question = this.#question(view, options, this.#random);
    const { game, root } = question;
    return game.kind.moveOf(game, root, bestOf(search(question)).action);
  }

  /** @param {unknown} view @param {unknown} [options] */
  rank(view, options = {}) {
    const question = this.#question(view, options, this.#random.copy());
    const [{ game, root }, result] = [question, search(question)];
    const chances = chancesOfBeingBest(result);
    return game
      .legalActions(root)
      .map((action) => ({
        move: game.kind.moveOf(game, root, action),
        probability: chances[result.findIndex((it) => it.action === action)] ?? 0,
      }))
      .sort((first, second) => second.probability - first.probability);
  }

  /** @param {unknown} view @param {unknown} [options] */
  worth(view, options = {}) {
    const question = this.#question(view, options, this.#random.copy());
    const { game, root } = question;
    return appraise(question)
      .map(({ action, ...found }) => ({ move: game.kind.moveOf(game, root, action), ...found }))
      .sort((first, second) => second.points - first.points);
  }
}
