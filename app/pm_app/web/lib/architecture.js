/** The shape of a bot file's network: the fields that it reads, and its perceptrons' widths. */

import { brief, check } from "./errors.js";
import { BOT_FILES, FILES } from "./exported.js";
import { range } from "./lists.js";
import { between, listOf, literal, optional, table, text } from "./schema.js";

/** @import { Game, Layout } from "./game.js" */
/** @typedef {ReturnType<typeof readNamed>} Architecture */

const { ACTIVATIONS, HEADS, MAX_FIELDS, MAX_LAYERS, MAX_WIDTH } = BOT_FILES;
const VECTORS = /** @type {const} */ (["observation", "move_features", "hidden"]);

const widths = listOf(between(1, MAX_WIDTH), MAX_LAYERS + 1);
const names = listOf(text(FILES.MAX_BYTES), MAX_FIELDS);
const optionalWidths = optional(widths, /** @type {number[]} */ ([]));
const optionalNames = optional(names, /** @type {string[]} */ ([]));

const FORMAT_1_KEYS = {
  trunk: widths,
  scorer: optionalWidths,
  activation: optional(literal(ACTIVATIONS)),
};
const readUnnamed = table(FORMAT_1_KEYS);
const readNamed = table({
  observation: names,
  move_features: optionalNames,
  hidden: optionalNames,
  ...FORMAT_1_KEYS,
  value: optionalWidths,
  belief: optionalWidths,
});

/** The place of every number of these fields, in their order. @param {Layout} layout @param {string[]} fields */
export function columns({ at, end }, fields) {
  return fields.flatMap((name) => range(end[name] - at[name]).map((index) => at[name] + index));
}

/** @param {unknown} data @param {number} formatVersion @param {Game} game */
export function readArchitecture(data, formatVersion, game) {
  if (formatVersion > 1) return readNamed(data, "architecture");
  // Format 1 named no fields, but the trunk's width tells which it reads.
  const [unnamed, { format1 }] = [readUnnamed(data, "architecture"), game.kind];
  const fitting = format1.observations.find(
    (fields) => columns(game.layouts.observation, fields).length === unnamed.trunk[0],
  );
  const observation = fitting ?? format1.observations[0];
  const move_features = unnamed.scorer.length > 0 ? format1.moveFeatures : [];
  return readNamed({ ...unnamed, observation, move_features }, "architecture");
}

/**
 * The first version of the game that has every field named, if the widths fit it.
 * @param {Architecture} architecture @param {Game} game
 */
export function fittedGame(architecture, game) {
  let version = 0;
  for (const vector of VECTORS) {
    const [named, where] = [architecture[vector], `architecture.${vector}`];
    check(new Set(named).size === named.length, where, "a field is named twice");
    for (const name of named) {
      const field = game.kind.fields[vector].find((it) => it.name === name);
      check(field, where, `${game.kind.title} has no ${brief(name)}: upgrade pm-env`);
      version = Math.max(version, field.since);
    }
  }
  const fitted = game.atVersion(version);
  checkWidths(architecture, fitted);
  return fitted;
}

/** @param {Architecture} architecture @param {Game} game */
function checkWidths(architecture, game) {
  const { trunk, scorer } = architecture;
  const [read, features, guessed] = VECTORS.map(
    (vector) => columns(game.layouts[vector], architecture[vector]).length,
  );
  const reads = trunk.length >= 2 && trunk[0] === read;
  check(reads, "architecture.trunk", `it does not read the observation of ${game}`);
  if (scorer.length > 0) {
    const joins = scorer[0] === features && scorer[1] === trunk.at(-1);
    const fits = joins && scorer.length >= 3 && scorer.at(-1) === 1;
    check(fits, "architecture.scorer", `it does not fit ${game}`);
  } else {
    const wanted = game.actionCount;
    check(trunk.at(-1) === wanted, "architecture.trunk", `it must give ${wanted} logits`);
  }
  for (const head of HEADS) {
    const [stated, outputs] = [architecture[head], { value: game.players, belief: guessed }[head]];
    const fits = stated.length >= 2 && stated[0] === read && stated.at(-1) === outputs;
    const reason = `it must take ${read} numbers to ${outputs}`;
    check(fits || stated.length === 0, `architecture.${head}`, reason);
  }
}
