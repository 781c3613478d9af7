/** The shape of a bot file's network: the fields that it reads, and its perceptrons' widths. */

import { brief, check } from "./errors.js";
import { BOT_FILES, FILES } from "./exported.js";
import { range } from "./lists.js";
import { between, listOf, literal, optional, table, text } from "./schema.js";

/** @import { Game, Layout } from "./game.js" */
/** @import { Reader } from "./schema.js" */
/** @typedef {ReturnType<typeof readNamed>} Architecture */
/** @typedef {keyof ReturnType<typeof placesRead> | (typeof BOT_FILES.HEADS)[number]} Part */

const { ACTIVATIONS, MAX_FIELDS, MAX_LAYERS, MAX_WIDTH } = BOT_FILES;
/** Each list of names, and the table of a game's fields that they come from. */
const NAME_LISTS = /** @type {const} */ ([
  ["revealed", "hidden"],
  ["observation", "observation"],
  ["move_features", "move_features"],
  ["hidden", "hidden"],
  ["clues", "clues"],
  ["believed", "believed"],
]);

const widths = listOf(between(1, MAX_WIDTH), MAX_LAYERS + 1);
const names = listOf(text(FILES.MAX_BYTES), MAX_FIELDS);
const optionalWidths = optional(widths, /** @type {number[]} */ ([]));
const optionalNames = optional(names, /** @type {string[]} */ ([]));

/** Like Python, it takes a number as text, or true or false. @type {Reader<number>} */
function readShare(value, field) {
  const typed = typeof value === "string" && /^[+-]?[0-9.]+(e[+-]?[0-9]+)?$/i.test(value.trim());
  const share = typed || typeof value === "boolean" ? Number(value) : value;
  const inRange = typeof share === "number" && share >= 0 && share <= 1;
  check(inRange, field, `it must be from 0 to 1, not ${brief(value)}`);
  return share;
}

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
  clues: optionalNames,
  believed: optionalNames,
  clue_reader: optionalWidths,
  hand_reader: optionalWidths,
  revealed: optionalNames,
  critic: optionalWidths,
  win_weight: optional(readShare, 0),
});

/** The place of every number of these fields, in their order. @param {Layout} layout @param {string[]} fields */
function columns({ at, end }, fields) {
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
  for (const [key, vector] of NAME_LISTS) {
    const [named, where] = [architecture[key], `architecture.${key}`];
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

/**
 * Where each perceptron's inputs lie, in the game's whole vectors laid end to end.
 * @param {Architecture} architecture @param {Game} game
 */
export function placesRead(architecture, game) {
  const { observation, move_features: features, hidden, clues, believed } = game.layouts;
  /** @param {Layout} layout @param {string[]} fields @param {number[]} more */
  const fieldsAnd = (layout, fields, more) => [
    ...columns(layout, fields),
    ...more.map((place) => layout.size + place),
  ];
  const observationAnd = (/** @type {number[]} */ more) =>
    fieldsAnd(observation, architecture.observation, more);
  const summed = architecture.clue_reader.at(-1) ?? 1;
  return {
    trunk: observationAnd(range(readsHands(architecture) ? game.beliefCount : 0)),
    scorer: fieldsAnd(
      features,
      architecture.move_features,
      columns(believed, architecture.believed),
    ),
    clue_reader: columns(clues, architecture.clues),
    hand_reader: observationAnd(range((game.players - 1) * summed)),
    critic: observationAnd(columns(hidden, architecture.revealed)),
  };
}

/** @param {Architecture} architecture */
const readsHands = ({ clues, believed, clue_reader, hand_reader }) =>
  [clues, believed, clue_reader, hand_reader].some((list) => list.length > 0);

/** @param {Architecture} architecture @param {Game} game */
function checkWidths(architecture, game) {
  const [{ trunk, scorer }, places] = [architecture, placesRead(architecture, game)];
  /** @param {Part} part @param {number} inputs @param {number} outputs */
  const checkEnds = (part, inputs, outputs) => {
    const stated = architecture[part];
    const fits = stated.length >= 2 && stated[0] === inputs && stated.at(-1) === outputs;
    check(fits, `architecture.${part}`, `it must take ${inputs} numbers to ${outputs}`);
  };
  if (readsHands(architecture)) {
    const { beliefCount, kind } = game;
    check(beliefCount, "architecture.hand_reader", `${kind.title} has no hands to read`);
    check(scorer.length, "architecture.scorer", "a network that reads hands needs one");
    checkEnds("clue_reader", places.clue_reader.length, architecture.clue_reader.at(-1) ?? 1);
    checkEnds("hand_reader", places.hand_reader.length, beliefCount);
  }
  const reads = trunk.length >= 2 && trunk[0] === places.trunk.length;
  check(reads, "architecture.trunk", `it does not read the observation of ${game}`);
  if (scorer.length > 0) {
    const joins = scorer[0] === places.scorer.length && scorer[1] === trunk.at(-1);
    const fits = joins && scorer.length >= 3 && scorer.at(-1) === 1;
    check(fits, "architecture.scorer", `it does not fit ${game}`);
  } else {
    const wanted = game.actionCount;
    check(trunk.at(-1) === wanted, "architecture.trunk", `it must give ${wanted} logits`);
  }
  const read = columns(game.layouts.observation, architecture.observation).length;
  const guessed = columns(game.layouts.hidden, architecture.hidden).length;
  if (architecture.value.length > 0) checkEnds("value", read, game.players);
  if (architecture.belief.length > 0) checkEnds("belief", read, guessed);
  if (architecture.critic.length > 0) checkEnds("critic", places.critic.length, game.players);
}
