/** Finding a bot: among those exported with this package, at an address, or in bytes. */

import { BASELINES, Bot, PLAY_OPTIONS, networkPolicy } from "./bot.js";
import { MAX_BOT_BYTES, readBotFile } from "./botfile.js";
import { InputError, brief, check, unknown } from "./errors.js";
import { BOTS, LEVELS } from "./exported.js";
import { bytesOf, checkSize } from "./files.js";
import { makeGame, readGameName } from "./registry.js";
import { isTable, maybe, plainName, table, whole } from "./schema.js";

/** @import { ExportedBot, ExportedNetwork } from "./exported.js" */
/** @import { Network } from "./network.js" */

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

/** The body, abandoned as soon as it passes the limit. @param {Response} response */
async function readBody(response) {
  if (!response.ok) throw new Error(`status ${response.status}`);
  const [reader, chunks] = [response.body?.getReader(), /** @type {BlobPart[]} */ ([])];
  for (let size = 0, part; reader && !(part = await reader.read()).done; chunks.push(part.value)) {
    size += part.value.length;
    if (size > MAX_BOT_BYTES) await reader.cancel();
    checkSize(size, MAX_BOT_BYTES);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** @param {string | URL} address */
async function download(address) {
  // Asked for by name, so that bundlers see no import of Node's own modules.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs/promises");
  if (!files || /^(?:https?|data|blob):/i.test(String(address))) {
    return readBody(await fetch(address));
  }
  const path = /^file:/i.test(String(address)) ? new URL(address) : address;
  checkSize((await files.stat(path)).size, MAX_BOT_BYTES);
  return /** @type {Promise<Uint8Array>} */ (files.readFile(path));
}

/** @param {unknown} source an address, a `Blob` or bytes */
export async function readBotBytes(source) {
  if (source instanceof Blob) {
    checkSize(source.size, MAX_BOT_BYTES);
    return new Uint8Array(await source.arrayBuffer());
  }
  if (typeof source === "string" || source instanceof URL) {
    return download(source).catch((error) => {
      throw new InputError("", `cannot read ${brief(String(source))}: ${error.message}`);
    });
  }
  const bytes = bytesOf(source);
  check(bytes, "", `a bot is a name, an address or bytes, not ${brief(source)}`);
  return bytes;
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
