/** Finding a bot: among those exported with this package, at an address, or in bytes. */

import { BASELINES, Bot, networkPolicy } from "./bot.js";
import { readBotFile } from "./botfile.js";
import { PLAY_OPTIONS } from "./decision.js";
import { InputError, unknown } from "./errors.js";
import { BOTS, LEVELS } from "./exported.js";
import { makeGame, readGameName } from "./registry.js";
import { isTable, maybe, plainName, table, whole } from "./schema.js";
import { readBotBytes } from "./sources.js";

/** @import { ExportedBot, ExportedNetwork } from "./exported.js" */
/** @import { Network } from "./network.js" */

export { readBotBytes };

const readOptions = table({
  ...PLAY_OPTIONS,
  game: maybe(readGameName),
  players: maybe(whole),
  rules: maybe((rules) => rules),
});

/** @type {Map<ExportedNetwork, Network>} */
const loaded = new Map();

/** @param {ExportedNetwork} entry */
export async function loadExported(entry) {
  let network = loaded.get(entry);
  if (network === undefined) {
    const characters = atob((await entry.load()).default);
    const bytes = new Uint8Array(characters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
    loaded.set(entry, (network = readBotFile(bytes)));
  }
  return network;
}

/** @param {ExportedBot} bot @param {ReturnType<typeof readOptions>} wanted */
function loadNetworks(bot, { game, players, rules }) {
  const named = rules === null ? null : makeGame(game, players ?? 2, rules);
  const entries = bot.networks.filter(
    (entry) =>
      entry.game === (game ?? entry.game) &&
      entry.players === (players ?? entry.players) &&
      !named?.misfit(makeGame(entry.game, named.players, entry.rules)),
  );
  if (entries.length > 0) return Promise.all(entries.map(loadExported));
  const known = bot.networks.map((entry) => makeGame(entry.game, entry.players, entry.rules));
  throw new InputError("", `${bot.name} has no such network: it plays ${known.join("; ")}`);
}

/** The bots that a bare name can mean. A level means the exported bot at that difficulty. */
function namedBots() {
  const baselines = Object.keys(BASELINES).map((name) => ({ name, difficulty: "", networks: [] }));
  const levels = Object.keys(LEVELS).map((name) => ({ ...BOTS[0], name, difficulty: name }));
  return [...BOTS, ...baselines, ...(BOTS[0].networks.length > 0 ? levels : [])];
}

/** @param {unknown} [source] @param {unknown} [options] @returns {Promise<Bot>} */
export async function loadBot(source, options) {
  if (isTable(source) && options === undefined) return loadBot(undefined, source);
  const wanted = readOptions(options ?? {}, "");
  const named = namedBots();
  const bot =
    source === undefined || source === null
      ? BOTS[0]
      : named.find(({ name }) => plainName(name) === plainName(source));
  if (bot !== undefined) {
    const policy = bot.networks.length
      ? networkPolicy(await loadNetworks(bot, wanted))
      : BASELINES[bot.name];
    return new Bot(bot.name, policy, wanted.difficulty ?? LEVELS[bot.difficulty] ?? 0, wanted.seed);
  }
  if (typeof source === "string" && /^[\w-]*$/.test(source)) {
    throw new InputError("", unknown("bot", source, [...new Set(named.map(({ name }) => name))]));
  }
  const policy = networkPolicy([readBotFile(await readBotBytes(source))]);
  return new Bot("bot", policy, wanted.difficulty ?? 0, wanted.seed);
}
