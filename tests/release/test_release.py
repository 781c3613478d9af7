"""What programs written against release 0.1.0 rely on. These tests and their record never change.

They use public names only. `0.1.0.json` was written by running this file on that release.
"""

import hashlib
import inspect
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import pettingzoo
import pytest
import typer

import pm_agents
import pm_env
import pm_env.registry
import pm_train
from pm_app.cli import app

RECORD = Path(__file__).with_name("0.1.0.json")
SAMPLES = Path(__file__).parents[1] / "samples"
SETTINGS = {
    "plus_minus 2": {"game": "plus_minus", "players": 2},
    "plus_minus 3": {"game": "plus_minus", "players": 3, "reward": "margin"},
    "plus_minus 4": {"game": "plus_minus", "players": 4, "games": 2, "reward": "score"},
    "mini": {"rules": "mini", "games": 3},
    "large pack": {"pack": {-2: 3, 1: 30, 3: 30, 7: 20}, "hand_size": 20, "pieces": 6, "games": 2},
    "factors 2": {"game": "stacks", "players": 2, "max_moves": 150},
    "neighbours 5": {"rules": "neighbours", "players": 5, "reward": "margin"},
    "wrong 3": {"rules": "basic", "players": 3, "mistakes": True, "max_moves": 100},
    "large stacks": {"highest": 40, "sets": 8, "players": 4, "max_moves": 120},
}
LIST_EXPORTS = """
const library = await import(process.argv[1]);
const members = (it) => [it, Object.getPrototypeOf(it)].flatMap(Object.getOwnPropertyNames);
console.log(JSON.stringify({
  exports: Object.keys(library),
  bot: members(await library.loadBot()),
  match: members(library.newMatch()),
}));
"""
DECLARED_IN_JS = {
    "bot": ["act", "name", "rank"],
    "match": "legalMoves names over play replay scores steps toMove totals view winners".split(),  # noqa: SIM905
}


def parameters(function):
    """Each parameter as [name, kind, default]."""
    return [
        [name, str(each.kind), "required" if each.default is each.empty else repr(each.default)]
        for name, each in inspect.signature(function).parameters.items()
    ]


def python_surface():
    named = {"pm_env.registry.make_game": pm_env.registry.make_game}
    for package in (pm_env, pm_agents, pm_train):
        named |= {f"{package.__name__}.{name}": getattr(package, name) for name in package.__all__}
    surface = {}
    for name, value in named.items():
        surface[name] = parameters(value) if inspect.isfunction(value) else []
        ours = [base for base in getattr(value, "__mro__", ()) if base.__module__[:3] == "pm_"]
        for member in {key for base in ours for key in vars(base) if not key.startswith("_")}:
            found = getattr(value, member, None)
            surface[f"{name}.{member}"] = parameters(found) if callable(found) else []
        for field in getattr(value, "model_fields", ()):
            surface[f"{name}.{field}"] = []
    return surface | {"pm_train.BatchVecEnv": parameters(pm_train.BatchVecEnv)}


