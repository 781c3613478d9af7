"""The JavaScript library, as `--format js` writes it, held equal to Python."""

import copy
import json
import random
from itertools import islice

import numpy as np
import pytest
import safetensors.numpy

import pm_agents
from bot_tools import architecture_of, summary_size
from js_tools import run_suite, stand_in_champion, write_json, write_package
from pm_agents.bots.bot import read_turn
from pm_agents.bots.champions import LEVELS
from pm_agents.bots.policy_bot import NetworkBot
from pm_agents.network.botfile import BotFile
from pm_agents.network.inference import Network
from pm_app.web import exportable
from pm_app.web.examples import real_positions
from pm_env import InputError, Replay
from pm_env.core import states
from pm_env.envs.batch import has_choices
from pm_env.registry import make_game
from settings import ROOT, SAMPLES, SETTINGS, advanced

POSITIONS = 10_000
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    3,
    7,
    25,
    26,
    1000,
    2.5,
    4.0,
    "+5",
    "−3",
    "x",
    "",
    [],
    [0],
    {},
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    return write_package(folder, stand_in_champion(folder))


def random_network(game, seed):
    """Every kind of architecture in turn, with weights large enough that each input shows."""
    reads = game.observation.size if seed % 3 else summary_size(game)
    scorer = [game.move_features.size, 18, 9, 1] if seed % 4 else []
    trunk = [reads, 21, 18 if scorer else game.action_count]
    shape = architecture_of(game, trunk=trunk, scorer=scorer, activation=("relu", "tanh")[seed % 2])
    rng, sizes = np.random.default_rng(seed), shape.shapes().items()
    return Network(game, shape, {k: rng.normal(size=s) * 2 / s[-1] ** 0.5 for k, s in sizes})


def real_views(game, count, seed=0):
    """Movers' views. Where a view may give only its top card, every fifth does."""
    for index, state in enumerate(real_positions(game, count, seed)):
        view = game.notation.view(state, int(state["to_move"][0]))
        if index % 5 == 4 and view.get("played"):
            view["top_card"] = view.pop("played")[-1]
        yield view


def answers(bot, views, **source):
    """What the JavaScript bot loaded from `source` must say."""
    return source | {"cases": [{"view": view, "ranking": bot.rank(view)} for view in views]}


def game_of(setting):
    options = dict(setting)
    return make_game(options.pop("game", None), **options)


def test_rules_reproduce_the_recorded_playthroughs(node, package):
    run_suite(node, "playthroughs", PACKAGE=package)


def test_exported_bot_agrees_with_python_on_ten_thousand_real_positions(node, package, tmp_path):
    """An export must not disagree with the trained model."""
    groups = []
    for seed, game in enumerate(map(game_of, SETTINGS.values())):
        count = POSITIONS // 8 if has_choices(game) and game.observation.size < 600 else 60
        path, level = tmp_path / f"{seed}.safetensors", list(LEVELS)[seed % len(LEVELS)]
        BotFile(random_network(game, seed)).save(path)
        bot = NetworkBot("bot", BotFile.load(path).network, LEVELS[level])
        views = real_views(game, count, seed)
        groups.append(answers(bot, views, source=str(path), options={"difficulty": level}))
    assert sum(len(group["cases"]) for group in groups) >= POSITIONS
    run_suite(node, "agreement", PACKAGE=package, CASES=write_json(tmp_path / "cases", groups))


def test_other_bots_agree_with_python(node, package, tmp_path):
    groups = [
        answers(pm_agents.load(name), real_views(game_of(setting), 30), source=name)
        for name in exportable.PORTED
        for setting in SETTINGS.values()
    ]
    # A network that never met WRONG, in a file that holds a tensor of its own.
    file = BotFile(random_network(make_game(rules="neighbours", players=3), 1))
    tensors = file.network.tensors | {"critic.0.bias": np.zeros(3, np.float64)}
    path = tmp_path / "bot.safetensors"
    safetensors.numpy.save_file(tensors, path, {"pm_env": json.dumps(file.metadata)})
    views = real_views(make_game(rules="neighbours", players=3, mistakes=True), 100)
    groups.append(answers(pm_agents.load(path), views, source=str(path)))
    run_suite(node, "agreement", PACKAGE=package, CASES=write_json(tmp_path / "cases", groups))


