/** Finding a bot: among those exported with this package, at an address, or in bytes. */

import { BASELINES, Bot, networkPolicy } from "./bot.js";
import { readBotFile } from "./botfile.js";
import { PLAY_OPTIONS } from "./decision.js";
import { InputError, check, unknown } from "./errors.js";
import { BOTS, LEVELS } from "./exported.js";
import { makeGame, readGameName } from "./registry.js";
import { isTable, maybe, plainName, table, whole } from "./schema.js";
import { readBotBytes } from "./sources.js";

/** @import { Policy } from "./bot.js" */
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

/** The levels that some of these networks play. @param {{levels: string[]}[]} networks */
export const levelsOf = (networks) =>
  Object.keys(LEVELS).filter((level) => networks.some((it) => it.levels.includes(level)));

/** @param {ExportedBot} bot @param {ReturnType<typeof readOptions>} wanted */
function wantedNetworks(bot, { game, players, rules }) {
  const named = rules === null ? null : makeGame(game, players ?? 2, rules);
  const entries = bot.networks.filter(
    (entry) =>
      entry.game === (game ?? entry.game) &&
      entry.players === (players ?? entry.players) &&
      !named?.misfit(makeGame(entry.game, named.players, entry.rules)),
  );
  if (entries.length > 0) return entries;
  const known = bot.networks
    .filter((entry) => entry.levels.includes(bot.difficulty))
    .map((entry) => makeGame(entry.game, entry.players, entry.rules));
  throw new InputError("", `${bot.name} has no such network: it plays ${known.join("; ")}`);
}

/**
 * Each level's policy. All are loaded, because any call may ask for another level.
 * @param {ExportedNetwork[]} entries @returns {Promise<Map<string | undefined, Policy>>}
 */
async function loadLevels(entries) {
  const networks = await Promise.all(entries.map(loadExported));
  const policyAt = (/** @type {string} */ level) =>
    networkPolicy(networks.filter((_, index) => entries[index].levels.includes(level)));
  return new Map(levelsOf(entries).map((level) => [level, policyAt(level)]));
}

/** The bots that a bare name can mean. A level means the exported bot at that difficulty. */
function namedBots() {
  const baselines = Object.keys(BASELINES).map((name) => ({ name, difficulty: "", networks: [] }));
  const levels = levelsOf(BOTS[0].networks).map((name) => ({ ...BOTS[0], name, difficulty: name }));
  return [...BOTS, ...baselines, ...levels];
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
  const { difficulty, seed } = wanted;
  if (bot?.networks.length === 0) return new Bot(bot.name, BASELINES[bot.name], 0, seed);
  if (bot !== undefined) {
    const levels = await loadLevels(wantedNetworks(bot, wanted));
    const policy = levels.get(difficulty?.level) ?? levels.get(bot.difficulty) ?? networkPolicy([]);
    const temperature = difficulty?.temperature ?? LEVELS[bot.difficulty];
    return new Bot(bot.name, policy, temperature, seed, levels);
  }
  const isLevel = Object.hasOwn(LEVELS, plainName(source));
  check(!isLevel, "", `this export holds no ${source}: run \`pm-env export ${source}\``);
  if (typeof source === "string" && /^[\w-]*$/.test(source)) {
    throw new InputError("", unknown("bot", source, [...new Set(named.map(({ name }) => name))]));
  }
  const policy = networkPolicy([readBotFile(await readBotBytes(source))]);
  return new Bot("bot", policy, difficulty?.temperature ?? 0, seed);
}
