/** The first screen: choosing a game, its rules and its players. */

import { TABLES } from "../lib/exported.js";
import { range } from "../lib/lists.js";
import { makeGame } from "../lib/registry.js";
import { coachOf } from "./coach/coaches.js";
import { button, byId, h, radios, select } from "./dom.js";
import { computerFor, fitting, forget, gamesOf, labelOf, opponents } from "./opponents.js";
import { notify, reasonOf, redraw } from "./screen.js";
import { defaultName, named, seatsEditor, servedNotes } from "./seats.js";
import { askWhoCanPlay, isServed, ownGames } from "./served.js";
import { SKINS, skinOf } from "./skins.js";
import { keptVersions } from "./versions.js";
import { allOf, presetTitle } from "./words.js";

/** @import { Game } from "../lib/game.js" */
/** @import { Json } from "../lib/schema.js" */
/** @import { App } from "./app.js" */
/** @import { Computer } from "./opponents.js" */
/** @import { Seat } from "./session.js" */

const MAX_SEATS = 6;

/**
 * The game for as many of these players as its rules can seat.
 * @param {string} name @param {number} players @param {Json} rules @returns {Game}
 */
function seating(name, players, rules) {
  try {
    return makeGame(name, players, rules);
  } catch (error) {
    if (players === 2) throw error;
    return seating(name, players - 1, rules);
  }
}