def test_exported_champion_covers_every_player_count(node, tmp_path):
    champion = exportable.find("champion")
    assert {game.players for game in champion.games if game.name == "plus_minus"} == {2, 3, 4}
    views = [view for game in champion.games for view in real_views(game, 40)]
    cases = write_json(tmp_path / "cases", [answers(pm_agents.load("champion"), views)])
    run_suite(node, "agreement", PACKAGE=write_package(tmp_path, champion), CASES=cases)


def mutated(data, rng):
    """A copy with one key or item changed, removed, repeated or respelled."""
    data = parent = copy.deepcopy(data)
    while True:
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key]) or rng.random() < 0.15:
            break
        parent = parent[key]
    change = rng.randrange(5)
    if change == 0:
        del parent[key]
    elif change == 1 and isinstance(parent, list):
        parent.insert(rng.randrange(len(parent)), parent[key])
    elif change == 1:
        parent[key.upper()] = parent.pop(key)
    elif change == 2 and type(parent[key]) is int:
        parent[key] += rng.choice([-1, 1])
    else:
        parent[key] = rng.choice(ODD_VALUES)
    return data


def verdict(read, data):
    try:
        return {"input": data, "result": read(data)}
    except InputError as error:
        return {"input": data, "refusal": str(error)}


def test_readers_accept_and_refuse_what_python_does(node, package, tmp_path):
    rng, cases = random.Random(0), {"views": [], "replays": [], "rules": []}
    for name in ("plus_minus-standard", "sprint", "stacks-neighbours", "make_thirteen"):
        game = game_of(SETTINGS[name])
        replay = advanced(SETTINGS[name], 30).replay().to_json()
        for view in real_views(game, 400):
            view = mutated(view, rng)
            cases["views"].append(verdict(lambda it: states.legal_moves(*read_turn(it)), view))
        for _ in range(150):
            broken = mutated(replay, rng)
            cases["replays"].append(verdict(lambda it: Replay.from_json(it).to_json(), broken))
            rules = mutated(game.rules_json, rng)
            cases["rules"].append(verdict(lambda it: make_game(rules=it).rules_json, rules))
    for group in cases.values():
        assert 0.1 < np.mean(["result" in case for case in group]) < 0.9
    files = [*ROOT.glob("configs/rules/*.toml"), SAMPLES / "rules-v1.toml"]
    cases["rules_files"] = {str(path): make_game(rules=path).rules_json for path in files}
    run_suite(node, "readers", PACKAGE=package, CASES=write_json(tmp_path / "cases", cases))


def test_damaged_and_outsize_input_is_refused_under_a_memory_cap(node, package):
    bot = package.parent / "0.safetensors"
    run_suite(node, "damage", "--max-old-space-size=160", PACKAGE=package, BOT=bot)


def test_public_interface(node, package, tmp_path):
    run_suite(
        node, "interface", PACKAGE=package, BOT=package.parent / "0.safetensors", OUT=tmp_path
    )
    replays = sorted(tmp_path.glob("*.json"))
    assert len(replays) == 2
    for path in replays:
        written = json.loads(path.read_text())
        replay = Replay.from_json(written["replay"])
        assert (replay.totals, replay.to_json()) == (written["totals"], written["replay"])
        assert [view for view, _ in islice(replay.steps(), 50)] == written["views"]


def test_type_declarations_fit_a_strict_typescript_caller(node, package):
    caller = package.parent / "caller.mts"
    caller.write_text((ROOT / "tests" / "js" / "caller.mts").read_text())
    flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"]
    compiler = ROOT / "node_modules" / "typescript" / "bin" / "tsc"
    assert node(compiler, *flags, "--skipDefaultLibCheck", caller, cwd=package.parent) == ""


def test_runs_in_a_page_a_worker_and_a_vite_build_under_a_strict_policy(node, chromium, package):
    run_suite(node, "hosts", PACKAGE=package, CHROMIUM=chromium)
