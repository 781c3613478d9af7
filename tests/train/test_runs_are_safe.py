"""A run is not lost to its replacement, and goes on from wherever it is resumed."""

import shutil
from pathlib import Path

import pytest

import pm_train
from arena_tools import write_bot
from pm_env import InputError
from pm_train import Config
from pm_train.ppo import SelfPlayPPO
from pm_train.runs.run_folder import RunFolder
from settings import SAMPLES

pytestmark = pytest.mark.slow

TINY = Config(rules="mini", steps=1024, envs=64, threads=1)
FLAGS = ["--rules", "mini", "--steps", 512, "--set", "envs=64", "--set", "threads=1"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_the_old_run_stays_whole_until_the_new_one_has_learned_once(tmp_path, monkeypatch):
    def fail(*_):
        raise MemoryError

    pm_train.train(TINY.changed(steps=4096), tmp_path)
    before = contents(tmp_path)
    with monkeypatch.context() as patched:
        patched.setattr("pm_env.io.memory.total_memory", lambda: 4 * 10**9)
        with pytest.raises(InputError, match=r"recipe: this needs about \d\.\d GB"):
            pm_train.train(Config(rules="factors", envs=16384), tmp_path, overwrite=True)
        patched.setattr(SelfPlayPPO, "train", fail)
        with pytest.raises(MemoryError):
            pm_train.train(TINY.changed(seed=1), tmp_path, overwrite=True)
    assert contents(tmp_path) == before

    pm_train.train(TINY.changed(seed=1), tmp_path, overwrite=True)
    run, fresh = RunFolder(tmp_path), tmp_path / ".fresh"
    assert run.bot.read_bytes() == pm_train.train(TINY.changed(seed=1), fresh).read_bytes()
    assert run.read_config().seed == 1 and len([*run.tensorboard.iterdir()]) == 1
    assert [p.name for p in sorted(run.past_bots.iterdir())] == [
        p.name for p in sorted((fresh / "checkpoints").iterdir())
    ]


def test_a_run_finds_its_opponents_from_any_folder_and_after_a_move(command, tmp_path, monkeypatch):
    write_bot(tmp_path / "project/exp/a/bot.safetensors", rules="mini")
    monkeypatch.chdir("project")
    assert command("exploit", "exp/a", *FLAGS, "--deals", 2, "--out", "runs/x")[0] == 0
    monkeypatch.chdir(tmp_path)
    Path("project").rename("moved")
    assert command("train", "--resume", "--steps", 1024, "--out", "moved/runs/x")[0] == 0
    again = ["--resume", "--deals", 2, "--out", "moved/runs/x"]
    assert command("exploit", "moved/exp/a", *again)[0] == 0
    status, _, err = command("exploit", "rollout", *again)
    assert status == 2 and "holds a response to exp/a, not rollout" in err


def test_a_built_in_name_wins_over_a_folder_beside_the_recipe(tmp_path):
    for name in ("greedy", "mini"):
        write_bot(tmp_path / name / "bot.safetensors")
    (tmp_path / "r.toml").write_text('rules = "mini"\nopponents = ["greedy", "./greedy"]')
    recipe = Config.load(tmp_path / "r.toml")
    assert (recipe.rules, recipe.opponents) == ("mini", ["greedy", str(tmp_path / "greedy")])


def test_ctrl_c_in_exploit_says_how_to_go_on(command, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pm_train.runs.best_response.best_attack", interrupt)
    status, _, err = command("exploit", "greedy", *FLAGS, "--out", "my run")
    assert status == 130 and "add: --resume --out 'my run'" in err


def test_a_minibatch_of_one_position_trains(tmp_path):
    pm_train.train(TINY.changed(envs=3, rollout_steps=1, minibatch=2, steps=30), tmp_path)
    assert RunFolder(tmp_path).read_checkpoint()[0].steps == 30


def test_the_format_2_sample_resumes_and_its_curve_has_the_stronger_yardstick(command):
    run = RunFolder(shutil.copytree(SAMPLES / "run-v2", "run"))
    before = run.read_checkpoint()[0]
    status, out, _ = command("train", "--resume", "--steps", 2 * before.steps, "--out", "run")
    curve = run.read_checkpoint()[0].curve
    assert status == 0 and "against greedy and" in out and "against classic" in out
    assert curve[: len(before.curve)] == before.curve and len(curve) > len(before.curve)
    assert curve[-1].stronger_share is not None


def test_the_stronger_yardstick_is_played_at_each_quarter_of_a_run(tmp_path):
    config = Config(steps=20 * 64, envs=8, rollout_steps=8, threads=1)
    curve = RunFolder(pm_train.train(config, tmp_path).parent).read_checkpoint()[0].curve
    measured = [point.steps for point in curve if point.stronger_share is not None]
    assert len(curve) == 21 and measured == [320, 640, 960, 1280]
