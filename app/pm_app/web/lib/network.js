/**
 * A policy network. The *trunk* is a perceptron over the observation. Without a *scorer*, its
 * outputs are the actions' logits. A scorer is a second perceptron, run on each legal move's
 * features with the trunk's outputs added into its first layer; its one output is the move's logit.
 */

/** @import { Game, State } from "./game.js" */

/** One fully connected layer. Its weights are stored input by input, so that zeros cost nothing. */
export class Layer {
  /**
   * @param {number[]} places where each of its inputs lies in the vector that it is run on
   * @param {Float32Array} weight output by output @param {Float32Array} bias
   */
  constructor(places, weight, bias) {
    this.inputs = Math.max(...places) + 1;
    this.bias = bias;
    this.weight = new Float32Array(this.inputs * bias.length);
    for (let output = 0; output < bias.length; output++) {
      for (let input = 0; input < places.length; input++) {
        this.weight[places[input] * bias.length + output] = weight[output * places.length + input];
      }
    }
    this.out = new Float32Array(bias.length);
    this.live = new Int32Array(this.inputs);
  }

  /** The result is overwritten by the next call. @param {Float32Array} values */
  run(values) {
    const { weight, out, live, inputs } = this;
    const width = out.length;
    let count = 0;
    for (let input = 0; input < inputs; input++) if (values[input] !== 0) live[count++] = input;
    out.set(this.bias);
    let done = 0;
    // Four inputs a pass, to load and store each output a quarter as often.
    for (; done + 4 <= count; done += 4) {
      const a = values[live[done]], aRow = live[done] * width; // prettier-ignore
      const b = values[live[done + 1]], bRow = live[done + 1] * width; // prettier-ignore
      const c = values[live[done + 2]], cRow = live[done + 2] * width; // prettier-ignore
      const d = values[live[done + 3]], dRow = live[done + 3] * width; // prettier-ignore
      for (let at = 0; at < width; at++) {
        const firstPair = a * weight[aRow + at] + b * weight[bRow + at];
        out[at] += firstPair + (c * weight[cRow + at] + d * weight[dRow + at]);
      }
    }
    for (; done < count; done++) {
      const value = values[live[done]], row = live[done] * width; // prettier-ignore
      for (let at = 0; at < width; at++) out[at] += value * weight[row + at];
    }
    return out;
  }
}

/** Weights, with the game that they were trained on. */
export class Network {
  /** @param {Game} game @param {Layer[]} trunk @param {Layer[]} scorer @param {boolean} tanh */
  constructor(game, trunk, scorer, tanh) {
    this.game = game;
    this.trunk = trunk;
    this.scorer = scorer;
    this.tanh = tanh;
  }

  /** @param {Game} game @param {State} state @param {number[]} actions */
  logits(game, state, actions) {
    const observation = game.kind.observe(game, state);
    const context = this.#finish(this.trunk, this.trunk[0].run(observation));
    if (this.scorer.length === 0) return actions.map((action) => context[action]);
    return game.kind.describeMoves(game, state, actions).map((features) => {
      const first = this.scorer[0].run(features);
      for (let at = 0; at < first.length; at++) first[at] += context[at];
      return this.#finish(this.scorer, first)[0];
    });
  }

  /** Run the first layer's outputs through the rest. @param {Layer[]} layers @param {Float32Array} values */
  #finish(layers, values) {
    for (let depth = 1; depth < layers.length; depth++) {
      for (let at = 0; at < values.length; at++) {
        values[at] = this.tanh ? Math.tanh(values[at]) : Math.max(values[at], 0);
      }
      values = layers[depth].run(values);
    }
    return values;
  }
}
