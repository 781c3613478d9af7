/** The standard normal distribution. */

const SERIES_UP_TO = 3;
const TERMS = 60;

/** @param {number} z */
export const density = (z) => Math.exp(-(z * z) / 2) / Math.sqrt(2 * Math.PI);

/** The chance of more than `z`, which is not negative. @param {number} z */
export function tail(z) {
  if (z < SERIES_UP_TO) {
    let series = 0;
    for (let n = 0, term = z; n < TERMS; n++, term *= (z * z) / (2 * n + 1)) series += term;
    return 0.5 - density(z) * series;
  }
  // Laplace's continued fraction keeps its precision where that difference would not.
  let fraction = z;
  for (let n = TERMS; n > 0; n--) fraction = z + n / fraction;
  return density(z) / fraction;
}
