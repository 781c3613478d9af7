/** The match on the table and who sits where, saved after every move. */

import { check, within } from "../lib/errors.js";
import { largest } from "../lib/lists.js";
import { Match } from "../lib/match.js";
import { anyTable, between, listOf, maybe, nullable, table, text } from "../lib/schema.js";
import { Clock } from "./clock.js";
import { labelOf } from "./opponents.js";
import { recordGame } from "./stats.js";
import { Stored } from "./storage.js";

/** @import { Game } from "../lib/game.js" */
/** @import { Computer } from "./opponents.js" */
/** @typedef {{name: string, computer: Computer | null}} Seat */
/** @typedef {{title?: string | null, minutes?: number | null}} Terms */

const readSaved = table({
  id: text(100),
  computers: listOf(nullable(table({ bot: text(300), level: text(100) })), 6),
  sheets_seen: between(0, 1000),
  replay: anyTable,
  title: maybe(text(200)),
  clock: maybe(table({ minutes: between(1, 1000), used: between(0, 1e9) })),
});

const stored = new Stored("match", (data) => {
  const { id, computers, sheets_seen: seen, replay, title, clock } = readSaved(data, "");
  const match = within("replay", () => Match.fromReplay(replay));
  const finished = match.scores.length;
  check(computers.length === match.game.players, "computers", "give one a seat");
  const inStep = seen === finished - 1 || (seen === finished && !match.over);
  check(inStep, "sheets_seen", "it does not fit the replay");
  const session = new Session(id, match, computers, seen);
  return Object.assign(session, { title, clock: clock && new Clock(clock.minutes, clock.used) });
});

export class Session {
  /** @type {string | null} Of the house rules. */
  title = null;
  /** @type {Clock | null} */
  clock = null;
  /** @type {{label: string, close: () => void} | null} The way out of a game that is never saved or counted. */
  practice = null;

  /**
   * @param {string} id @param {Match} match @param {(Computer | null)[]} computers null for a person
   * @param {number} sheetsSeen the score sheets that the players have moved on from
   */
  constructor(id, match, computers, sheetsSeen) {
    this.id = id;
    this.match = match;
    this.computers = computers;
    this.sheetsSeen = sheetsSeen;
  }

  /** @param {Game} game @param {Seat[]} seats @param {Terms} terms */
  static start(game, seats, { title = null, minutes = null }) {
    const [names, computers] = [seats.map((it) => it.name), seats.map((it) => it.computer)];
    const match = Match.start({
      game: game.kind.name,
      players: game.players,
      rules: game.rules,
      names,
    });
    const session = new Session(
      crypto.getRandomValues(new Uint32Array(2)).join("-"),
      match,
      computers,
      0,
    );
    Object.assign(session, { title, clock: minutes && new Clock(minutes) });
    session.save();
    return session;
  }

  static restore() {
    return stored.load();
  }

  /** The game on the table. One that has ended stays there with its score sheet. */
  get round() {
    const { match } = this;
    if (match.rounds.length === this.sheetsSeen) match.dealIfDue();
    return match.rounds[this.sheetsSeen];
  }

  /** The seats that people sit in. */
  get people() {
    return this.computers.flatMap((computer, seat) => (computer ? [] : [seat]));
  }

  /** @returns {Seat[]} */
  get seats() {
    return this.computers.map((computer, seat) => ({ name: this.match.names[seat], computer }));
  }

  /** @param {Seat[]} seats */
  reseat(seats) {
    this.match.names = seats.map((seat) => seat.name);
    this.computers = seats.map((seat) => seat.computer);
    this.save();
  }

  /** @param {unknown} move */
  play(move) {
    const ended = this.match.play(move);
    this.save();
    if (ended) this.#recordGame();
  }

  /** End the game where it stands. */
  stop() {
    /** @type {any} */ (this.match).stop();
    this.save();
    this.#recordGame();
  }

  nextGame() {
    this.sheetsSeen += 1;
    this.match.dealIfDue();
    this.save();
  }

  save() {
    if (this.practice) return;
    const { id, computers, sheetsSeen, match, title } = this;
    const clock = this.clock && { minutes: this.clock.minutes, used: this.clock.used };
    stored.save({ id, computers, sheets_seen: sheetsSeen, replay: match.replay(), title, clock });
  }

  #recordGame() {
    if (this.practice || this.people.length === 0) return;
    const { game, scores, totals, over, winners } = this.match;
    const points = scores[scores.length - 1];
    const results = this.seats.map(({ name, computer }, seat) => ({
      name,
      bot: computer && labelOf(computer),
      game: { points: points[seat], won: largest(points).includes(seat) },
      match: over ? { points: totals[seat], won: winners.includes(seat) } : null,
    }));
    recordGame(`${this.id}:${scores.length}`, game, results);
  }
}
