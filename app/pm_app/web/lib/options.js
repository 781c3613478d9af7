/** Reading a game's rules by Python's table of its options. */

import { between, flag, optional, table } from "./schema.js";

/** @import { Option } from "./exported.js" */
/** @import { Reader } from "./schema.js" */

/** @param {Option} option @returns {Reader<unknown>} */
function plainReader({ type, low = -Infinity, high = Infinity }) {
  return type === "boolean" ? flag : between(low, high);
}

/**
 * A reader that gives every option, in the table's order.
 * @param {Record<string, Option>} options
 * @param {Record<string, Reader<unknown>>} readers for those that are not whole numbers or flags
 * @returns {Reader<any>}
 */
export function optionsReader(options, readers) {
  const shape = Object.entries(options).map(([key, option]) => {
    const read = option.type === null ? readers[key] : plainReader(option);
    return [key, optional(read, read(option.default, key))];
  });
  return table(Object.fromEntries(shape));
}