export class Setup {
  /** @type {{name: string, person: boolean, wanted?: Computer}[]} A name is "" until it is typed. */
  #seats = range(MAX_SEATS).map((place) => ({ name: "", person: place === 0 }));
  /** @type {Map<string, Game>} Rules that are no preset, by their label. */
  #houseRules = new Map();
  #variant = "";
  /** @type {number | null | undefined} The time limit, once the player has chosen one. */
  #minutes;

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.game = makeGame(undefined, 2);
    for (const { title, rules } of keptVersions())
      this.#houseRules.set(title, makeGame(undefined, 2, rules));
    for (const opponent of opponents) {
      const games = gamesOf(opponent);
      if (games.length === 1) this.#offer(games[0], `The rules of ${opponent.name}`);
    }
    // A page made for one bot opens on that bot's game. Otherwise, it opens as it was last played.
    const [games, { session }] = [gamesOf(opponents[0]), app];
    const asLastPlayed = session !== null && games.length !== 1;
    const featured = games.find((it) => it.kind === this.game.kind) ?? games[0];
    this.adopt(asLastPlayed ? session.match.game : (featured ?? this.game), "House rules");
    for (const [place, { name, computer }] of (asLastPlayed ? session.seats : []).entries()) {
      const typed = name === defaultName(computer, place) ? "" : name;
      this.#seats[place] = { name: typed, person: !computer, wanted: computer ?? undefined };
    }
    this.#welcomeServed();
  }

  /** List served bots' own rules, and face the one named first unless it was the last opponent. */
  #welcomeServed() {
    for (const { computer, game, featured } of ownGames) {
      const label = `The rules of ${labelOf(computer)}`;
      this.#offer(game, label);
      const seated = this.seats().some((it) => it.computer === computer);
      if (!featured || seated) continue;
      this.adopt(game, label);
      this.faceComputer(computer);
    }
  }

  /** The name under which these rules are listed. @param {Game} game @param {string} label */
  #offer(game, label) {
    const listed = [...this.#houseRules].find(
      ([, it]) => JSON.stringify(it.rules) === JSON.stringify(game.rules),
    );
    if (!game.preset && !listed) this.#houseRules.set(label, game);
    return listed?.[0] ?? game.preset ?? label;
  }

  /** Take up a game, its number of players and its rules. @param {Game} game @param {string} label */
  adopt(game, label) {
    this.#variant = this.#offer(game, label);
    this.game = game;
  }

  /** Take up a rules file. @param {Json} rules @param {string} label */
  useRules(rules, label) {
    [this.game, this.#variant] = [seating(rules.game, this.game.players, rules), label];
    this.#houseRules.set(label, this.game);
  }

  /** @param {string} label */
  dropRules(label) {
    this.#houseRules.delete(label);
    if (this.#variant !== label) return;
    this.#variant = skinOf(this.game).firstPreset;
    this.game = seating(this.game.kind.name, this.game.players, { variant: this.#variant });
  }

  get #terms() {
    const { clock } = skinOf(this.game);
    const minutes = this.#minutes === undefined ? clock?.minutesFor(this.game) : this.#minutes;
    const title = this.#houseRules.has(this.#variant) ? this.#variant : null;
    return { title, minutes: (clock && minutes) ?? null };
  }

  /** One person against this computer in every other seat. @param {Computer} wanted */
  faceComputer(wanted) {
    const person = this.#seats.find((seat) => seat.person)?.name ?? "";
    this.#seats = range(MAX_SEATS).map((place) =>
      place === 0 ? { name: person, person: true } : { name: "", person: false, wanted },
    );
  }

  /** @param {boolean} [watching] with a computer in every seat @returns {Seat[]} */
  seats(watching = false) {
    const seats = this.#seats.slice(0, this.game.players);
    const usual = seats.find((seat) => !seat.person)?.wanted;
    return seats.map(({ name, person, wanted }) => ({
      name: person && watching ? "" : name,
      computer: person && !watching ? null : computerFor(this.game, wanted ?? usual),
    }));
  }

  /** @param {number} players @param {Json} [keys] the rules that change */
  #change(players, keys = {}) {
    try {
      this.game = makeGame(this.game.kind.name, players, { ...this.game.rules, ...keys });
    } catch (error) {
      notify(`These rules cannot seat ${players} players: ${reasonOf(error)}.`);
    }
    this.show();
  }

  /** @param {string} name the game's @param {string} variant */
  #choose(name, variant) {
    const kept = Object.entries(this.game.rules).filter(([key]) =>
      SKINS[name].keptRules.includes(key),
    );
    const rules = this.#houseRules.get(variant)?.rules ?? { variant, ...Object.fromEntries(kept) };
    [this.game, this.#variant] = [seating(name, this.game.players, rules), variant];
    this.show();
  }

  #rulesSection() {
    const [{ kind, players, rules }, skin] = [this.game, skinOf(this.game)];
    const house = [...this.#houseRules].filter(([, game]) => game.kind === kind);
    /** @type {[string, string][]} */
    const variants = Object.keys(TABLES[kind.name].presets).map((it) => [it, presetTitle(it)]);
    for (const [label] of house) variants.push([label, label]);
    const versions = select("variant", variants, this.#variant, (it) =>
      this.#choose(kind.name, it),
    );
    const note = this.#houseRules.has(this.#variant)
      ? "Your own version. Rules, in the menu, explains it."
      : skin.presetNotes[this.#variant];
    return h(
      "section.form",
      {},
      h("h2", {}, "The game"),
      h("div", {}, h("label.field", {}, h("span", {}, "Version"), versions), h("p.note", {}, note)),
      skin.ruleControls(rules, (keys) => this.#change(players, keys), {
        game: this.game,
        minutes: this.#terms.minutes,
        setMinutes: (minutes) => {
          this.#minutes = minutes;
          this.show();
        },
        redraw: () => this.app.screen === this && this.#draw(),
      }),
    );
  }

  #playersSection() {
    const { kind, players } = this.game;
    /** @param {number} place @param {Partial<Seat>} change */
    const reseat = (place, { name, computer }) => {
      const seat = this.#seats[place];
      if (name !== undefined) seat.name = name;
      if (computer === undefined) return;
      Object.assign(seat, { person: !computer, wanted: computer ?? undefined });
      this.show();
    };
    const counts = range(kind.maxPlayers - 1).map((extra) => String(2 + extra));
    const facesServed = this.seats().some(({ computer }) => computer && isServed(computer));
    const untrained = !facesServed && fitting(this.game).every((it) => it.networks.length === 0);
    return h(
      "section.form",
      {},
      h("h2", {}, "The players"),
      radios(
        "players",
        "How many",
        counts.map((count) => [count, count]),
        String(players),
        (count) => this.#change(Number(count)),
      ),
      seatsEditor(this.game, this.seats(), reseat, false),
      servedNotes(this.game, () => this.show()),
      untrained && h("p.note", {}, "No trained player knows this game, but Greedy can play it."),
    );
  }

  #filesSection() {
    const { app } = this;
    /** @param {string} key @param {string} label @param {string} accept @param {(file: File) => unknown} open */
    const picker = (key, label, accept, open) => {
      const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
        for (const file of [...(target.files ?? [])]) open(file);
        target.value = "";
      };
      const input = h("input.unseen", { type: "file", "data-key": key, accept, onchange });
      return h("label.button.quiet", {}, input, label);
    };
    const imported = opponents.filter((it) => it.bytes);
    return h(
      "section.files",
      { "aria-label": "Your files" },
      h(
        "div.row",
        {},
        picker("bot-file", "Play your own bot", ".safetensors", (file) => app.openBot(file)),
        picker("rules-file", "Load house rules", ".toml,.txt", (file) => app.openRules(file)),
        picker("replay-file", "Open a replay", ".json", (file) => app.openReplay(file)),
      ),
      h("p", {}, "Or drop the file anywhere on this page."),
      h(
        "div.row",
        {},
        imported.map((it) => {
          const remove = () => forget(it).then(() => this.show());
          return button(`forget-${it.name}`, `Remove ${it.name}`, remove, {
            class: { quiet: true },
          });
        }),
      ),
    );
  }

  #resumeBanner() {
    const { session } = this.app;
    if (!session || session.match.over) return null;
    const { game, names } = session.match;
    return h(
      "div.resume",
      {},
      h("p", {}, `${allOf(names)} are still playing ${game.kind.title}. A new game ends that one.`),
      button("resume", "Carry on", () => this.app.showTable(), { class: { gold: true } }),
    );
  }

  show() {
    this.#draw();
    askWhoCanPlay(this.game, () => this.app.screen === this && this.#draw());
  }

  #draw() {
    const { app, game } = this;
    /** @type {[string, HTMLElement[]][]} */
    const games = Object.entries(SKINS).map(([name, { title, blurb, emblem }]) => [
      name,
      [
        h("span.emblem", { "aria-hidden": true }, emblem()),
        h("span.words", {}, h("strong", {}, title), h("small", {}, blurb)),
      ],
    ]);
    const start = (/** @type {boolean} */ watching) =>
      app.start(game, named(this.seats(watching)), this.#terms);
    const coach = coachOf(game);
    app.dress(game);
    const content = h(
      "div.setup",
      {},
      h("h1", {}, game.kind.title),
      this.#resumeBanner(),
      radios("games", "Which game", games, game.kind.name, (name) =>
        this.#choose(name, SKINS[name].firstPreset),
      ),
      h(
        "div.paper.choices",
        {},
        this.#rulesSection(),
        this.#playersSection(),
        h(
          "div.row.go",
          {},
          button("start", "Deal the cards", () => start(false), { class: { main: true } }),
          button("watch", "Watch computers", () => start(true)),
          coach && button("guide", "Learn by playing", () => coach.startGuide(app)),
        ),
      ),
      this.#filesSection(),
    );
    redraw(byId("screen"), content);
  }

  leave() {}
}
