/** The page as a whole: which screen shows, and the files that come in and go out. */

import { checkSize } from "../lib/files.js";
import { readRules } from "../lib/index.js";
import { MAX_REPLAY_BYTES, Match } from "../lib/match.js";
import { MAX_TOML_BYTES } from "../lib/toml.js";
import { byId } from "./dom.js";
import { download } from "./download.js";
import { BEST, importBot } from "./opponents.js";
import { focusNext, notify, reasonOf } from "./screen.js";
import { named } from "./seats.js";
import { Session } from "./session.js";
import { Setup } from "./setup.js";
import { Table } from "./table.js";
import { forgetVersion, keepVersion, keptVersions } from "./versions.js";
import { Viewer } from "./viewer.js";
import { cleanName } from "./words.js";

/** @import { Game } from "../lib/game.js" */
/** @import { Json } from "../lib/schema.js" */
/** @import { Computer } from "./opponents.js" */
/** @import { Seat, Terms } from "./session.js" */

/**
 * What fills the page. `leave` is also called when a dialog covers it, and `show` when that closes.
 * @typedef {{game: Game, show(): void, leave(): void, escape?(): void}} Screen
 */

/** @param {File} file @param {number} limit */
async function contents(file, limit) {
  checkSize(file.size, limit);
  return file.arrayBuffer();
}

/** Report a file that cannot be used. @template T @param {File} file @param {() => Promise<T>} read */
async function tryReading(file, read) {
  try {
    return await read();
  } catch (error) {
    notify(`${file.name} cannot be used: ${reasonOf(error)}. Nothing has changed.`);
    return null;
  }
}

export class App {
  session = Session.restore();
  setup = new Setup(this);
  /** @type {Screen} */
  screen = this.setup;

  /** @param {Screen} screen */
  switchTo(screen) {
    this.screen.leave();
    this.screen = screen;
    byId("screen").replaceChildren();
    screen.show();
    scrollTo(0, 0);
    focusNext(byId("screen"));
  }

  /** The match in play if there is one, and otherwise the first screen. */
  showHome() {
    if (this.session && !this.session.match.over) this.showTable();
    else this.showSetup();
  }

  showSetup() {
    this.switchTo(this.setup);
  }

  showTable() {
    this.switchTo(this.session ? new Table(this, this.session) : this.setup);
  }

  /** @param {Match} match */
  showReplay(match) {
    this.switchTo(new Viewer(this, match));
  }

  /**
   * A game that is never saved or counted.
   * @param {Match} match @param {(Computer | null)[]} computers
   * @param {{label: string, close: () => void}} wayOut
   */
  showPractice(match, computers, wayOut) {
    const session = new Session("practice", match, computers, 0);
    session.practice = wayOut;
    this.switchTo(new Table(this, session));
  }

  /**
   * Keep house rules, and choose them on the first screen.
   * @param {string} title @param {Json} rules @param {string | null} [replaced] an earlier title
   */
  keepVersion(title, rules, replaced = null) {
    keepVersion({ title, rules }, replaced);
    if (replaced !== null) this.setup.dropRules(replaced);
    this.setup.useRules(rules, title);
    this.showSetup();
  }

  /** @param {string} title */
  forgetVersion(title) {
    forgetVersion(title);
    this.setup.dropRules(title);
    this.showSetup();
  }

  versionTitles() {
    return keptVersions().map(({ title }) => title);
  }

  /** Give the page a game's colours and title. @param {Game} game */
  dress({ kind }) {
    document.documentElement.dataset.game = kind.name;
    document.title = byId("brand").textContent = kind.title;
  }

  /** @param {Game} game @param {Seat[]} seats @param {Terms} [terms] */
  start(game, seats, terms = {}) {
    byId("notices").replaceChildren();
    this.session = Session.start(game, seats, terms);
    this.showTable();
  }

  /** A file that was dropped on the page. @param {File} file */
  open(file) {
    if (/\.(toml|txt)$/i.test(file.name)) return this.openRules(file);
    return /\.json$/i.test(file.name) ? this.openReplay(file) : this.openBot(file);
  }

  /** Play a bot at once, unless that would cost the match in play. @param {File} file */
  async openBot(file) {
    const opponent = await tryReading(file, () => importBot(file));
    if (!opponent) return;
    const [{ name, networks }, { session, setup }] = [opponent, this];
    const [trained, computer] = [networks[0].game, { bot: name, level: BEST }];
    const playing = session && !session.match.over ? session : null;
    if (playing?.computers.some(Boolean) && !playing.match.game.misfit(trained)) {
      playing.reseat(playing.seats.map((it) => (it.computer ? { ...it, computer } : it)));
      this.showTable();
      return notify(`${name} now plays the computer's cards in this match.`, "news");
    }
    setup.adopt(trained, `The rules of ${name}`);
    setup.faceComputer(computer);
    if (!playing) return this.start(trained, named(setup.seats()));
    this.showSetup();
    notify(`${name} plays ${trained}. Deal the cards to play it, or carry on.`, "news");
  }

  /** @param {File} file */
  async openRules(file) {
    const rules = await tryReading(file, async () =>
      readRules(await contents(file, MAX_TOML_BYTES)),
    );
    if (!rules) return;
    this.setup.useRules(rules, `House rules: ${file.name.replace(/\.\w+$/, "")}`);
    this.showSetup();
  }

  /** @param {File} file */
  async openReplay(file) {
    const read = async () => Match.fromReplay(await contents(file, MAX_REPLAY_BYTES));
    const match = await tryReading(file, read);
    if (!match) return;
    match.names = match.names.map(cleanName);
    this.showReplay(match);
  }

  /** @param {Match} match */
  saveReplay(match) {
    const text = `${JSON.stringify(match.replay())}\n`;
    download(`${match.game.kind.name}-replay.json`, text, "application/json");
  }
}
