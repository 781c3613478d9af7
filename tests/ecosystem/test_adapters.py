"""What other libraries' PettingZoo adapters make of our environment, and their faults that
docs/ecosystem.md lists. `make ecosystem` runs these. Nothing here starts Ray.
"""

import numpy as np
import pytest
import tianshou.env
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv as RLlibEnv
from ray.rllib.utils.pre_checks.env import check_multiagent_environments
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector
from torchrl.envs import PettingZooWrapper, check_env_specs

import pm_env

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")


def tianshou_returns(aec, rng):
    env, returns, done = tianshou.env.PettingZooEnv(aec), np.zeros(3), False
    seen, _ = env.reset(seed=0)
    while not done:
        seen, rewards, done, _, _ = env.step(rng.choice(np.flatnonzero(seen["mask"])))
        returns += rewards
    return returns


def torchrl_returns(aec, rng):
    env = PettingZooWrapper(aec, use_mask=True, return_state=True, seed=0)
    check_env_specs(env)
    rollout = env.rollout(10_000)
    return [float(rollout["next", agent, "reward"].sum()) for agent in aec.possible_agents]


def rllib_returns(aec, rng):
    env, returns, ended = RLlibEnv(aec), np.zeros(3), {"__all__": False}
    seen, _ = env.reset(seed=0)
    while not ended["__all__"]:
        actions = {a: rng.choice(np.flatnonzero(seen[a]["action_mask"])) for a in seen}
        seen, rewards, ended, _, _ = env.step(actions)
        returns += [rewards.get(agent, 0) for agent in aec.possible_agents]
    return returns


@pytest.mark.parametrize("play", [tianshou_returns, torchrl_returns, rllib_returns])
@pytest.mark.parametrize("setting", [{"games": 3}, {"game": "stacks", "max_moves": 80}])
def test_each_seat_is_paid_its_own_points_once(play, setting):
    aec = pm_env.make(players=3, reward="score", **setting)
    returns = play(aec, np.random.default_rng(0))
    view = aec.view("player_0")
    stacks = zip(view.get("face_up", ()), view.get("face_down", ()), strict=True)
    assert view["to_move"] is None
    assert list(returns) == view.get("totals", [-len(up + down) for up, down in stacks])


def test_their_fault_tianshous_random_collection_ignores_masks():
    envs = tianshou.env.DummyVectorEnv([lambda: tianshou.env.PettingZooEnv(pm_env.make())])
    algorithm = MARLRandomDiscreteMaskedOffPolicyAlgorithm(envs.action_space[0])
    with pytest.raises(pm_env.IllegalMoveError):
        Collector(algorithm, envs).collect(n_step=100, random=True, reset_before_collect=True)


def test_their_fault_rllibs_check_ignores_masks():
    with pytest.raises(ValueError, match="does not abide") as caught:
        for _ in range(100):
            check_multiagent_environments(RLlibEnv(pm_env.make()))
    assert isinstance(caught.value.__cause__, pm_env.IllegalMoveError)


def test_their_fault_rllib_passes_render_an_argument():
    with pytest.raises(TypeError, match="positional argument"):
        RLlibEnv(pm_env.make(render_mode="ansi")).render()
