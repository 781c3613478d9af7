"""A bot file's network, run without torch. `architecture.py` describes it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit

from pm_agents.network.architecture import HEADS, Architecture
from pm_agents.network.dense import (
    ALIGNMENT,
    aligned_zeros,
    dense,
    line,
    padded,
    single,
    tiles,
    to_cache_line,
)
from pm_env import Inputs
from pm_env.core import Constants, Game, Modules, States, per_game
from pm_env.jit import (
    BLOCK,
    ActionLists,
    Counts,
    Floats,
    Ints,
    Logits,
    Sequences,
    Vector,
    Vectors,
    begin,
    claim,
    compiled,
    finish,
    kernel,
    most_workers,
    share_from_main,
)

# The columns of a table of layers.
_START, _INPUTS, _OUTPUTS = range(3)


class Network:
    """Weights, with the game that they were trained on. It is a policy."""

    def __init__(
        self, game: Game, architecture: Architecture, tensors: Mapping[str, Floats]
    ) -> None:
        self.game, self.architecture = architecture.fitted(game), architecture
        self.tensors = {name: np.array(tensors[name], np.float32) for name in architecture.shapes()}
        self._columns = self.game.observation.columns(architecture.observation)
        trunk = self._layers("trunk", self._columns)
        scorer = self._layers("scorer", self.game.move_features.columns(architecture.move_features))
        packed = [tiles(*layer) for layer in trunk + scorer[:-1]] + [
            line(*last) for last in scorer[-1:]
        ]
        self._weights = aligned_zeros(sum(map(len, packed)))
        np.concatenate(packed, out=self._weights)
        starts = np.cumsum([0, *map(len, packed[:-1])])
        widths = [
            (padded(weight.shape[1]), padded(weight.shape[0])) for weight, _ in trunk + scorer
        ]
        layers = np.column_stack([starts, widths]).astype(np.int64)
        self._trunk, self._scorer = np.split(layers, [len(trunk)])
        self._widest = padded(max(self.game.observation.size, *np.ravel(widths).tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.game, self.architecture, self.tensors)

    def __call__(self, inputs: Inputs) -> Logits:
        """The logits. To save memory, each position is encoded just before it is read."""
        game = inputs.game
        logits = np.zeros((len(inputs), game.action_count), np.float32)
        workers, width = most_workers(len(logits)), padded(game.move_features.size)
        features = np.empty((workers, game.action_count, width), np.float32)
        share_from_main(
            _kernels(game).run_network, len(logits),
            game.constants, inputs.information_states, inputs.action_lists,
            self._weights, self._trunk, self._scorer, self.architecture.activation == "tanh",
            features, np.empty((workers, 3 * self._widest + ALIGNMENT), np.float32), logits,
        )  # fmt: skip
        return logits

    def estimates(self, inputs: Inputs) -> dict[str, Floats]:
        """The output of each head that it has. A belief is in the units of its hidden fields."""
        found = {}
        for head in (head for head in HEADS if getattr(self.architecture, head)):
            values: Floats = inputs.observation[:, self._columns]
            for depth, (weight, bias) in enumerate(self._layers(head)):
                if depth:
                    tanh = self.architecture.activation == "tanh"
                    values = np.tanh(values) if tanh else np.maximum(values, 0)
                values = values @ weight.T + bias
            found[head] = expit(values) if head == "belief" else values
        return found

    def _layers(self, part: str, columns: Ints | None = None) -> list[tuple[Floats, Floats]]:
        """Weights and biases. With `columns`, the first is spread to read whole vectors."""
        names = (f"{part}.{index}" for index in range(len(getattr(self.architecture, part)) - 1))
        layers: list[tuple[Floats, Floats]] = [
            (self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]) for name in names
        ]
        if layers and columns is not None:
            weight, bias = layers[0]
            spread = np.zeros((len(weight), columns.max() + 1), np.float32)
            spread[:, columns] = weight
            layers[0] = spread, bias
        return layers


@compiled
def _activate(values: Vector, out: Vector, count: int, tanh: bool) -> None:
    if tanh:
        for index in range(count):
            out[index] = math.tanh(values[index])
    else:
        for index in range(count):
            out[index] = max(values[index], np.float32(0))


@compiled
def _forward(weights: Vector, layers: Ints, tanh: bool, values: Vector, out: Vector) -> None:
    """Run `values`, which is overwritten, through the layers."""
    for depth in range(len(layers)):
        layer = layers[depth]
        if depth > 0:
            _activate(out, values, layer[_INPUTS], tanh)
        dense(weights[layer[_START] :], values, layer[_INPUTS], out, layer[_OUTPUTS])


class _Kernels:
    def __init__(self, modules: Modules) -> None:
        encoder, move_encoder = modules.encoder, modules.move_encoder

        @kernel
        def run_network(
            calls: Counts,
            claims: Counts,
            worker: int,
            workers: int,
            constants: Constants,
            states: States,
            action_lists: ActionLists,
            weights: Vector,
            trunk: Ints,
            scorer: Ints,
            tanh: bool,
            all_features: Sequences,
            all_scratch: Vectors,
            out: Logits,
        ) -> None:
            features, scratch = all_features[worker], all_scratch[worker]
            rules, room, widest = (
                constants[0],
                scratch[to_cache_line(scratch) :],
                (len(scratch) - ALIGNMENT) // 3,
            )
            left, right, context = room[:widest], room[widest:], room[2 * widest :]

            def run_row(row: int) -> None:
                state, logits, count = states[row], out[row], action_lists[row, 0]
                if count <= 1:
                    return
                legal = action_lists[row, 1 : 1 + count]
                for index in range(len(left)):
                    left[index] = 0
                encoder.observe(rules, state, state.to_move, left)
                _forward(weights, trunk, tanh, left, context)
                if len(scorer) == 0:
                    for action in legal:
                        logits[action] = context[action]
                    return
                inputs, width = scorer[0, _INPUTS], scorer[0, _OUTPUTS]
                for move in range(count):
                    described = features[move]
                    for index in range(len(described)):
                        described[index] = 0
                move_encoder.describe_moves(rules, state, legal, features)
                for move in range(count):
                    dense(weights[scorer[0, _START] :], features[move], inputs, right, width)
                    for index in range(width):
                        right[index] += context[index]
                    for depth in range(1, len(scorer) - 1):
                        layer = scorer[depth]
                        _activate(right, left, layer[_INPUTS], tanh)
                        dense(
                            weights[layer[_START] :], left, layer[_INPUTS], right, layer[_OUTPUTS]
                        )
                    _activate(right, left, scorer[-1, _INPUTS], tanh)
                    logits[legal[move]] = single(
                        weights[scorer[-1, _START] :], left, scorer[-1, _INPUTS]
                    )

            begin(calls, claims, worker)
            blocks_done = 0
            for attempt in range(-(-len(states) // BLOCK)):
                first, last = claim(claims, worker, workers, attempt, len(states))
                blocks_done += last > first
                for place in range(first, last):
                    run_row(place)
            finish(calls, claims, worker, blocks_done)

        self.run_network = run_network


_kernels = per_game(_Kernels)
