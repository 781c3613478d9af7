"""A bot file's network as a graph."""

import onnx

from pm_agents.network import BotFile, Network
from pm_train.onnx_export.encoding import Encoding, encoding_of, move_vectors, observation_vector
from pm_train.onnx_export.model import Output, bot_model
from pm_train.onnx_export.tensor import Tensor, where

_HEAD_MEANINGS = {
    "value": "The value head's estimate for each player, clockwise from the mover",
    "belief": "The belief head's guess at each number of the hidden fields {hidden}",
}


def network_model(bot_file: BotFile, temperature: float) -> onnx.ModelProto:
    network = bot_file.network
    game, architecture = network.game, network.architecture
    encoding = encoding_of(game)
    seen = observation_vector(encoding, game.observation, architecture.observation)
    encoding = encoding.for_reading([seen])
    heads = {}
    for head, meaning in _HEAD_MEANINGS.items():
        if widths := getattr(architecture, head):
            values = _perceptron(network, head, seen)
            values = Tensor("Sigmoid", values) if head == "belief" else values
            heads[head] = Output(
                where(encoding.playable().any()[:, None], values, 0),
                widths[-1:],
                meaning.format(hidden=", ".join(architecture.hidden)),
            )
    notes = {"recipe": bot_file.recipe, "strength": bot_file.strength}
    logits = _logits(network, encoding, seen)
    return bot_model(game, encoding, logits, temperature, heads=heads, notes=notes)


def _logits(network: Network, encoding: Encoding, seen: Tensor) -> Tensor:
    game, architecture = network.game, network.architecture
    context = _perceptron(network, "trunk", seen)
    if not architecture.scorer:
        return context
    moves = move_vectors(encoding, game.move_features, architecture.move_features)
    values = _layer(network, "scorer", 0, moves) + context[:, None]
    return _perceptron(network, "scorer", values, first=1).reshape(game.action_count)


def _perceptron(network: Network, part: str, values: Tensor, first: int = 0) -> Tensor:
    for index in range(first, len(getattr(network.architecture, part)) - 1):
        values = _layer(network, part, index, values)
    return values


def _layer(network: Network, part: str, index: int, values: Tensor) -> Tensor:
    architecture, name = network.architecture, f"{part}.{index}"
    if index > 0:
        values = Tensor(architecture.activation.title(), values)
    if part == "scorer" and index == len(architecture.scorer) - 2:
        # Trained logits can share an offset of hundreds, which would cost float32 its last
        # digits. Softmax does not see the offset, so it is taken out first.
        values = values - values.sum(1)[:, None] / network.game.action_count
    return values @ network.tensors[f"{name}.weight"].T + network.tensors[f"{name}.bias"]
