"""Writing a bot as one ONNX file, from a raw position to its legal moves. No torch is needed.

Each game has a module here, named after it, whose `encode(game)` returns an `Encoding`.
"""

import json
from importlib import import_module, metadata
from importlib.util import find_spec

import onnx
from onnx import TensorProto, helper

from pm_agents.network import METADATA_KEY, BotFile, Network
from pm_env import InputError
from pm_env.core import Game
from pm_env.io import PathLike, write_atomic
from pm_train.onnx_export.encoding import Encoding, move_vectors, observation_vector
from pm_train.onnx_export.tensor import Tensor, serialise, stack, where

FORMAT_VERSION = 1
# Pinned: the onnx package defaults to its newest, which runtimes refuse until they catch up.
IR_VERSION, OPSET = 7, 13

_ILLEGAL_LOGIT = -1e30


def export_onnx(bot_file: BotFile, path: PathLike, temperature: float = 0.0) -> None:
    """Write the file. With a temperature, its probabilities are those of `easy` or `medium`."""
    network = bot_file.network
    encoding = encoding_of(network.game)
    legal = encoding.legal & encoding.possible[:, None]
    logits = where(legal, _logits(network, encoding) / (temperature or 1.0), _ILLEGAL_LOGIT)
    moves = where(legal[..., None], stack(list(encoding.moves.values())), -1)
    actions, columns = network.game.action_count, list(encoding.moves)
    outputs = {
        "probabilities": (
            where(legal, Tensor("Softmax", logits, axis=-1), 0),
            [actions],
            "How much the bot favours each action. An illegal one has 0, and so has every action "
            "of a position that is impossible or over",
        ),
        "legal": (legal.as_int32(), [actions], "1 for each legal action"),
        "moves": (
            moves.as_int32(),
            [actions, len(columns)],
            f"Each legal action as a move, and -1 for the rest: {'; '.join(columns)}",
        ),
    }
    model = build_model(encoding, outputs)
    model.doc_string = f"A bot for {network.game}. The metadata key {METADATA_KEY} describes it."
    description = {
        **{key: value for key, value in bot_file.metadata.items() if key != "architecture"},
        "format": "pm-env onnx",
        "format_version": FORMAT_VERSION,
        "observation_version": network.game.version,
        "temperature": temperature,
        "inputs": [each._asdict() for each in encoding.inputs],
        "outputs": [
            {"name": name, "shape": shape, "meaning": meaning}
            for name, (_, shape, meaning) in outputs.items()
        ],
        "actions": encoding.actions,
    }
    helper.set_model_props(model, {METADATA_KEY: json.dumps(description)})
    onnx.checker.check_model(model, full_check=True)
    write_atomic(path, model.SerializeToString())


def encoding_of(game: Game) -> Encoding:
    module = f"{__name__}.{game.name}"
    if find_spec(module) is None:
        raise InputError(f"{game.title} has no ONNX encoder: serve the bot with `pm-env bot`")
    encoding: Encoding = import_module(module).encode(game)
    return encoding


def build_model(
    encoding: Encoding, outputs: dict[str, tuple[Tensor, list[int], str]]
) -> onnx.ModelProto:
    """A model with these outputs: each a tensor, its shape without the batch, and its meaning."""
    nodes, constants = serialise({name: output[0] for name, output in outputs.items()})
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT32, ["batch", *shape], meaning)
        for name, shape, meaning, _ in encoding.inputs
    ]
    results = [
        helper.make_tensor_value_info(
            name, tensor.attributes.get("to", TensorProto.FLOAT), ["batch", *shape], meaning
        )
        for name, (tensor, shape, meaning) in outputs.items()
    ]
    return helper.make_model(
        helper.make_graph(nodes, "bot", inputs, results, constants),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="pm-env",
        producer_version=metadata.version("pm-env"),
    )


def _logits(network: Network, encoding: Encoding) -> Tensor:
    game, architecture = network.game, network.architecture

    def layer(part: str, index: int, values: Tensor) -> Tensor:
        if index > 0:
            values = Tensor(architecture.activation.title(), values)
        if part == "scorer" and index == len(architecture.scorer) - 2:
            # Trained logits can share an offset of hundreds, which would cost float32 its last
            # digits. Softmax does not see the offset, so it is taken out first.
            values = values - values.sum(1)[:, None] / game.action_count
        name = f"{part}.{index}"
        return values @ network.tensors[f"{name}.weight"].T + network.tensors[f"{name}.bias"]

    values = observation_vector(encoding, game.observation, architecture.observation)
    for index in range(len(architecture.trunk) - 1):
        values = layer("trunk", index, values)
    if not architecture.scorer:
        return values
    values = (
        layer("scorer", 0, move_vectors(encoding, game.move_features, architecture.move_features))
        + values[:, None]
    )
    for index in range(1, len(architecture.scorer) - 1):
        values = layer("scorer", index, values)
    return values.reshape(game.action_count)
