/** Checking data at the border: forgiving about spelling, strict about meaning. */

import { InputError, brief, check, unknown } from "./errors.js";

/** @typedef {Record<string, any>} Json */
/**
 * Checks a value and returns it plainly spelled, or throws an error that names `field`.
 * @template T @typedef {(value: unknown, field: string) => T} Reader
 */

const MAX_KEYS = 1000;
const TRUE_WORDS = ["true", "t", "yes", "y", "on", "1"];
const FALSE_WORDS = ["false", "f", "no", "n", "off", "0"];

/** @type {WeakSet<Reader<unknown>>} */
const optionalReaders = new WeakSet();

/** An integer, also when typed as "+5" or "−3". @type {Reader<number>} */
export function whole(value, field) {
  const typed = typeof value === "string" ? value.trim().replace(/[−–]/, "-") : "";
  const number = /^[+-]?\s?[0-9]{1,20}$/.test(typed) ? Number(typed.replace(/\s/, "")) : value;
  if (typeof number === "bigint") return Number(number);
  if (typeof number === "number" && Number.isInteger(number)) return number || 0;
  throw new InputError(field, `${brief(value)} is not a whole number`);
}

/** @param {number} low @param {number} high @returns {Reader<number>} */
export function between(low, high) {
  return (value, field) => {
    const number = whole(value, field);
    if (number >= low && number <= high) return number;
    throw new InputError(field, `it must be from ${low} to ${high}, not ${number}`);
  };
}

/** @type {Reader<boolean>} */
export function flag(value, field) {
  const plain = ["boolean", "number", "string"].includes(typeof value);
  const word = plain ? String(value).toLowerCase() : "";
  if (TRUE_WORDS.includes(word)) return true;
  check(FALSE_WORDS.includes(word), field, `give true or false, not ${brief(value)}`);
  return false;
}

/** @param {number} limit in characters @returns {Reader<string>} */
export function text(limit) {
  return (value, field) => {
    check(typeof value === "string", field, `expected text, not ${brief(value)}`);
    const fits = value.length <= 2 * limit && [...value].length <= limit;
    check(fits, field, `the limit is ${limit} characters`);
    return value;
  };
}

/** A name as it is compared: lower case, with underscores between words. @param {unknown} name */
export function plainName(name) {
  return typeof name === "string" ? name.trim().toLowerCase().replace(/[- ]/g, "_") : "";
}

/**
 * @template {string} Name
 * @param {string} what @param {readonly Name[]} known @returns {Reader<Name>}
 */
export function oneOf(what, known) {
  return (value, field) => {
    const plain = plainName(value);
    const name = known.find((it) => it === plain);
    if (name === undefined) throw new InputError(field, unknown(what, value, known));
    return name;
  };
}

/**
 * A name that a program wrote, so that no other spelling is forgiven.
 * @template {string} Name
 * @param {readonly Name[]} known @returns {Reader<Name>}
 */
export function literal(known) {
  return (value, field) => {
    const name = known.find((it) => it === value);
    check(name, field, `expected ${known.map(brief).join(" or ")}, not ${brief(value)}`);
    return name;
  };
}

/** @param {string} expected @returns {Reader<string>} */
export function exactly(expected) {
  return (value, field) => {
    check(
      plainName(value) === plainName(expected),
      field,
      `expected "${expected}", not ${brief(value)}`,
    );
    return expected;
  };
}

/** The version of a stored format. @param {number} newest @returns {Reader<number>} */
export function readableUpTo(newest) {
  return (value, field) => {
    const version = whole(value, field);
    check(version >= 1, field, `versions start at 1, so not ${version}`);
    const known = version <= newest;
    check(known, field, `this pm-env reads up to ${newest}, not ${version}: upgrade pm-env`);
    return version;
  };
}

/** @template T @param {Reader<T>} read @param {number} limit @returns {Reader<T[]>} */
export function listOf(read, limit) {
  return (value, field) => {
    const listed = Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
    if (!listed) throw new InputError(field, `expected a list, not ${brief(value)}`);
    const items = /** @type {ArrayLike<unknown>} */ (value);
    if (items.length > limit) throw new InputError(field, `the limit is ${limit} items`);
    return Array.from(items, (item, index) => read(item, `${field}[${index}]`));
  };
}

/** @template T @param {Reader<T>} read @returns {Reader<T | null>} */
export function nullable(read) {
  return (value, field) => (value === null ? null : read(value, field));
}

/**
 * A key that may be left out.
 * @template T
 * @template [F=undefined]
 * @param {Reader<T>} read @param {F} [fallback] @returns {Reader<T | NoInfer<F>>}
 */
export function optional(read, fallback) {
  /** @type {Reader<T | F>} */
  const reader = (value, field) =>
    value === undefined ? /** @type {F} */ (fallback) : read(value, field);
  optionalReaders.add(reader);
  return reader;
}

/** A key that may be left out or null. @template T @param {Reader<T>} read */
export function maybe(read) {
  return optional(nullable(read), null);
}

/** @param {unknown} value @returns {value is Json} */
export function isTable(value) {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Any table, as it stands. @type {Reader<Json>} */
export function anyTable(value, field) {
  check(isTable(value), field, `expected keys and values, not ${brief(value)}`);
  return value;
}

/** A table with its keys spelled plainly. @type {Reader<Json>} */
export function plainKeys(value, field) {
  const entries = Object.entries(anyTable(value, field));
  check(entries.length <= MAX_KEYS, field, `the limit is ${MAX_KEYS} keys`);
  const keys = Object.create(null);
  for (const [key, item] of entries) {
    const name = plainName(key);
    if (name in keys) throw new InputError(field, `the key ${brief(name)} appears twice`);
    if (item !== undefined) keys[name] = item;
  }
  return keys;
}

/**
 * A table whose keys may come in any letter case, and must all be known.
 * @template {Record<string, Reader<unknown>>} Shape
 * @param {Shape} shape @returns {Reader<{[Key in keyof Shape]: ReturnType<Shape[Key]>}>}
 */
export function table(shape) {
  const known = Object.keys(shape);
  return (value, field) => {
    const keys = plainKeys(value, field);
    // Another kind of file, or a later version, has unknown keys too, but they are not the cause.
    for (const key of ["format", "format_version"]) if (key in keys) shape[key]?.(keys[key], key);
    const stranger = Object.keys(keys).find((key) => !known.includes(key));
    if (stranger !== undefined) throw new InputError(field, unknown("key", stranger, known));
    /** @type {any} */
    const result = {};
    for (const key of known) {
      const path = field ? `${field}.${key}` : key;
      check(key in keys || optionalReaders.has(shape[key]), path, "this key is missing");
      result[key] = shape[key](keys[key], path);
    }
    return result;
  };
}
