"""A policy network, run without torch.

The *trunk* is a perceptron over the observation. Without a *scorer*, its outputs are the actions'
logits. A scorer is a second perceptron, run on each legal move's features with the trunk's outputs
added into its first layer; its one output is that move's logit. Neither's last layer is activated.
"""

import math
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from pm_agents.bot import Bot
from pm_agents.dense import aligned_zeros, dense, padded, tiles
from pm_env.chance import random_fraction
from pm_env.compiler import Array, compiled, kernel
from pm_env.errors import InputError
from pm_env.game import AnyGame, Encoder, Engine, MoveEncoder
from pm_env.schema import Schema, Whole, require
from pm_env.states import ONLY_ROW, legal_actions

MAX_WIDTH = 4096
MAX_LAYERS = 16

Widths = Annotated[
    list[Annotated[Whole, Field(ge=1, le=MAX_WIDTH)]], Field(max_length=MAX_LAYERS + 1)
]

# The columns of a table of layers.
_START, _INPUTS, _OUTPUTS = range(3)


class Architecture(Schema):
    """Each perceptron's widths, from its inputs to its outputs."""

    trunk: Widths
    scorer: Widths = Field(default_factory=list)
    activation: Literal["relu", "tanh"] = "relu"

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every tensor, in the order that they are used."""
        shapes: dict[str, tuple[int, ...]] = {}
        for part, widths in (("trunk", self.trunk), ("scorer", self.scorer)):
            for index, (inputs, outputs) in enumerate(pairwise(widths)):
                shapes[f"{part}.{index}.weight"] = (outputs, inputs)
                shapes[f"{part}.{index}.bias"] = (outputs,)
        return shapes

    def check(self, game: AnyGame) -> None:
        """Refuse widths that do not fit the game or each other."""
        trunk, scorer = self.trunk, self.scorer
        reads = len(trunk) >= 2 and trunk[0] in (game.observation.size, game.summary_size)
        require(reads, "architecture.trunk", f"it does not read the observation of {game}")
        if scorer:
            fits = len(scorer) >= 3 and scorer[:2] == [game.move_features.size, trunk[-1]]
            require(fits and scorer[-1] == 1, "architecture.scorer", f"it does not fit {game}")
        else:
            wanted = game.action_count
            require(trunk[-1] == wanted, "architecture.trunk", f"it must give {wanted} logits")


class Network:
    """Weights, with the game that they were trained on."""

    def __init__(
        self, game: AnyGame, architecture: Architecture, tensors: Mapping[str, Array]
    ) -> None:
        architecture.check(game)
        self.game, self.architecture = game, architecture
        self.tensors = {name: np.array(tensors[name], np.float32) for name in architecture.shapes()}
        ordered = list(self.tensors.values())
        weights = ordered[::2]
        packed = [tiles(w, b) for w, b in zip(weights, ordered[1::2], strict=True)]
        self._weights = aligned_zeros(sum(map(len, packed)))
        np.concatenate(packed, out=self._weights)
        starts = np.cumsum([0, *map(len, packed[:-1])])
        widths = [(padded(weight.shape[1]), padded(weight.shape[0])) for weight in weights]
        layers = np.column_stack([starts, widths]).astype(np.int64)
        self._trunk, self._scorer = np.split(layers, [len(architecture.trunk) - 1])
        self._widest = padded(max(game.observation.size, *architecture.trunk, *architecture.scorer))

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.game, self.architecture, self.tensors)

    def choose(
        self, game: AnyGame, states: Array, rows: Array, rngs: Array, temperature: float
    ) -> Array:
        """An action for each of `states[rows]`: the best, or with a temperature, a sample."""
        logits = np.empty((1, game.action_count), np.float32)
        return self._run(game, states, rows, rngs, temperature, logits)

    def probabilities(self, game: AnyGame, states: Array, rows: Array, temperature: float) -> Array:
        """The chance of every action, as (rows, actions)."""
        logits = np.full((len(rows), game.action_count), -np.inf, np.float32)
        self._run(game, states, rows, np.zeros((len(states), 1), np.uint64), 0, logits)
        weights = np.exp((logits - logits.max(axis=1, keepdims=True)) / temperature, dtype=float)
        chances: Array = weights / weights.sum(axis=1, keepdims=True)
        return chances

    def _run(
        self, game: AnyGame, states: Array, rows: Array, rngs: Array, heat: float, logits: Array
    ) -> Array:
        actions = np.empty(len(rows), np.int64)
        features = np.empty((game.action_count, padded(game.move_features.size)), np.float32)
        _runner(game.engine, game.encoder, game.move_encoder)(
            game.table, states, rows, rngs, float(heat),
            self._weights, self._trunk, self._scorer, self.architecture.activation == "tanh",
            np.empty(game.action_count, np.int16), features, aligned_zeros(3, self._widest),
            logits, actions,
        )  # fmt: skip
        return actions


class NetworkBot(Bot):
    """Plays a network's best move, or with a temperature, samples from it."""

    def __init__(
        self, name: str, network: Network, temperature: float = 0.0, seed: int | None = None
    ) -> None:
        super().__init__(name, seed)
        self._network, self._temperature = network, temperature

    def _network_for(self, game: AnyGame) -> Network:
        return self._network

    def _check(self, game: AnyGame) -> None:
        self._seen_as(game)

    def _seen_as(self, game: AnyGame) -> AnyGame:
        trained = self._network_for(game).game
        try:
            return game.as_played_by(trained)
        except InputError as error:
            raise InputError(f"{self.name} cannot play this game: {error}") from None

    def _choose(self, game: AnyGame, states: Array, rows: Array, rngs: Array) -> Array:
        network = self._network_for(game)
        return network.choose(self._seen_as(game), states, rows, rngs, self._temperature)

    def _probabilities(self, game: AnyGame, state: Array, rng: Array) -> Array:
        network, seen = self._network_for(game), self._seen_as(game)
        chances = network.probabilities(seen, state, ONLY_ROW, self._temperature or 1.0)
        return chances[0, legal_actions(game, state)]


