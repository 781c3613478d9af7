"""Many matches stepped at once."""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike

from pm_env import states
from pm_env.chance import generators, random_below
from pm_env.compiler import Array, kernel
from pm_env.errors import InputError
from pm_env.game import AnyGame
from pm_env.kernels import NO_ACTION, kernels_of
from pm_env.rewards import reward_kind
from pm_env.schema import Json, bounded
from pm_env.stepping import step_kernel
from pm_env.threads import share

MAX_SIZE = 1 << 20


class Timestep(NamedTuple):
    """What a step gives. The arrays are the caller's to keep.

    `rewards` and `done` belong to the move just made. The rest shows the player to move next,
    who is in a new match wherever `done` is set.
    """

    observation: Array
    action_mask: Array
    to_move: Array
    rewards: Array
    done: Array


class Batch:
    """`size` independent matches. A finished match restarts by itself."""

    def __init__(
        self, game: AnyGame, size: int, seed: int | None = None, reward: str = "win"
    ) -> None:
        self.game = game
        self.size = bounded("size", size, 1, MAX_SIZE)
        self.observation_space = game.observation.space()
        self.action_space = Discrete(game.action_count)
        self._reward = reward_kind(reward)
        self._legal = np.zeros((self.size, 1 + game.action_count), np.int16)
        self._started = False
        self._seed(seed)

    def reset(self, seed: int | None = None) -> Timestep:
        """Start every match afresh: from `seed`, or else with the next deals of the last seed."""
        if seed is not None:
            self._seed(seed)
        kernels_of(self.game).start(self.game.table, self._states)
        self._started = True
        return self._advance(np.full(self.size, NO_ACTION, np.int64))

    def step(self, actions: ArrayLike) -> Timestep:
        """Play one action in each match. If any is illegal, no match changes."""
        self._check_started()
        given = np.asarray(actions)
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            raise InputError(
                f"actions must be {self.size} integers, not {given.dtype} of shape {given.shape}"
            )
        chosen = np.ascontiguousarray(given, np.int64)
        row = _first_illegal(self._legal, chosen)
        if row >= 0:
            fault = f"row {row}: action {given[row]} is not legal"
            raise states.illegal(self.game, self._states[row : row + 1], fault)
        return self._advance(chosen)

    def random_actions(self) -> Array:
        """A uniformly random legal action for each match."""
        self._check_started()
        actions = np.empty(self.size, np.int64)
        _pick_random(self._legal, self._action_rng, actions)
        return actions

    def view(self, row: int, seat: int | None = None) -> Json:
        """One match as `seat` sees it, by default the seat to move."""
        self._check_started()
        row = bounded("row", row, 0, self.size - 1)
        state = self._states[row : row + 1]
        seat = state["to_move"][0] if seat is None else seat
        return self.game.view(state, bounded("seat", seat, 0, self.game.players - 1))

    def _seed(self, seed: int | None) -> None:
        rngs = generators(seed, "batch", self.size)
        self._states = np.zeros(self.size, self.game.state_dtype)
        self._states["rng"] = rngs
        self._action_rng = generators(seed, "random actions", 1)[0]

    def _check_started(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _advance(self, actions: Array) -> Timestep:
        game, size = self.game, self.size
        observations = np.empty((size, game.observation.size), np.float32)
        masks = np.empty((size, game.action_count), np.int8)
        rewards = np.empty((size, game.players), np.float32)
        ended, done = np.empty(size, np.bool_), np.empty(size, np.bool_)
        to_move = np.empty(size, np.int64)
        share(
            step_kernel(game, size), size,
            game.table, self._states, actions, self._reward, True,
            observations, masks, self._legal, rewards, ended, done, to_move,
        )  # fmt: skip
        return Timestep(observations, masks.view(np.bool_), to_move, rewards, done)


@kernel
def _first_illegal(legal: Array, actions: Array) -> int:
    for row, action in enumerate(actions):
        listed, count, place = legal[row], np.uint64(legal[row, 0]), np.uint64(1)
        while place + np.uint64(16) <= count and listed[place + np.uint64(16)] <= action:
            place += np.uint64(16)
        # Most lists are shorter than 16, and this binary search of them has no branch to miss.
        for stride in (8, 4, 2, 1):
            ahead = min(place + np.uint64(stride), count)
            place = ahead if listed[ahead] <= action else place
        if listed[place] != action:
            return row
    return -1


@kernel
def _pick_random(legal: Array, rng: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = legal[row, 1 + random_below(rng, legal[row, 0])]
