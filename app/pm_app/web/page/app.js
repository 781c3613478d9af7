/** The page as a whole: which screen shows, and the files that come in and go out. */

import { checkSize } from "../lib/files.js";
import { readRules } from "../lib/index.js";
import { MAX_REPLAY_BYTES, Match } from "../lib/match.js";
import { MAX_TOML_BYTES } from "../lib/toml.js";
import { byId, h } from "./dom.js";
import { BEST, importBot } from "./opponents.js";
import { focusNext, notify, reasonOf } from "./screen.js";
import { named } from "./seats.js";
import { Session } from "./session.js";
import { Setup } from "./setup.js";
import { Table } from "./table.js";
import { Viewer } from "./viewer.js";
import { cleanName } from "./words.js";

/** @import { Game } from "../lib/game.js" */
/** @import { Seat } from "./session.js" */

const DOWNLOAD_TIME = 60_000;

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
  /** @type {Setup | Table | Viewer} */
  screen = this.setup;

  /** @param {Setup | Table | Viewer} screen */
  #switchTo(screen) {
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
    this.#switchTo(this.setup);
  }

  showTable() {
    this.#switchTo(this.session ? new Table(this, this.session) : this.setup);
  }

  /** @param {Match} match */
  showReplay(match) {
    this.#switchTo(new Viewer(this, match));
  }

  /** Give the page a game's colours and title. @param {Game} game */
  dress({ kind }) {
    document.documentElement.dataset.game = kind.name;
    document.title = byId("brand").textContent = kind.title;
  }

  /** @param {Game} game @param {Seat[]} seats */
  start(game, seats) {
    byId("notices").replaceChildren();
    this.session = Session.start(game, seats);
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
    const file = new Blob([JSON.stringify(match.replay()), "\n"], { type: "application/json" });
    const href = URL.createObjectURL(file);
    h("a", { href, download: `${match.game.kind.name}-replay.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_TIME);
  }
}
