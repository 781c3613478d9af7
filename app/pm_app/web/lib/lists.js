/** Small helpers for lists of numbers. */

/** 0 up to but not including `count`. @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** @template T @param {T} item @param {number} count @returns {T[]} */
export const repeat = (item, count) => new Array(count).fill(item);

/** So many vectors of zeros. @param {number} count @param {number} size */
export const vectors = (count, size) => range(count).map(() => new Float32Array(size));

/** @param {readonly number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {Iterable<number>} numbers */
export const ascending = (numbers) => [...numbers].sort((first, second) => first - second);

/** @param {readonly number[]} numbers @param {number} wanted */
export const count = (numbers, wanted) => numbers.filter((number) => number === wanted).length;

/** Make `target` equal to `source`. @template T @param {T[]} target @param {readonly T[]} source */
export function copyList(target, source) {
  // Setting `length` would give up the list's memory, to be allocated again by the next copy.
  while (target.length > source.length) target.pop();
  for (let index = 0; index < source.length; index++) target[index] = source[index];
}

/** The places of the largest number. @param {readonly number[]} numbers */
export function largest(numbers) {
  const best = Math.max(...numbers);
  return range(numbers.length).filter((index) => numbers[index] === best);
}