def command_surface():
    return {
        name: {
            spelling: [each.param_type_name, each.required, each.multiple, repr(each.default)]
            for each in command.params
            for spelling in (*each.opts, *each.secondary_opts)
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def export(kind, out, *options):
    command = [sys.executable, "-m", "pm_app", "export", *options, "--format", kind, "--out", out]
    subprocess.run(command, check=True, capture_output=True)


def onnx_surface(game, folder):
    out = folder / f"{game}.onnx"
    export("onnx", out, SAMPLES / f"bot-{game}-v1.safetensors")
    model = onnx.load(out)
    metadata = json.loads(model.metadata_props[0].value)

    def described(values):
        kinds = {value.name: value.type.tensor_type for value in values}
        return {
            name: [kind.elem_type, *(axis.dim_param or axis.dim_value for axis in kind.shape.dim)]
            for name, kind in kinds.items()
        }

    return {
        "inputs": described(model.graph.input),
        "outputs": described(model.graph.output),
        "padding": {each["name"]: each["padding"] for each in metadata["inputs"]},
        "metadata": sorted(metadata),
    }


def javascript_surface(folder):
    export("js", folder / "exported", "greedy")
    entry = (folder / "exported" / "index.js").as_uri()
    return json.loads(
        subprocess.check_output(["node", "--input-type=module", "-e", LIST_EXPORTS, entry])
    )


def digest(things):
    summary = hashlib.sha256()
    for thing in things:
        if isinstance(thing, np.ndarray):
            summary.update(f"{thing.dtype}{thing.shape}".encode() + thing.tobytes())
        else:
            summary.update(json.dumps(thing).encode())
    return summary.hexdigest()[:16]


def nth_legal(mask, turn):
    legal = np.flatnonzero(mask)
    return legal[turn * 7 % len(legal)]


def aec_episodes(setting):
    env = pm_env.make(**setting)
    for seed in (1, None):
        env.reset(seed=seed)
        for turn, agent in enumerate(env.agent_iter()):
            seen, reward, terminated, truncated, info = env.last()
            yield from (*seen.values(), env.state(), env.view(), env.position())
            yield [agent, reward, terminated, truncated, info]
            env.step(None if terminated else nth_legal(seen["action_mask"], turn))
        yield env.replay().to_json()
    view = next(env.replay().steps())[0]
    env.reset(seed=2, options={"view": view})
    yield env.position()


def batch_steps(setting, size=24):
    batch = pm_env.make_batch(**setting, size=size, seed=1)
    for seed in (None, None, 2):
        yield from batch.reset(seed)
        for _ in range(130):
            actions = batch.random_actions()
            yield from (actions, *batch.step(actions))
        yield batch.view(3)


def single_seat_episodes(setting):
    env = pm_env.make_single_seat(**setting)
    for seed in (1, None):
        observation, info = env.reset(seed=seed)
        turn, terminated = 0, False
        while not terminated:
            yield from (observation, env.action_masks(), [info["seat"], info["total"]])
            step = env.step(nth_legal(env.action_masks(), turn := turn + 1))
            observation, reward, terminated, _, info = step
            yield reward


def sb3_steps():
    env = pm_train.BatchVecEnv(size=8, players=3, opponents=["greedy", "random"], seed=1)
    yield env.reset()
    for turn in range(120):
        yield from env.step(np.array([nth_legal(mask, turn) for mask in env.action_masks()]))[:3]


def gymnasium_vector_steps():
    wrappers = [gymnasium.wrappers.RecordEpisodeStatistics]
    envs = gymnasium.make_vec("pm_env/plus_minus-v0", 3, wrappers=wrappers, games=1)
    yield envs.reset(seed=1)[0]
    for turn in range(30):
        masks = envs.call("action_masks")
        yield from envs.step([nth_legal(mask, turn) if mask.any() else 0 for mask in masks])[:3]


def yardstick_results():
    for game in ("plus_minus", "stacks"):
        for pair, deals in ((["greedy", "random"], 40), (["rollout", "greedy"], 1)):
            [pairing] = pm_agents.evaluate(pair, game=game, players=3, deals=deals, seed=5).pairings
            yield [round(pairing.win_share.value, 9), round(pairing.margin.value, 9)]
        env = pm_env.make(game, 3)
        for name in ("random", "greedy", "rollout"):
            bot = pm_agents.load(name, seed=3)
            env.reset(seed=3)
            for _ in range(25):
                yield (move := bot.act(env.view()))
                env.step(env.action_of(move))


SEEDED = {
    **{
        f"{play.__name__}: {name}": lambda play=play, setting=setting: play(setting)
        for play in (aec_episodes, batch_steps, single_seat_episodes)
        for name, setting in SETTINGS.items()
    },
    "a batch on threads": lambda: batch_steps(SETTINGS["plus_minus 2"], 1024),
    "BatchVecEnv": sb3_steps,
    "make_vec": gymnasium_vector_steps,
    "yardsticks": yardstick_results,
}


@pytest.fixture(scope="module")
def released():
    return json.loads(RECORD.read_text())


def test_every_public_name_still_takes_its_arguments(released):
    today = python_surface()
    for name, then in released["python"].items():
        assert name in today
        now = today[name]
        by_place = [each for each in then if each[1] == "POSITIONAL_OR_KEYWORD"]
        assert now[: len(by_place)] == by_place, name
        assert all(each in now for each in then), name
        added = [each for each in now if each not in then]
        assert all(default != "required" or "VAR" in kind for _, kind, default in added), name
    assert pm_env.Timestep._fields == ("observation", "action_mask", "to_move", "rewards", "done")
    assert set(released["bots"]) <= set(pm_agents.NAMES)
    assert issubclass(pm_env.IllegalMoveError, pm_env.InputError)
    assert issubclass(pm_agents.UnfinishedError, pm_env.InputError)
    assert issubclass(pm_env.InputError, ValueError)


def test_every_command_still_takes_its_flags(released):
    today = command_surface()
    for command, then in released["command"].items():
        assert then.items() <= today[command].items(), command
        added = (today[command][flag] for flag in today[command].keys() - then.keys())
        assert not any(required for _, required, *_ in added), command


@pytest.mark.parametrize("game", ["plus_minus", "stacks"])
def test_the_registries_still_hold_version_0(game):
    for env in (pettingzoo.make("aec", f"pm_env/{game}-v0", players=3), pm_env.make(game, 3)):
        assert (env.metadata["name"], env.max_num_agents) == (f"{game}_v0", 3)
        env.reset(seed=0)
        fields = env.unwrapped.game.observation.split(env.last()[0]["observation"])
        assert fields["to_move"].tolist() == [1, 0, 0]
    assert isinstance(gymnasium.make(f"pm_env/{game}-v0").unwrapped, pm_env.SingleSeatEnv)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["plus_minus", "stacks"])
def test_an_onnx_export_takes_the_same_inputs_and_keeps_its_outputs(released, game, tmp_path):
    then, now = released["onnx"][game], onnx_surface(game, tmp_path)
    assert (now["inputs"], now["padding"]) == (then["inputs"], then["padding"])
    assert then["outputs"].items() <= now["outputs"].items()
    assert set(then["metadata"]) <= set(now["metadata"])


@pytest.mark.slow
@pytest.mark.usefixtures("node")
def test_the_javascript_package_keeps_its_exports(released, tmp_path):
    today = javascript_surface(tmp_path)
    for part, names in (DECLARED_IN_JS | {"exports": released["javascript"]}).items():
        assert set(names) <= set(today[part]), part


@pytest.mark.parametrize("name", SEEDED)
def test_a_seed_gives_the_same_games_to_the_byte(released, name):
    assert digest(SEEDED[name]()) == released["seeded"][name]


@pytest.mark.slow
def test_a_stored_run_resumes(tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    steps = json.loads((run / "run.json").read_text())["config"]["steps"]
    before = (run / "bot.safetensors").read_bytes()
    bot = pm_train.train(pm_train.Config(steps=steps + 512), run, resume=True)
    assert bot.read_bytes() != before
    assert json.loads((run / "run.json").read_text())["config"]["steps"] == steps + 512
    assert pm_agents.evaluate([bot, "random"], deals=5).complete


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record = {
            "python": python_surface(),
            "bots": pm_agents.NAMES,
            "command": command_surface(),
            "onnx": {game: onnx_surface(game, Path(scratch)) for game in ("plus_minus", "stacks")},
            "javascript": javascript_surface(Path(scratch))["exports"],
            "seeded": {name: digest(play()) for name, play in SEEDED.items()},
        }
    RECORD.write_text(json.dumps(record, sort_keys=True) + "\n")
