/** A position as the int32 arrays that an ONNX bot file lists. */

import { brief, check } from "../errors.js";

/** @import { Input } from "./description.js" */
/**
 * Each input that a game can give, by name. Padding stands in for null, and fills a short list.
 * @typedef {Record<string, number | (number | null)[] | number[][]>} OnnxInputs
 */

/** @param {Input} input @param {OnnxInputs} position */
export function arrayFor({ name, shape, size, padding }, position) {
  const known = Object.hasOwn(position, name);
  check(known, "inputs", `this pm-env cannot give ${brief(name)}: upgrade pm-env`);
  const [value, width] = [position[name], shape.at(-1) ?? 1];
  const list = Array.isArray(value) ? value : [value];
  const rows = /** @type {(number | null)[][]} */ (Array.isArray(list[0]) ? list : [list]);
  const fits = rows.length * width === size && rows.every((row) => row.length <= width);
  check(fits, "inputs", `the shape of ${brief(name)} does not fit the game: the file is damaged`);
  const array = new Int32Array(size).fill(padding);
  for (const [index, row] of rows.entries()) {
    for (const [place, number] of row.entries()) array[index * width + place] = number ?? padding;
  }
  return array;
}
