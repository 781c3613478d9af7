/** The part of TOML that a rules file can use: all but dates and lists of tables. */

import { InputError, brief, check } from "./errors.js";
import { FILES } from "./exported.js";
import { TOO_DEEP, readText } from "./files.js";
import { isTable } from "./schema.js";

/** @import { Json } from "./schema.js" */

export const { MAX_TOML_BYTES } = FILES;
const { MAX_DEPTH } = FILES;

const SPACE = /[ \t]*(?:#[^\n]*)?/y;
// TOML takes -3 as a bare key. Here +5 is one too.
const BARE_KEY = /\+\d+|[\w-]+/y;
const STRING = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/y;
const LONG_STRING = /"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}/y;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|[ \t]*\n[ \t\n]*|.)/g;
/** @type {Record<string, string>} */
const ESCAPED = { b: "\b", t: "\t", n: "\n", f: "\f", r: "\r", '"': '"', "\\": "\\" };
const CONTROL = /[^\t\n -~\x80-\uffff]/;
const WORD = /[\w.+-]+/y;
const DECIMAL = /^[+-]?(?:0|[1-9](?:_?\d)*)(?:\.\d(?:_?\d)*)?(?:[eE][+-]?\d(?:_?\d)*)?$/;
const PREFIXED = /^0(?:x[\da-fA-F](?:_?[\da-fA-F])*|o[0-7](?:_?[0-7])*|b[01](?:_?[01])*)$/;

class Parser {
  at = 0;
  /** @type {Map<Json, "header" | "dotted" | "inline">} How each table was defined. */
  defined = new Map();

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
    return quoted ? this.unescaped(quoted.slice(1, -1), quoted[0]) : null;
  }

  /** @returns {string | null} */
  longString() {
    const quoted = this.take(LONG_STRING);
    return quoted ? this.unescaped(quoted.slice(3, -3).replace(/^\n/, ""), quoted[0]) : null;
  }

  /** @param {string} text @param {string} quote only double ones allow escapes */
  unescaped(text, quote) {
    if (quote === "'") return text;
    return text.replace(ESCAPE, (escape) => {
      if (escape.includes("\n")) return "";
      const code = parseInt(escape.slice(2), 16);
      if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
      if (escape[1] in ESCAPED) return ESCAPED[escape[1]];
      throw this.error("a bad escape");
    });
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

  /**
   * The table at `path`, made if need be. Only more dotted keys can add to one that is defined.
   * @param {Json} table @param {string[]} path @param {"header" | "dotted"} way
   */
  descend(table, path, way) {
    for (const [index, key] of path.entries()) {
      table = table[key] ??= Object.create(null);
      const [before, defines] = [
        this.defined.get(table),
        way === "dotted" || index === path.length - 1,
      ];
      const extended = before === "dotted" && way === "dotted";
      const repeated = before === "inline" || (defines && before !== undefined && !extended);
      if (!isTable(table) || repeated) throw this.error(`the key ${brief(key)} appears twice`);
      if (defines) this.defined.set(table, way);
    }
    return table;
  }

  /** @param {Json} table @param {number} depth */
  assignment(table, depth) {
    const path = this.dottedKey();
    const [parent, key] = [this.descend(table, path.slice(0, -1), "dotted"), path[path.length - 1]];
    if (key in parent) throw this.error(`the key ${brief(key)} appears twice`);
    this.expect("=");
    parent[key] = this.value(depth + path.length);
  }

  /** @param {number} depth */
  list(depth) {
    const list = [];
    do {
      this.skipBlankLines();
      if (this.take("]")) return list;
      list.push(this.value(depth + 1));
      this.skipBlankLines();
    } while (this.take(","));
    this.expect("]");
    return list;
  }

  /** Unlike a list, it keeps to one line and has no comma at its end. @param {number} depth */
  inlineTable(depth) {
    const table = Object.create(null);
    this.defined.set(table, "inline");
    if (this.take("}")) return table;
    do this.assignment(table, depth);
    while (this.take(","));
    this.expect("}");
    return table;
  }

  /** @param {number} depth @returns {unknown} */
  value(depth) {
    check(depth <= MAX_DEPTH, "", TOO_DEEP);
    if (this.take("[")) return this.list(depth);
    if (this.take("{")) return this.inlineTable(depth);
    const string = this.longString() ?? this.string();
    if (string !== null) return string;
    const word = this.take(WORD);
    if (word === "true" || word === "false") return word === "true";
    if (DECIMAL.test(word) || PREFIXED.test(word)) return Number(word.replaceAll("_", ""));
    throw this.error("expected a number, true, false, a list or a word in quotes");
  }

  document() {
    this.at = this.text.search(CONTROL);
    if (this.at >= 0) throw this.error("a control character");
    this.at = 0;
    const root = Object.create(null);
    let [table, depth] = [root, 0];
    for (this.skipBlankLines(); this.at < this.text.length; this.skipBlankLines()) {
      if (this.take("[")) {
        const path = this.dottedKey();
        [table, depth] = [this.descend(root, path, "header"), path.length];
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
