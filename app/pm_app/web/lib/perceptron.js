/** Fully connected layers. Nearly all of a network's time is spent in this file. */

import { repeat } from "./lists.js";

const MOST_IN_A_PASS = 8;

/** One layer. Its weights are stored input by input, so that an input of zero costs nothing. */
export class Layer {
  /**
   * @param {number[]} places where each of its inputs lies in the vector that it is run on
   * @param {Float32Array} weight output by output @param {Float32Array} bias
   */
  constructor(places, weight, bias) {
    const [inputs, width] = [Math.max(...places) + 1, bias.length];
    this.inputs = inputs;
    this.bias = bias;
    // V8 reads a plain array of doubles faster than a typed one. -0 is a double, where 0 is not.
    this.weight = repeat(-0, inputs * width);
    for (let output = 0, from = 0; output < width; output++) {
      for (let input = 0; input < places.length; input++) {
        this.weight[places[input] * width + output] = weight[from++];
      }
    }
    this.out = new Float32Array(width);
    // The inputs that are not zero, and where their weights start.
    this.live = new Float32Array(inputs + MOST_IN_A_PASS);
    this.rows = new Int32Array(inputs + MOST_IN_A_PASS);
  }

  /** The result is overwritten by the next call. @param {Float32Array} values */
  run(values) {
    const { weight, out, live, rows, inputs } = this;
    const width = out.length | 0;
    let count = 0;
    // Which inputs are zero cannot be predicted, so there is no branch on it.
    for (let input = 0, row = 0; input < inputs; input++, row = (row + width) | 0) {
      const value = values[input];
      live[count] = value;
      rows[count] = row;
      count += Number(value !== 0);
    }
    for (let spare = 0; spare < MOST_IN_A_PASS; spare++) live[count + spare] = 0;
    out.set(this.bias);
    let done = 0;
    for (; count - done > 4; done += 8) addEight(out, weight, live, rows, done);
    if (done < count) addFour(out, weight, live, rows, done);
    return out;
  }
}

/**
 * Add several inputs in one pass, to load and store each output less often. `| 0` spares a check
 * for overflow.
 * @param {Float32Array} out @param {number[]} weight @param {Float32Array} live
 * @param {Int32Array} rows @param {number} first
 */
// prettier-ignore
function addEight(out, weight, live, rows, first) {
  const a = live[first], b = live[first + 1], c = live[first + 2], d = live[first + 3];
  const e = live[first + 4], f = live[first + 5], g = live[first + 6], h = live[first + 7];
  const aRow = rows[first], bRow = rows[first + 1], cRow = rows[first + 2], dRow = rows[first + 3];
  const eRow = rows[first + 4], fRow = rows[first + 5], gRow = rows[first + 6], hRow = rows[first + 7];
  for (let at = 0; at < out.length; at++) {
    const ab = a * weight[(aRow + at) | 0] + b * weight[(bRow + at) | 0];
    const cd = c * weight[(cRow + at) | 0] + d * weight[(dRow + at) | 0];
    const ef = e * weight[(eRow + at) | 0] + f * weight[(fRow + at) | 0];
    const gh = g * weight[(gRow + at) | 0] + h * weight[(hRow + at) | 0];
    out[at] += ab + cd + (ef + gh);
  }
}

/** @type {typeof addEight} */
// prettier-ignore
function addFour(out, weight, live, rows, first) {
  const a = live[first], b = live[first + 1], c = live[first + 2], d = live[first + 3];
  const aRow = rows[first], bRow = rows[first + 1], cRow = rows[first + 2], dRow = rows[first + 3];
  for (let at = 0; at < out.length; at++) {
    const ab = a * weight[(aRow + at) | 0] + b * weight[(bRow + at) | 0];
    out[at] += ab + (c * weight[(cRow + at) | 0] + d * weight[(dRow + at) | 0]);
  }
}

export class Perceptron {
  /** @param {Layer[]} layers at least one @param {boolean} tanh or else ReLU */
  constructor(layers, tanh) {
    this.layers = layers;
    this.tanh = tanh;
    this.outputs = layers[layers.length - 1].out.length;
  }

  /**
   * The last layer's outputs, which are not activated. The next call overwrites them.
   * @param {Float32Array} inputs @param {Float32Array | null} added into the first layer's outputs
   */
  run(inputs, added = null) {
    const { layers } = this;
    let values = layers[0].run(inputs);
    if (added !== null) for (let at = 0; at < values.length; at++) values[at] += added[at];
    for (let depth = 1; depth < layers.length; depth++) {
      values = layers[depth].run(this.activate(values));
    }
    return values;
  }

  /** In place. @param {Float32Array} values */
  activate(values) {
    if (this.tanh) {
      for (let at = 0; at < values.length; at++) values[at] = Math.tanh(values[at]);
    } else {
      // `Math.max` would branch.
      for (let at = 0; at < values.length; at++) {
        values[at] = 0.5 * (values[at] + Math.abs(values[at]));
      }
    }
    return values;
  }
}
