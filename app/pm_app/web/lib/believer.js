/**
 * The part of a network that reads its opponents. The *clue reader* runs on each of their moves, and
 * its outputs are summed for each opponent. The *hand reader* takes the observation and those sums
 * to the evidence for each belief, which is added to the log odds of its prior.
 */

import { BOT_FILES } from "./exported.js";
import { vectors } from "./lists.js";

/** @import { Game, HandReader, State } from "./game.js" */
/** @import { Perceptron } from "./perceptron.js" */

const { MOST_EVIDENCE } = BOT_FILES;

/** @param {Float32Array} first @param {Float32Array} second */
function areEqual(first, second) {
  for (let at = 0; at < first.length; at++) if (first[at] !== second[at]) return false;
  return true;
}

export class Believer {
  #clueReader;
  #handReader;
  #clues;
  #opponents;
  // By turn, the last clue that was read and what it gave. A search's positions share their past.
  #cluesRead;
  #readings;
  #evidenceInputs;
  #beliefs;

  /** @param {Game} game @param {Perceptron} clueReader @param {Perceptron} handReader */
  constructor(game, clueReader, handReader) {
    const [{ observation, clues }, { turns }] = [game.layouts, game.kind.sizes(game)];
    this.reader = /** @type {HandReader<unknown, State>} */ (game.kind.reader);
    this.#clueReader = clueReader;
    this.#handReader = handReader;
    this.#clues = vectors(turns, clues.size);
    this.#opponents = new Int32Array(turns);
    this.#cluesRead = vectors(turns, clues.size).map((clue) => clue.fill(NaN));
    this.#readings = vectors(turns, clueReader.outputs);
    const sums = (game.players - 1) * clueReader.outputs;
    this.#evidenceInputs = new Float32Array(observation.size + sums);
    this.#beliefs = new Float32Array(game.beliefCount);
  }

  /** @param {Game} game @param {State} state @param {Float32Array} seen starts with the observation */
  believe(game, state, seen) {
    const beliefs = this.#beliefs;
    this.reader.prior(game, state, beliefs);
    if (!this.reader.remembersCards(state)) return beliefs;

    const inputs = this.#evidenceInputs.fill(0);
    const observed = game.layouts.observation.size;
    for (let at = 0; at < observed; at++) inputs[at] = seen[at];
    const turns = this.reader.describeClues(game, state, this.#clues, this.#opponents);
    for (let turn = turns - 1; turn >= 0; turn--) {
      if (this.#opponents[turn] < 0) continue;
      const reading = this.#read(turn);
      const first = observed + this.#opponents[turn] * reading.length;
      for (let at = 0; at < reading.length; at++) inputs[first + at] += reading[at];
    }
    const evidence = this.#handReader.run(inputs);
    for (let at = 0; at < beliefs.length; at++) {
      const bounded = Math.min(Math.max(evidence[at], -MOST_EVIDENCE), MOST_EVIDENCE);
      const held = beliefs[at] * Math.exp(bounded);
      beliefs[at] = held / (held + (1 - beliefs[at]));
    }
    return beliefs;
  }

  /** @param {number} turn */
  #read(turn) {
    const clue = this.#clues[turn];
    if (!areEqual(clue, this.#cluesRead[turn])) {
      this.#cluesRead[turn].set(clue);
      this.#readings[turn].set(this.#clueReader.activate(this.#clueReader.run(clue)));
    }
    return this.#readings[turn];
  }
}
