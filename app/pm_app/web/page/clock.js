/** A game's time limit, which runs only while the game is being played. */

const MINUTE = 60_000;

export class Clock {
  /** @type {number | null} When it was last started, unless it has been stopped since. */
  #since = null;
  #used;

  /** @param {number} minutes @param {number} [used] in milliseconds */
  constructor(minutes, used = 0) {
    this.minutes = minutes;
    this.#used = used;
  }

  get running() {
    return this.#since !== null;
  }

  /** In milliseconds, like `left`. */
  get used() {
    const lately = this.#since === null ? 0 : performance.now() - this.#since;
    return Math.min(Math.round(this.#used + lately), this.minutes * MINUTE);
  }

  get left() {
    return this.minutes * MINUTE - this.used;
  }

  start() {
    this.#since ??= performance.now();
  }

  stop() {
    [this.#used, this.#since] = [this.used, null];
  }
}
