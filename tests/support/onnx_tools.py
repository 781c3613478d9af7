"""Real positions, and calling an exported ONNX file on them as its metadata says to."""

import json
from itertools import count, islice

import numpy as np
import onnxruntime

from bot_tools import architecture_of, summary_size
from pm_agents.bots.policy_bot import NetworkBot
from pm_agents.network.botfile import BotFile
from pm_agents.network.inference import Network
from pm_env.core import states
from settings import is_over, random_play, started


def real_views(setting, number):
    """Movers' views from random matches."""

    def views():
        for seed in count():
            env = started(setting, seed)
            yield from (env.view() for _ in random_play(env, seed) if not is_over(env))

    return list(islice(views(), number))


def random_bot(game, scorer=True):
    """Weights large enough that every input shows in the probabilities."""
    if scorer:
        widths = [game.move_features.size, 24, 16, 1]
        architecture = architecture_of(game, trunk=[summary_size(game), 32, 24], scorer=widths)
    else:
        widths = [game.observation.size, 32, 32, game.action_count]
        architecture = architecture_of(game, trunk=widths, activation="tanh")
    rng, shapes = np.random.default_rng(0), architecture.shapes().items()
    tensors = {name: rng.normal(size=shape) * 2 / shape[-1] ** 0.5 for name, shape in shapes}
    return BotFile(Network(game, architecture, tensors))


def ranked(network, views, temperature=0.0):
    """(views, actions): the probabilities that `bot.rank` gives."""
    game, bot = network.game, NetworkBot("bot", network, temperature)
    chances = np.zeros((len(views), game.action_count))
    for row, view in zip(chances, views, strict=True):
        state, ranking = game.notation.read_view(view)[0], bot.rank(view)
        moves = [entry["move"] for entry in ranking]
        for action in states.legal_actions(game, state):
            row[action] = ranking[moves.index(game.notation.move_of(state, action))]["probability"]
    return chances


def open_session(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)


def description_of(session):
    return json.loads(session.get_modelmeta().custom_metadata_map["pm_env"])


def feeds(inputs, views):
    """Each input is the view's key of the same name, padded."""
    arrays = {}
    for each in inputs:
        name = each["name"]
        array = arrays[name] = np.full((len(views), *each["shape"]), each["padding"] or 0, np.int32)
        for row, view in enumerate(views):
            value = [view["top_card"]] if name == "played" and "top_card" in view else view[name]
            if array.ndim == 1:
                array[row] = value == "face_down" if name == "source" else value
            elif array.ndim == 2:
                array[row, : len(value)] = value
            else:
                for seat, cards in enumerate(value):
                    array[row, seat, : len(cards)] = [-1 if c is None else c for c in cards]
    return arrays


def run(session, arrays, batch=250):
    """Every output, by name."""
    size = len(next(iter(arrays.values())))
    parts = [
        session.run(None, {name: array[first : first + batch] for name, array in arrays.items()})
        for first in range(0, size, batch)
    ]
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True))


def ask(path, views):
    session = open_session(path)
    return run(session, feeds(description_of(session)["inputs"], views))
