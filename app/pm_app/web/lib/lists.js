/** Small helpers for lists of numbers. */

/** 0 up to but not including `count`. @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** @template T @param {T} item @param {number} count @returns {T[]} */
export const repeat = (item, count) => new Array(count).fill(item);

/** So many vectors of zeros. @param {number} count @param {number} size */
export const vectors = (count, size) => range(count).map(() => new Float32Array(size));

/** @param {readonly number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {readonly number[]} numbers */
export const mean = (numbers) => sum(numbers) / numbers.length;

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

/**
 * Add to the first `size` numbers of a list, and keep them ascending.
 * @param {number[] | Int16Array} list @param {number} size @param {number} number
 */
export function insertInOrder(list, size, number) {
  let place = size;
  for (; place > 0 && list[place - 1] > number; place--) list[place] = list[place - 1];
  list[place] = number;
}

/** Unlike `splice`, it allocates nothing. @param {number[]} list @param {number} place */
export function removeAt(list, place) {
  for (; place < list.length - 1; place++) list[place] = list[place + 1];
  list.pop();
}

/** The places of the largest number. @param {readonly number[]} numbers */
export function largest(numbers) {
  const best = Math.max(...numbers);
  return range(numbers.length).filter((index) => numbers[index] === best);
}
