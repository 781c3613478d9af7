/** What ends a search: a budget of simulated moves, or a time limit that stands in for one. */

/** @typedef {Budget | TimeLimit} Limit */

// The share of a time limit that goes on finding out how fast moves are simulated.
const TRIAL_SHARE = 0.03;
const LONGEST_TRIAL = 100;

export class Budget {
  spent = 0;
  #end;

  /** @param {number} moves @param {number} milliseconds after which it is cut short */
  constructor(moves, milliseconds) {
    this.moves = moves;
    this.#end = performance.now() + milliseconds;
  }

  /** The moves that the whole search may simulate. */
  plan() {
    return this.moves;
  }

  isUsedUp() {
    return this.spent >= this.moves || this.isLate();
  }

  isLate() {
    return this.#end < Infinity && performance.now() >= this.#end;
  }
}

/** Its clock starts when it is made. */
export class TimeLimit {
  spent = 0;
  #end;
  #trialTime;
  #firstMove = 0;
  #trialMoves = 0;

  /** @param {number} milliseconds */
  constructor(milliseconds) {
    this.#end = performance.now() + milliseconds;
    this.#trialTime = Math.min(TRIAL_SHARE * milliseconds, LONGEST_TRIAL);
  }

  /**
   * Measure the pace, which depends on the machine, the network, the rules and the position.
   * @param {() => number} trial plays one playout, and gives its moves
   */
  measure(trial) {
    this.#firstMove = performance.now();
    do this.#trialMoves += trial();
    while (performance.now() - this.#firstMove <= this.#trialTime);
  }

  /** The moves that the whole search can simulate, at its pace so far. */
  plan() {
    const now = performance.now();
    const pace = (this.#trialMoves + this.spent) / (now - this.#firstMove);
    return Math.max(1, this.spent + Math.floor(pace * Math.max(0, this.#end - now)));
  }

  isUsedUp() {
    return this.isLate();
  }

  isLate() {
    return performance.now() >= this.#end;
  }
}
