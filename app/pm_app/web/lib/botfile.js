/** Reading a bot file: a network's weights and JSON metadata in one safetensors file. */

import { check, within } from "./errors.js";
import { checkSize, readJson } from "./files.js";
import { Layer, Network } from "./network.js";
import { makeGame } from "./registry.js";
import * as read from "./schema.js";

/** @import { Game } from "./game.js" */
/** @import { Json } from "./schema.js" */

export const MAX_BOT_BYTES = 64 << 20;
const MAX_HEADER_BYTES = 1 << 20;
const LENGTH_BYTES = 8;
const MAX_WIDTH = 4096;
const MAX_LAYERS = 16;
const DAMAGED = "the file is damaged: copy it again";

const readWidths = read.listOf(read.between(1, MAX_WIDTH), MAX_LAYERS + 1);
const readMetadata = read.table({
  format: read.exactly("pm-env bot"),
  format_version: read.readableUpTo(1),
  game: read.text(200),
  players: read.whole,
  rules: read.anyTable,
  observation_version: read.whole,
  architecture: read.table({
    trunk: readWidths,
    scorer: read.optional(readWidths, /** @type {number[]} */ ([])),
    activation: read.optional(read.oneOf("activation", ["relu", "tanh"])),
  }),
  recipe: read.optional(read.anyTable),
  strength: read.optional(read.anyTable),
});

/** The header's table, and the bytes of the tensors. @param {Uint8Array} bytes */
function split(bytes) {
  const file = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const opens = bytes[LENGTH_BYTES] === "{".charCodeAt(0);
  const length = opens ? Number(file.getBigUint64(0, true)) : Infinity;
  const end = LENGTH_BYTES + length;
  check(
    length <= MAX_HEADER_BYTES && end <= bytes.length,
    "",
    "this is not a bot file, or it is damaged: use a run's bot.safetensors",
  );
  const header = within("header", () => readJson(bytes.subarray(LENGTH_BYTES, end), length));
  return {
    header: read.anyTable(header, "header"),
    data: new DataView(bytes.buffer, bytes.byteOffset + end, bytes.length - end),
  };
}

/**
 * Tensors must lie end to end and fill the file, so that it cannot claim more than it holds.
 * @param {Json} tensors @param {number} size
 */
function checkOffsets(tensors, size) {
  const spans = Object.values(tensors).map((tensor) => tensor?.data_offsets);
  const isSpan = (/** @type {unknown} */ span) =>
    Array.isArray(span) && span.length === 2 && span.every(Number.isInteger);
  check(spans.every(isSpan), "", DAMAGED);
  let filled = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    check(start === filled && end >= start, "", DAMAGED);
    filled = end;
  }
  check(filled === size, "", DAMAGED);
}

/** @param {Json} tensors @param {DataView} data @param {string} name @param {number[]} shape */
function readTensor(tensors, data, name, shape) {
  const tensor = tensors[name];
  const fits = tensor?.dtype === "F32" && JSON.stringify(tensor.shape) === JSON.stringify(shape);
  check(fits, name, `the architecture needs a float32 tensor of shape ${shape.join(" by ")}`);
  const [start, end] = tensor.data_offsets;
  const size = shape.reduce((product, length) => product * length);
  check(end - start === 4 * size, "", DAMAGED);
  const values = new Float32Array(size);
  for (let at = 0; at < size; at++) values[at] = data.getFloat32(start + 4 * at, true);
  check(values.every(Number.isFinite), name, "it holds numbers that are not finite");
  return values;
}

/** @param {Game} game @param {number[]} trunk @param {number[]} scorer */
function checkWidths(game, trunk, scorer) {
  const readable = [game.observation.size, game.kind.summarySize?.(game)];
  const reads = trunk.length >= 2 && readable.includes(trunk[0]);
  check(reads, "architecture.trunk", `it does not read the observation of ${game}`);
  if (scorer.length > 0) {
    const joins = scorer[0] === game.moveFeatures.size && scorer[1] === trunk.at(-1);
    const fits = joins && scorer.length >= 3 && scorer.at(-1) === 1;
    check(fits, "architecture.scorer", `it does not fit ${game}`);
  } else {
    const wanted = game.actionCount;
    check(trunk.at(-1) === wanted, "architecture.trunk", `it must give ${wanted} logits`);
  }
}

/** @param {Uint8Array} bytes */
export function readBotFile(bytes) {
  checkSize(bytes.length, MAX_BOT_BYTES);
  const { header, data } = split(bytes);
  const { __metadata__: notes, ...tensors } = header;
  const ours = typeof notes?.pm_env === "string";
  check(ours, "", "these weights are not a pm-env bot's: use a run's bot.safetensors");
  const metadata = readMetadata(
    within("metadata", () => readJson(notes.pm_env, MAX_HEADER_BYTES)),
    "",
  );
  const game = makeGame(metadata.game, metadata.players, metadata.rules);
  check(
    metadata.observation_version === game.kind.version,
    "observation_version",
    `this pm-env has version ${game.kind.version} of ${game.kind.name}: upgrade pm-env`,
  );
  const { trunk, scorer, activation } = metadata.architecture;
  checkWidths(game, trunk, scorer);
  checkOffsets(tensors, data.byteLength);

  /** @param {string} part @param {number[]} widths */
  const layers = (part, widths) =>
    widths.slice(1).map((outputs, index) => {
      const weight = readTensor(tensors, data, `${part}.${index}.weight`, [outputs, widths[index]]);
      const bias = readTensor(tensors, data, `${part}.${index}.bias`, [outputs]);
      return new Layer(widths[index], weight, bias);
    });
  return new Network(game, layers("trunk", trunk), layers("scorer", scorer), activation === "tanh");
}
