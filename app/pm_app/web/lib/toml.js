/** The part of TOML that a rules file can use: all but dates, long strings and lists of tables. */

import { InputError, brief, check } from "./errors.js";
import { MAX_DEPTH, TOO_DEEP, readText } from "./files.js";
import { isTable } from "./schema.js";

/** @import { Json } from "./schema.js" */

export const MAX_TOML_BYTES = 1 << 17;

const SPACE = /[ \t]*(?:#[^\n]*)?/y;
// TOML takes -3 as a bare key. Here +5 is one too.
const BARE_KEY = /\+\d+|[\w-]+/y;
const STRING = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/y;
const WORD = /[\w.+-]+/y;
const DECIMAL = /^[+-]?(?:0|[1-9](?:_?\d)*)(?:\.\d(?:_?\d)*)?(?:[eE][+-]?\d+)?$/;
const PREFIXED = /^0(?:x[\da-fA-F](?:_?[\da-fA-F])*|o[0-7](?:_?[0-7])*|b[01](?:_?[01])*)$/;

class Parser {
  at = 0;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** @param {string} reason */
  error(reason) {
    const line = this.text.slice(0, this.at).split("\n").length;
    return new InputError("", `it is not valid TOML: ${reason} on line ${line}`);
  }

  /** Skip spaces and a comment, then consume `token` if it is next. @param {RegExp | string} token */
  take(token) {
    SPACE.lastIndex = this.at;
    SPACE.test(this.text);
    this.at = SPACE.lastIndex;
    let found = "";
    if (typeof token !== "string") {
      token.lastIndex = this.at;
      found = token.exec(this.text)?.[0] ?? "";
    } else if (this.text.startsWith(token, this.at)) {
      found = token;
    }
    this.at += found.length;
    return found;
  }

  /** @param {string} token */
  expect(token) {
    if (!this.take(token)) throw this.error(`expected ${token}`);
  }

  skipBlankLines() {
    while (this.take("\n"));
  }

  /** @returns {string | null} */
  string() {
    const quoted = this.take(STRING);
    if (!quoted.startsWith('"')) return quoted ? quoted.slice(1, -1) : null;
    try {
      return JSON.parse(quoted.replaceAll("\t", "\\t"));
    } catch {
      throw this.error("a bad escape");
    }
  }

  dottedKey() {
    const parts = [];
    do {
      const part = this.take(BARE_KEY) || this.string();
      if (part === null) throw this.error("expected a key");
      check(parts.push(part) < MAX_DEPTH, "", TOO_DEEP);
    } while (this.take("."));
    return parts;
  }

  /** The table at `path`, made if need be. @param {Json} table @param {string[]} path */
  descend(table, path) {
    for (const key of path) {
      table = table[key] ??= Object.create(null);
      if (!isTable(table)) throw this.error(`the key ${brief(key)} appears twice`);
    }
    return table;
  }

  /** @param {Json} table @param {number} depth */
  assignment(table, depth) {
    const path = this.dottedKey();
    const [parent, key] = [this.descend(table, path.slice(0, -1)), path[path.length - 1]];
    if (key in parent) throw this.error(`the key ${brief(key)} appears twice`);
    this.expect("=");
    parent[key] = this.value(depth + path.length);
  }

  /** Items with commas between, up to `close`. @param {string} close @param {() => void} item */
  items(close, item) {
    do {
      this.skipBlankLines();
      if (this.take(close)) return;
      item();
      this.skipBlankLines();
    } while (this.take(","));
    this.expect(close);
  }

  /** @param {number} depth @returns {unknown} */
  value(depth) {
    check(depth <= MAX_DEPTH, "", TOO_DEEP);
    if (this.take("[")) {
      /** @type {unknown[]} */
      const list = [];
      this.items("]", () => list.push(this.value(depth + 1)));
      return list;
    }
    if (this.take("{")) {
      const table = Object.create(null);
      this.items("}", () => this.assignment(table, depth));
      return table;
    }
    const string = this.string();
    if (string !== null) return string;
    const word = this.take(WORD);
    if (/^(?:true|false)$/i.test(word)) return word.toLowerCase() === "true";
    if (DECIMAL.test(word) || PREFIXED.test(word)) return Number(word.replaceAll("_", ""));
    throw this.error("expected a number, true, false, a list or a word in quotes");
  }

  document() {
    const root = Object.create(null);
    let [table, depth] = [root, 0];
    for (this.skipBlankLines(); this.at < this.text.length; this.skipBlankLines()) {
      if (this.take("[")) {
        const path = this.dottedKey();
        [table, depth] = [this.descend(root, path), path.length];
        this.expect("]");
      } else {
        this.assignment(table, depth);
      }
      if (!this.take("\n") && this.at < this.text.length) throw this.error("expected a new line");
    }
    return root;
  }
}

/** @param {unknown} data text or bytes @returns {Json} */
export function readToml(data) {
  // What is pasted from a rule book means the same in a number, a key and a string.
  const text = readText(data, MAX_TOML_BYTES).replaceAll("−", "-").replaceAll("\xa0", " ");
  return new Parser(text).document();
}
