"""What Farama's own environments are put through. Where they have a peer, it is run as well."""

import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec
from pettingzoo import test as checks
from pettingzoo.utils import conversions
from pettingzoo.utils import wrappers as zoo_wrappers

from pm_env import InputError

OURS = ["pm_env/plus_minus-v0", "pm_env/plus_minus-v1", "pm_env/stacks-v0"]
FOUR, POLE = "classic/connect_four-v3", "CartPole-v1"
pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")


@pytest.fixture(autouse=True)
def no_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


def short(name):
    return {"max_moves": 30} if "stacks" in name else {"games": 1} if "pm_env" in name else {}


@pytest.fixture(params=[FOUR, *OURS])
def aec(request):
    return partial(pettingzoo.make, "aec", request.param, **short(request.param))


@pytest.fixture(params=[POLE, *OURS])
def single(request):
    return partial(gymnasium.make, request.param, **short(request.param))


@pytest.fixture(params=[POLE, *OURS])
def vector(request):
    name = request.param if request.param == POLE else request.param.replace("-v", "_vector-v")
    return partial(gymnasium.make_vec, name, 3, **short(name))


def played_out(env):
    env.reset(seed=1)
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else observation["action_mask"].argmax())
    return env


def first_legal(info, *shape):
    return info.get("action_mask", np.ones((*shape, 1))).argmax(axis=-1)


def episode(env):
    steps = [(*env.reset(seed=1), False, False)]
    while not any(steps[-1][2:]):
        observation, _, terminated, truncated, info = env.step(first_legal(steps[-1][1]))
        steps.append((observation, info, terminated, truncated))
    return steps


@pytest.mark.parametrize(
    "call",
    [
        lambda env: env.step(0),
        lambda env: env.observe("player_0"),
        lambda env: env.last(),
        lambda env: env.state(),
        lambda env: env.render(),
        lambda env: list(env.agent_iter()),
    ],
)
def test_a_call_before_reset_says_so(aec, call):
    with pytest.raises((AssertionError, AttributeError, InputError), match="reset"):
        call(aec(render_mode="rgb_array"))


def test_a_loop_that_never_steps_is_stopped(aec):
    env = aec()
    env.reset()
    with pytest.raises((AssertionError, InputError), match=r"step\(\) or reset\(\)"):
        list(env.agent_iter(5))


@pytest.mark.filterwarnings("ignore:step")
def test_a_step_after_the_end_does_nothing(aec):
    env = played_out(aec())
    assert env.step(None) is None and env.agents == []


def test_pettingzoos_wrappers_and_checks(aec):
    strict = zoo_wrappers.OrderEnforcingWrapper(zoo_wrappers.AssertOutOfBoundsWrapper(aec()))
    assert not played_out(strict).agents
    assert not played_out(zoo_wrappers.MultiEpisodeEnv(aec(), 2)).agents
    checks.seed_test(aec, 30)
    env = zoo_wrappers.TerminateIllegalWrapper(aec(), illegal_reward=-7)
    env.reset(seed=1)
    while (mask := env.last()[0]["action_mask"]).all():
        env.step(0)
    culprit = env.agent_selection
    env.step(mask.argmin())
    assert env.rewards[culprit] == -7
    for _ in env.agent_iter():
        env.step(None)


def test_turns_convert_to_the_parallel_interface_only_as_turns(aec):
    with pytest.raises(AssertionError, match="Parallel"):
        conversions.aec_to_parallel(aec())
    env = conversions.turn_based_aec_to_parallel(aec())
    seen, _ = env.reset(seed=1)
    while env.agents:
        seen, rewards, *_ = env.step({a: seen[a]["action_mask"].argmax() for a in env.agents})
    assert sum(rewards.values()) == 0


@pytest.mark.parametrize(("turns", "alone"), [(FOUR, POLE), (OURS[0], OURS[0])])
def test_rendering_with_no_mode_warns(turns, alone):
    many = gymnasium.make_vec(alone.replace("minus-", "minus_vector-"), 2)
    for env in (pettingzoo.make("aec", turns), gymnasium.make(alone), many):
        env.reset(seed=1)
        with pytest.warns(UserWarning, match="render"):
            assert env.render() is None


def test_make_offers_every_mode_and_its_list(single):
    for mode in single().metadata["render_modes"]:
        listed = f"{mode}_list" if mode != "human" else mode
        plain, collecting = single(render_mode=mode), single(render_mode=listed)
        for env in (plain, collecting):
            env.step(first_legal(env.reset(seed=1)[1]))
        frame, frames = plain.render(), collecting.render()
        assert frame is frames is None if mode == "human" else np.array_equal(frames[1], frame)


def test_a_step_after_the_episode_warns_and_pays_nothing(single):
    env = single()
    episode(env)
    with pytest.warns(UserWarning, match="reset"):
        _, reward, terminated, _, _ = env.step(0)
    assert (reward, terminated) == (0, True)


def test_gymnasiums_wrappers_specs_and_copies(single):
    env = wrappers.RecordEpisodeStatistics(wrappers.NormalizeReward(single(max_episode_steps=5)))
    env = wrappers.FrameStackObservation(wrappers.NormalizeObservation(env), 2)
    twins = [gymnasium.make(EnvSpec.from_json(env.spec.to_json())), copy.deepcopy(env)]
    steps = episode(env)
    assert len(steps) == 6 and steps[-1][3] and steps[-1][1]["episode"]["l"] == 5
    for twin in twins:
        np.testing.assert_array_equal(episode(twin)[-1][0], steps[-1][0])
    assert len(episode(pickle.loads(pickle.dumps(single())))) > 6


def test_vector_wrappers_specs_and_truncation(vector):
    envs = gymnasium.make_vec(EnvSpec.from_json(vector(max_episode_steps=3).spec.to_json()))
    envs = wrappers.vector.RecordEpisodeStatistics(wrappers.vector.NormalizeObservation(envs))
    info, truncations = envs.reset(seed=1)[1], []
    for _ in range(7):
        _, _, terminated, truncated, info = envs.step(first_legal(info, 3))
        truncations.append(truncated.all())
    assert truncations == [False, False, True, False, False, False, True]
    assert not terminated.any() and info["episode"]["l"].tolist() == [3, 3, 3]


@pytest.mark.parametrize("name", OURS)
def test_our_own_vector_truncates_in_the_same_step_too(name):
    name = name.replace("-v", "_vector-v")
    envs = gymnasium.make_vec(name, 3, max_episode_steps=2, autoreset_mode="same_step")
    info, truncations = envs.reset(seed=1)[1], []
    for _ in range(4):
        *_, truncated, info = envs.step(first_legal(info))
        truncations.append(truncated.all())
    assert truncations == [False, True, False, True] and info["_final_obs"].all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_sync_and_async_vectors_agree():
    seen = []
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec(OURS[0], 2, mode, games=1, opponents="greedy")
        info = envs.reset(seed=1)[1]
        for _ in range(30):
            observations, *_, info = envs.step(first_legal(info))
        seen.append(observations)
        envs.close()
    np.testing.assert_array_equal(*seen)
