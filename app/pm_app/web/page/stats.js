/** Stats of completed games and matches, by number of players. A joint win counts as a win. */

import { readGameName } from "../lib/registry.js";
import { between, listOf, nullable, table, text } from "../lib/schema.js";
import { COACHES } from "./coach/coaches.js";
import { button, byId, dataTable, h } from "./dom.js";
import { redraw } from "./screen.js";
import { SKINS } from "./skins.js";
import { Stored } from "./storage.js";
import { figure, presetTitle } from "./words.js";

/** @import { Game } from "../lib/game.js" */
/** @typedef {{points: number, won: boolean}} Outcome */
/** @typedef {ReturnType<typeof readTally>} Tally */
/** @typedef {ReturnType<typeof readRow>} Row */

// Enough to tell that another tab has already counted a game.
const REMEMBERED_GAMES = 200;

const [amount, points] = [between(0, 1e12), between(-1e15, 1e15)];
const readTally = table({ played: amount, won: amount, points, best: nullable(points) });
const readRow = table({
  game: readGameName,
  variant: text(100),
  players: between(2, 6),
  name: text(200),
  bot: nullable(text(400)),
  games: readTally,
  matches: readTally,
});
const readStats = table({
  rows: listOf(readRow, 100_000),
  counted: listOf(text(200), REMEMBERED_GAMES),
});
const stored = new Stored("stats", (data) => readStats(data, ""));
const load = () => stored.load() ?? { rows: [], counted: [] };

/** @param {Tally} tally @param {Outcome} outcome */
function add(tally, { points, won }) {
  tally.played += 1;
  tally.won += Number(won);
  tally.points += points;
  tally.best = Math.max(tally.best ?? points, points);
}

/**
 * Count a completed game once, and its match if that is completed too.
 * @param {string} id @param {Game} game
 * @param {{name: string, bot: string | null, game: Outcome, match: Outcome | null}[]} results
 */
export function recordGame(id, game, results) {
  const { rows, counted } = load();
  if (counted.includes(id)) return;
  const setting = { game: game.kind.name, variant: game.preset ?? "house", players: game.players };
  for (const { name, bot, ...result } of results) {
    const key = { ...setting, name, bot };
    const blank = () => ({ played: 0, won: 0, points: 0, best: null });
    const fields = /** @type {(keyof typeof key)[]} */ (Object.keys(key));
    const row =
      rows.find((it) => fields.every((field) => it[field] === key[field])) ??
      rows[rows.push({ ...key, games: blank(), matches: blank() }) - 1];
    add(row.games, result.game);
    if (result.match) add(row.matches, result.match);
  }
  stored.save({ rows, counted: [...counted, id].slice(-REMEMBERED_GAMES) });
}

/** @param {Tally} tally */
const wins = ({ won, played }) => `${won} of ${played}`;

/** @param {number | null} number */
const shown = (number) => (number === null ? "–" : figure(number));

/** @param {Row[]} rows of one game, variant and number of players */
function groupTable(rows) {
  const [{ game, variant, players }] = rows;
  const rules = variant === "house" ? "House rules" : presetTitle(variant);
  const caption = variant === "standard" ? `${players} players` : `${players} players · ${rules}`;
  const { countsCardsLeft } = SKINS[game];
  const headings = countsCardsLeft
    ? ["Player", "Games won", "Average cards left"]
    : ["Player", "Games won", "Average", "Best game", "Matches won", "Best match"];
  const lines = rows.map(({ name, bot, games, matches }) => {
    const player = h("span", {}, name, bot && h("small", {}, ` ${bot}`));
    const mean = games.points / (games.played || 1);
    const average = figure(Math.round(10 * (countsCardsLeft ? -mean : mean)) / 10);
    const line = [
      player,
      wins(games),
      average,
      shown(games.best),
      wins(matches),
      shown(matches.best),
    ];
    return line.slice(0, headings.length);
  });
  return dataTable(caption, headings, lines);
}

/** @param {Row[]} rows */
function gameSections(rows) {
  const group = (/** @type {Row} */ row) => `${row.players} ${row.variant}`;
  return Object.entries(SKINS).map(([game, { title }]) => {
    const own = rows.filter((row) => row.game === game);
    own.sort((first, second) => Number(first.bot !== null) - Number(second.bot !== null));
    const groups = [...new Set(own.map(group))].sort();
    const tables = groups.map((key) => groupTable(own.filter((row) => group(row) === key)));
    return own.length > 0 && h("section", {}, h("h3", {}, title), tables);
  });
}

/** @param {boolean} [confirming] @returns {HTMLElement} */
export function statsPanel(confirming = false) {
  const { rows, counted } = load();
  const show = (/** @type {boolean} */ asking) => redraw(byId("dialog-body"), statsPanel(asking));
  const erase = () => {
    stored.save({ rows: [], counted });
    for (const coach of Object.values(COACHES)) coach.eraseStats();
    show(false);
  };
  const controls = confirming
    ? [
        button("erase", "Keep them", () => show(false)),
        button("really-erase", "Yes, erase all stats", erase, { class: { danger: true } }),
      ]
    : [button("erase", "Erase stats…", () => show(true))];
  return h(
    "div.stats",
    {},
    rows.length > 0 ? gameSections(rows) : h("p", {}, "Nothing yet. Finish a game to see it here."),
    Object.values(COACHES).map((coach) => coach.statsSection()),
    h(
      "p.note",
      {},
      "Only completed games and matches count, and a shared win counts as a win. Games between " +
        "computers alone are not counted.",
    ),
    rows.length > 0 && h("div.row", {}, controls),
  );
}
