/** Reading text and JSON as people save them, within limits. */

import { InputError, brief, check } from "./errors.js";
import { FILES } from "./exported.js";

const { MAX_CONTAINERS, MAX_DEPTH } = FILES;
export const TOO_DEEP = `it nests deeper than the limit of ${MAX_DEPTH} levels`;
const TOO_MANY = `it passes the limit of ${MAX_CONTAINERS} lists and objects`;

/** @param {number} size @param {number} limit */
export function checkSize(size, limit) {
  check(size <= limit, "", `it is larger than the limit of ${limit.toLocaleString("en")} bytes`);
}

/** The bytes of a buffer or typed array, and null for anything else. @param {unknown} data */
export function bytesOf(data) {
  if (ArrayBuffer.isView(data)) {
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  const isBuffer = Object.prototype.toString.call(data) === "[object ArrayBuffer]";
  return isBuffer ? new Uint8Array(/** @type {ArrayBuffer} */ (data)) : null;
}

/** @param {Uint8Array} bytes @param {boolean} littleEndian */
function decodeUtf32(bytes, littleEndian) {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return Array.from({ length: Math.ceil(bytes.length / 4) }, (_, index) =>
    String.fromCodePoint(words.getUint32(4 * index, littleEndian)),
  ).join("");
}

/** Text from UTF-8, UTF-16 or UTF-32, marked or not, or Windows-1252. @param {Uint8Array} bytes */
function decode(bytes) {
  const [first, second, third, fourth] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const bigEndian = (first === 0xfe && second === 0xff) || first === 0;
  const encoding = littleEndian ? "utf-16le" : bigEndian ? "utf-16be" : "utf-8";
  try {
    if (first === 0 && second === 0) return decodeUtf32(bytes, false);
    if (littleEndian && third === 0 && fourth === 0) return decodeUtf32(bytes, true);
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const marked = first === 0xef && second === 0xbb && third === 0xbf;
    check(encoding === "utf-8" && !marked, "", "it is not text: save it as UTF-8");
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** A file's text, from text or bytes. @param {unknown} data @param {number} limit in bytes */
export function readText(data, limit) {
  const contents = typeof data === "string" ? data : bytesOf(data);
  check(contents !== null, "", `expected text or bytes, not ${brief(data)}`);
  checkSize(contents.length, limit);
  const text = typeof contents === "string" ? contents : decode(contents);
  check(text.trim() !== "", "", "it is empty");
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** @param {string} text @param {number} at the place of a sign */
const startsNumber = (text, at) => /^[^\w.].\d/.test(text.slice(at - 1, at + 2));

/**
 * Check what `JSON.parse` does not: the limits and repeated keys. Respell +5, −3 and pasted spaces.
 * @param {string} text
 */
function prepare(text) {
  /** @type {(Set<string> | null)[]} The keys of each open table, and null for a list. */
  const open = [];
  let [lastString, containers, respelled] = ["", 0, ""];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      const start = at++;
      while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      lastString = text.slice(start, at + 1);
    } else if (character === ":" && lastString) {
      const [keys, key] = [open.at(-1), JSON.parse(lastString)];
      if (keys?.has(key)) throw new SyntaxError(`the key ${brief(key)} appears twice`);
      keys?.add(key);
      lastString = "";
    } else if (character === "[" || character === "{") {
      check(open.push(character === "{" ? new Set() : null) <= MAX_DEPTH, "", TOO_DEEP);
      check(++containers <= MAX_CONTAINERS, "", TOO_MANY);
    } else if (character === "]" || character === "}") {
      open.pop();
    } else if (character === "\xa0" || ("+−–".includes(character) && startsNumber(text, at))) {
      // One character for one, so that an error's position stays right.
      respelled += text.slice(respelled.length, at) + ("−–".includes(character) ? "-" : " ");
    }
  }
  return respelled + text.slice(respelled.length);
}

/** @param {unknown} data text or bytes @param {number} limit in bytes @returns {unknown} */
export function readJson(data, limit) {
  const text = readText(data, limit);
  try {
    return JSON.parse(prepare(text));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InputError("", `it is not valid JSON (${error.message.replace(/\s+/g, " ")})`);
  }
}

/** JSON that may or may not have been parsed yet. @param {unknown} data @param {number} limit */
export function asJson(data, limit) {
  return typeof data === "string" || bytesOf(data) ? readJson(data, limit) : data;
}
