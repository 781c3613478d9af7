/** Versioned JSON in the browser's storage. When that is blocked or damaged, play goes on. */

import { readJson } from "../lib/files.js";
import { MAX_REPLAY_BYTES } from "../lib/match.js";
import { exactly, readableUpTo } from "../lib/schema.js";
import { notify, reasonOf } from "./screen.js";

/** @import { Json } from "../lib/schema.js" */

const FORMAT_VERSION = 1;

let warned = false;

function warnBlocked() {
  if (warned) return;
  warned = true;
  notify(
    "This browser's storage is blocked or full. You can play, but the match and the stats will " +
      "not outlast this page.",
  );
}

/** @template T */
export class Stored {
  /** What could not be written, which stands in for the stored text until a write succeeds. */
  #unsaved = /** @type {string | null} */ (null);

  /** @param {string} name @param {(data: Json) => T} read is handed all but the format's keys */
  constructor(name, read) {
    this.name = name;
    this.key = `pm-env.${name}`;
    this.read = read;
  }

  /** What is stored, or null if there is nothing that can be used. */
  load() {
    let text = this.#unsaved;
    try {
      text ??= localStorage.getItem(this.key);
    } catch {
      warnBlocked();
    }
    if (text === null) return null;
    try {
      const { format, format_version, ...data } = Object(readJson(text, MAX_REPLAY_BYTES));
      exactly(`pm-env ${this.name}`)(format, "format");
      readableUpTo(FORMAT_VERSION)(format_version, "format_version");
      return this.read(data);
    } catch (error) {
      notify(
        `The saved ${this.name} could not be read, and will start afresh: ${reasonOf(error)}.`,
      );
      this.#setAside(text);
      return null;
    }
  }

  /** @param {Json} data */
  save(data) {
    const format = { format: `pm-env ${this.name}`, format_version: FORMAT_VERSION };
    this.#unsaved = JSON.stringify({ ...format, ...data });
    try {
      localStorage.setItem(this.key, this.#unsaved);
      this.#unsaved = null;
    } catch {
      warnBlocked();
    }
  }

  /** Change what is stored now, which another tab may have written. @param {(data: T | null) => Json} change */
  update(change) {
    this.save(change(this.load()));
  }

  /** Keep unreadable text under another key: a later version may have written it. @param {string} text */
  #setAside(text) {
    try {
      localStorage.setItem(`${this.key}.unreadable`, text);
      localStorage.removeItem(this.key);
    } catch {
      warnBlocked();
    }
  }
}