@compiled
def _activate(values: Array, out: Array, count: int, tanh: bool) -> None:
    if tanh:
        for index in range(count):
            out[index] = math.tanh(values[index])
    else:
        for index in range(count):
            out[index] = max(values[index], np.float32(0))


@compiled
def _forward(weights: Array, layers: Array, tanh: bool, values: Array, out: Array) -> None:
    """Run `values`, which is overwritten, through the layers."""
    for depth in range(len(layers)):
        layer = layers[depth]
        if depth > 0:
            _activate(out, values, layer[_INPUTS], tanh)
        dense(weights[layer[_START] :], values, layer[_INPUTS], out, layer[_OUTPUTS])


@compiled
def _sample(logits: Array, legal: Array, temperature: float, rng: Array) -> int:
    """The action with the largest logit, after Gumbel noise if there is a temperature."""
    best, best_value = int(legal[0]), -math.inf
    for action in legal:
        value = float(logits[action])
        if temperature > 0:
            value -= temperature * math.log(-math.log(random_fraction(rng)))
        if value > best_value:
            best, best_value = action, value
    return best


@cache
def _runner(engine: Engine, encoder: Encoder, move_encoder: MoveEncoder) -> Any:
    @kernel
    def run_network(
        table: Array,
        states: Array,
        rows: Array,
        rngs: Array,
        temperature: float,
        weights: Array,
        trunk: Array,
        scorer: Array,
        tanh: bool,
        legal: Array,
        features: Array,
        scratch: Array,
        all_logits: Array,
        out: Array,
    ) -> None:
        """`all_logits` has a row for each of `rows`, or a single one to reuse."""
        rules, left, right, context = table[0], scratch[0], scratch[1], scratch[2]
        for place, row in enumerate(rows):
            state, logits = states[row], all_logits[min(place, len(all_logits) - 1)]
            count = engine.legal_actions(rules, state, legal)
            if count == 1:
                out[place], logits[legal[0]] = legal[0], 0
                continue
            for index in range(len(left)):
                left[index] = 0
            encoder.observe(rules, state, state.to_move, left)
            _forward(weights, trunk, tanh, left, context)
            if len(scorer) == 0:
                for index in range(count):
                    logits[legal[index]] = context[legal[index]]
            else:
                inputs, width = scorer[0, _INPUTS], scorer[0, _OUTPUTS]
                for move in range(count):
                    for index in range(inputs):
                        features[move, index] = 0
                move_encoder.describe_moves(rules, state, legal[:count], features)
                for move in range(count):
                    dense(weights[scorer[0, _START] :], features[move], inputs, right, width)
                    for index in range(width):
                        right[index] += context[index]
                    _activate(right, left, width, tanh)
                    _forward(weights, scorer[1:], tanh, left, right)
                    logits[legal[move]] = right[0]
            out[place] = _sample(logits, legal[:count], temperature, rngs[row])

    return run_network
