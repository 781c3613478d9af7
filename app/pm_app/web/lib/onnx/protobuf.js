/** As much of the protocol buffer encoding as finds an ONNX file's metadata. */

import { check } from "../errors.js";

const DAMAGED = "this is not an ONNX file, or it is damaged: use `pm-env export --format onnx`";
const MAX_VARINT_BYTES = 10;
// The wire types.
const [VARINT, FIXED_64, SIZED, FIXED_32] = [0, 1, 2, 5];
// The numbers of ModelProto's `metadata_props`, and of the key and the value in each.
const [METADATA, KEY, VALUE] = [14, 1, 2];

/** The contents of each sized field of this number. @param {Uint8Array} message @param {number} wanted */
function* fieldsOf(message, wanted) {
  let at = 0;
  const varint = () => {
    for (let value = 0, place = 0; ; place++) {
      check(at < message.length && place < MAX_VARINT_BYTES, "", DAMAGED);
      value += (message[at] & 0x7f) * 2 ** (7 * place);
      if (message[at++] < 0x80) return value;
    }
  };
  while (at < message.length) {
    const tag = varint();
    const [number, type] = [Math.floor(tag / 8), tag % 8];
    check(number > 0, "", DAMAGED);
    if (type === VARINT) {
      varint();
      continue;
    }
    const size = type === SIZED ? varint() : type === FIXED_64 ? 8 : type === FIXED_32 ? 4 : NaN;
    check(size <= message.length - at, "", DAMAGED);
    if (number === wanted && type === SIZED) yield message.subarray(at, at + size);
    at += size;
  }
}

/** The bytes that a model keeps under a metadata key, if any. @param {Uint8Array} model @param {string} key */
export function metadataValue(model, key) {
  check(model.length > 0, "", DAMAGED);
  let found;
  // The walk goes on to the end, to notice a file that was cut short.
  for (const entry of fieldsOf(model, METADATA)) {
    const [name] = fieldsOf(entry, KEY);
    const matches = name?.length === key.length && String.fromCharCode(...name) === key;
    if (matches) [found] = fieldsOf(entry, VALUE);
  }
  return found;
}
