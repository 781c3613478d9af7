/** The computer players on offer: those built in, imported or served, and the two baselines. */

import { BASELINES, Bot, networkPolicy } from "../lib/bot.js";
import { readBotFile } from "../lib/botfile.js";
import { levelsOf, loadExported, readBotBytes } from "../lib/catalogue.js";
import { BOTS, LEVELS } from "../lib/exported.js";
import { MASTER } from "../lib/master.js";
import { makeGame } from "../lib/registry.js";
import { dismissMaster, masterOf } from "./masters.js";
import { notify, reasonOf } from "./screen.js";
import { isServed, mayPlay, servedComputers, servedLabel } from "./served.js";
import { shelve, shelved, unshelve } from "./shelf.js";
import { capitalised, cleanName } from "./words.js";

/** @import { Game } from "../lib/game.js" */
/** @import { Network } from "../lib/network.js" */
/** @import { Searcher } from "./masters.js" */

/**
 * @typedef {object} Opponent
 * @property {string} name
 * @property {string} level the one that is offered first
 * @property {{game: Game, levels: string[], load: () => Promise<Network>}[]} networks none for a
 *   baseline
 * @property {Uint8Array} [bytes] the file, if it was imported
 */
/** @typedef {{bot: string, level: string}} Computer */

export const BEST = "champion";
const IMPORTED_LEVELS = Object.keys(LEVELS).filter((level) => level !== "classic");
const MAX_NAME = 24;

/** @type {Opponent[]} */
const baselines = Object.keys(BASELINES).map((name) => ({ name, level: BEST, networks: [] }));

/** @type {Opponent[]} In order of preference. */
export const opponents = BOTS.map(({ name, difficulty, networks }) => ({
  name,
  level: difficulty,
  networks: networks.map((entry) => ({
    game: makeGame(entry.game, entry.players, entry.rules),
    levels: entry.levels,
    load: () => loadExported(entry),
  })),
}));
opponents.push(...baselines.filter(({ name }) => !opponents.some((it) => it.name === name)));

/** @param {Opponent} opponent @param {Game} game */
const networksFor = (opponent, game) => opponent.networks.filter((it) => !game.misfit(it.game));

/** Each game that it has a network for, once. @param {Opponent} opponent */
export const gamesOf = ({ networks }) =>
  networks.filter((it) => it.levels.includes(BEST)).map((it) => it.game);

/** @param {Game} game */
export const fitting = (game) =>
  opponents.filter((it) => it.networks.length === 0 || networksFor(it, game).length > 0);

/** @param {Computer} computer */
export function labelOf(computer) {
  const { bot, level } = computer;
  if (isServed(computer)) return servedLabel(computer);
  if (bot === BEST) return capitalised(level);
  if (Object.hasOwn(BASELINES, bot)) return capitalised(bot);
  return level === BEST ? bot : `${bot}, ${level}`;
}

/** Every computer player in the page that can play this game. @param {Game} game @returns {Computer[]} */
export function computersFor(game) {
  return fitting(game).flatMap((opponent) => {
    const levels =
      opponent.networks.length > 0 ? [...levelsOf(networksFor(opponent, game)), MASTER] : [BEST];
    return levels.map((level) => ({ bot: opponent.name, level }));
  });
}

/** The wanted player if it can play this game, or else the first that can. @param {Game} game @param {Computer} [wanted] */
export function computerFor(game, wanted) {
  const [first] = fitting(game);
  const able = [...computersFor(game), ...servedComputers.filter((it) => mayPlay(it, game))];
  const same = able.find((it) => it.bot === wanted?.bot && it.level === wanted.level);
  return same ?? { bot: first.name, level: first.level };
}

/** The player whose ranking is offered as a hint. @param {Game} game @returns {Computer} */
export function adviserFor(game) {
  return { bot: fitting(game).find((it) => it.networks.length > 0)?.name ?? "greedy", level: BEST };
}

/**
 * Ask a computer player in the page about a game. If it fails, say so, and ask Greedy instead.
 * @template T @param {Computer} computer @param {Game} game
 * @param {AbortSignal} signal says that the answer is no longer wanted
 * @param {(bot: Pick<Bot, "act" | "rank"> | Searcher) => T | Promise<T>} ask
 * @returns {Promise<{answer: T, from: Computer}>}
 */
export async function consult(computer, game, signal, ask) {
  try {
    const opponent = fitting(game).find(({ name }) => name === computer.bot);
    if (opponent === undefined) throw new Error("it is no longer here");
    if (computer.level === MASTER) {
      return { answer: await ask(await masterOf(opponent, game)), from: computer };
    }
    const networks = networksFor(opponent, game);
    const entry = networks.find((it) => it.levels.includes(computer.level)) ?? networks[0];
    const network = await entry?.load();
    const policy = network ? networkPolicy([network]) : BASELINES[opponent.name];
    const bot = new Bot(opponent.name, policy, LEVELS[computer.level] ?? 0, null);
    return { answer: await ask(bot), from: computer };
  } catch (error) {
    const news = `${labelOf(computer)} cannot play (${reasonOf(error)}), so Greedy has stepped in.`;
    if (!signal.aborted) notify(news);
    const answer = await ask(new Bot("greedy", BASELINES.greedy, 0, null));
    return { answer, from: { bot: "greedy", level: BEST } };
  }
}

/** @param {string} name @param {Uint8Array} bytes @returns {Opponent} */
function readImported(name, bytes) {
  const network = readBotFile(bytes);
  return {
    name,
    level: BEST,
    networks: [{ game: network.game, levels: IMPORTED_LEVELS, load: async () => network }],
    bytes,
  };
}

/** Add a bot file, or throw and change nothing. @param {File} file */
export async function importBot(file) {
  const bytes = await readBotBytes(file);
  const known = opponents.find(
    (it) => it.bytes?.length === bytes.length && it.bytes.every((byte, at) => byte === bytes[at]),
  );
  if (known) return known;
  const stem = cleanName(file.name.replace(/\.safetensors$/i, "")).slice(0, MAX_NAME);
  const title = stem === "bot" || stem === "" ? "My bot" : stem;
  const isTaken = (/** @type {string} */ name) =>
    name === BEST || opponents.some((it) => it.name === name);
  let name = title;
  for (let copy = 2; isTaken(name); copy++) name = `${title} ${copy}`;
  const opponent = readImported(name, bytes);
  opponents.unshift(opponent);
  await shelve(name, bytes).catch(() =>
    notify(`This browser would not store ${name}, so you will need to import it after a reload.`),
  );
  return opponent;
}

/** @param {Opponent} opponent */
export async function forget(opponent) {
  opponents.splice(opponents.indexOf(opponent), 1);
  dismissMaster(opponent);
  await unshelve(opponent.name).catch(() => notify(`${opponent.name} may be back after a reload.`));
}

/** Bring back the bots imported on earlier visits, after those built in. */
export async function restoreImported() {
  // Blocked storage is reported when a match needs a bot that is missing.
  for (const { name, bytes } of await shelved().catch(() => [])) {
    try {
      const opponent = readImported(String(name), bytes);
      const firstBaseline = opponents.findIndex((it) => baselines.includes(it));
      if (!opponents.some((it) => it.name === name)) opponents.splice(firstBaseline, 0, opponent);
    } catch (error) {
      notify(`The stored copy of ${name} is damaged (${reasonOf(error)}). Import it again.`);
      await unshelve(name).catch(() => {});
    }
  }
}
