"""The JavaScript library's networks that read hands or have a critic, held equal to Python's."""

import numpy as np
import pytest

import pm_agents
from js_tools import answers, mover_views, run_suite, write_json, write_package
from pm_agents.bots.bot import read_turn
from pm_agents.network.botfile import BotFile
from pm_agents.network.inference import Network
from pm_agents.network.packing import layers_of
from pm_app.web.examples import real_positions
from pm_app.web.exportable import Exportable
from pm_env import Batch
from pm_env.core import states
from pm_env.registry import make_game
from random_networks import network_with_every_part
from settings import SETTINGS

pytestmark = pytest.mark.slow

WITH_HANDS = [
    *({"players": players} for players in (2, 3, 4)),
    {"game": "plus_minus", "players": 2, "pieces": 1, "target": 9, "games": 1},
    *(SETTINGS[name] for name in ("plus_minus-mini", "sprint", "plus_minus-v1")),
    SETTINGS["plus_minus-limits"],
]
WITHOUT_HANDS = [SETTINGS[name] for name in ("stacks-neighbours", "stacks-wrong", "make_thirteen")]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return write_package(tmp_path_factory.mktemp("package"), Exportable("greedy"))


def saved_networks(folder, settings):
    for seed, setting in enumerate(settings):
        options, path = dict(setting), folder / f"{seed}.safetensors"
        game = make_game(options.pop("game", None), **options)
        BotFile(network_with_every_part(game, seed), half=seed % 3 == 0).save(path)
        yield str(path), BotFile.load(path).network


def views_of_every_kind(game, count):
    return [*mover_views(game.changed(1), count), *mover_views(game.changed(0), count // 3, 1)]


def reading_of(network, view):
    """Each step from a view to its logits."""
    inputs = Batch.holding(network.game, read_turn(view)[1]).inputs()
    clues, beliefs = inputs.clues(), network.estimates(inputs)["hands"]
    moves = inputs.believed_moves(beliefs)
    steps = {
        "opponents": clues.opponents,
        "clues": clues.features,
        "prior": inputs.prior,
        "beliefs": beliefs,
        "features": moves.features,
    }
    if len(moves.actions) > 1:
        steps["logits"] = network(inputs)[0, moves.actions]
    return {"view": view} | {name: it.ravel().tolist() for name, it in steps.items()}


def judgement_of(network, state):
    game, shape = network.game, network.architecture
    [seen] = states.observe_all(game, state, np.zeros(1, np.int64))
    hidden = seen[game.observation.size :]
    read = seen[game.observation.columns(shape.observation)]
    values = np.concatenate([read, hidden[game.hidden.columns(shape.revealed)]])
    for depth, (weight, bias) in enumerate(layers_of(shape, network.tensors, "critic")):
        if depth:
            values = np.tanh(values) if shape.activation == "tanh" else np.maximum(values, 0)
        values = weight @ values + bias
    position = game.changed(len(game.versions) - 1).notation.position(state)
    return {"position": position, "hidden": hidden.tolist(), "values": values.tolist()}


def test_clues_beliefs_features_and_logits_are_pythons(node, package, tmp_path):
    groups = {
        path: [reading_of(network, view) for view in views_of_every_kind(network.game, 60)]
        for path, network in saved_networks(tmp_path, WITH_HANDS)
    }
    for cases in groups.values():
        assert np.mean([case["beliefs"] != case["prior"] for case in cases]) > 0.5
    run_suite(node, "reading", PACKAGE=package, CASES=write_json(tmp_path / "cases", groups))


def test_hidden_fields_and_the_critics_values_are_pythons(node, package, tmp_path):
    groups = {
        path: [judgement_of(network, state) for state in real_positions(network.game, 60)]
        for path, network in saved_networks(tmp_path, WITH_HANDS + WITHOUT_HANDS)
    }
    run_suite(node, "critic", PACKAGE=package, CASES=write_json(tmp_path / "cases", groups))


def test_bots_that_read_hands_rank_moves_as_in_python(node, package, tmp_path):
    networks = dict(saved_networks(tmp_path, WITH_HANDS[:3]))
    # Evidence far beyond the bound would overflow without it.
    path, network = next(iter(networks.items()))
    extreme = {"hand_reader.0.bias": 1e4 * network.tensors["hand_reader.0.bias"]}
    BotFile(Network(network.game, network.architecture, network.tensors | extreme)).save(path)
    groups = [
        answers(pm_agents.load(path), views_of_every_kind(network.game, 90), source=path)
        for path, network in networks.items()
    ]
    run_suite(node, "agreement", PACKAGE=package, CASES=write_json(tmp_path / "cases", groups))


def test_the_calls_of_a_search_allocate_nothing(node, package, tmp_path):
    paths = list(dict(saved_networks(tmp_path, [WITH_HANDS[0], WITHOUT_HANDS[0], WITH_HANDS[2]])))
    run_suite(node, "allocation", PACKAGE=package, CASES=write_json(tmp_path / "cases", paths))
