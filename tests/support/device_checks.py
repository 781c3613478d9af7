"""What a batch on any device must do: the same as the processor's, from the same seed."""

import pickle

import numpy as np
import pytest

import pm_agents
from pm_agents.policies import Answer
from pm_agents.search import utilities
from pm_env import IllegalMoveError, make_batch
from pm_env.core import generators, reading_of
from pm_env.envs import DeviceBatch
from pm_env.jit.devices import Processor

SETTINGS = [
    {"game": "plus_minus"},
    {"game": "plus_minus", "players": 4, "version": 1, "reward": "margin"},
    {"game": "plus_minus", "rules": "mini", "stop": "game"},
    {"game": "plus_minus", "rules": "mini", "stop": "match", "skip_forced": True},
    {"game": "stacks", "players": 3},
    {"game": "stacks", "rules": "neighbours", "mistakes": True, "stop": "game"},
]


class NumpyDevice(Processor):
    """Arrays as a GPU's are: dirty when new, and with scratch space for each row."""

    def empty(self, shape, dtype):
        dtype = np.dtype(dtype)
        return (
            np.ones(np.prod(shape, dtype=int) * dtype.itemsize, np.uint8).view(dtype).reshape(shape)
        )

    def lanes(self, rows):
        return rows

    def __reduce__(self):
        return NumpyDevice, ()


def pair(device, size, **setting):
    host = make_batch(size=size, seed=3, **setting)
    return host, DeviceBatch(host, device)


def assert_same(device, ours, theirs):
    if isinstance(ours, tuple):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(device, one, other)
        return
    theirs = device.get(theirs)
    assert (theirs.dtype, theirs.shape) == (ours.dtype, ours.shape)
    if ours.dtype.kind == "f":
        np.testing.assert_allclose(theirs, ours, rtol=1e-5, atol=1e-6)
    else:
        np.testing.assert_array_equal(theirs, ours)


def readings(batch):
    rows = [batch.size - 1, 0]
    inputs = batch.inputs(rows)
    found = (
        batch.to_move, batch.games_left, batch.moves_played, batch.game_over, batch.finished,
        batch.playing(), batch.scores(), batch.totals(), batch.final_scores(), batch.final_totals(),
        batch.state(rows), utilities(batch, 0.5),
        inputs.to_move, inputs.observation, inputs.action_mask, inputs.move_features,
        inputs.history, inputs.legal_moves(8),
    )  # fmt: skip
    if not batch.game.clues.size:
        return found
    believed = inputs.believed_moves(inputs.prior)
    return (
        *found,
        batch.holdings(rows),
        inputs.prior,
        inputs.remembers_cards,
        inputs.clues(4),
        believed,
    )


def check_play(device, setting, size, steps, look_every):
    host, there = pair(device, size, **setting)
    assert_same(device, host.reset(), there.reset())
    for step in range(1, steps + 1):
        actions = there.random_actions()
        assert_same(device, host.random_actions(), actions)
        assert_same(device, host.step(device.get(actions)), there.step(actions))
        if step % look_every == 0:
            assert_same(device, readings(host), readings(there))
            assert there.view(0) == host.view(0) and there.inputs().view(1) == host.inputs().view(1)
            assert_same(device, host.deal(), there.deal())


def check_copies(device, setting, size):
    def rearranged(batch):
        batch.reset()
        batch.play(device.get(batch.random_actions())[:1], [0])
        twin = batch.take([1, 0, 0], stop="match").join(batch)
        twin.redeal([1, 2], seed=5)
        twin.restart([0])
        twin = pickle.loads(pickle.dumps(twin)) if batch is there else twin
        return twin.step(twin.random_actions()), readings(twin)

    host, there = pair(device, size, **setting)
    assert_same(device, rearranged(host), rearranged(there))


def check_players(device, setting, size):
    def choices(batch):
        batch.reset()
        here, game, rows = batch.device, batch.game, batch.rows(None)
        rngs = here.put(generators(0, "test", size))
        found = [pm_agents.load(name).choose(batch, rows, rngs) for name in ("greedy", "random")]
        batch.play(found[0])
        logits = np.random.default_rng(0).normal(size=(size, game.action_count)).astype("f4")
        found.append(Answer(rows, batch.action_lists, here.put(logits), here).actions(rngs, 1.0))
        if game.clues.size:
            here.run(reading_of(game).forget, size, game.constants, batch.states, 3, 2)
        return *found, readings(batch)

    assert_same(device, *map(choices, pair(device, size, **setting)))


def check_an_illegal_action(device, size):
    host, there = pair(device, size)
    host.reset()
    wrong = device.get(there.reset().action_mask)[1].argmin()
    actions = host.random_actions()
    there.step(np.where(np.arange(size) == 1, wrong, actions))
    there.step(actions)
    with pytest.raises(IllegalMoveError, match=f"row 1: action {wrong} is not legal"):
        there.check()
    assert_same(device, readings(host), readings(there))
    assert_same(device, host.step(actions), there.step(actions))
