"""Stable-Baselines3 `VecEnv`s on the batch."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from pm_agents import Bot, load
from pm_agents.bots import Entrant
from pm_env import Batch, InputError
from pm_env.core import (
    Game,
    generators,
    payouts,
    reward_kind,
    states,
)
from pm_env.envs import LEARNER, MAX_SIZE, Seating, masks_of, require_choices, require_room
from pm_env.io import bounded, require
from pm_env.jit import Actions, Ints, Masks, Rows, Vectors
from pm_env.registry import RulesSource, make_game


class SeatedVecEnv(VecEnv):
    """Rows that rest only where the learner has a choice. Bots and forced moves fill in."""

    def __init__(self, game: Game, size: int, bots: Sequence[Bot], seed: int | None) -> None:
        require_choices(game)
        for bot in bots:
            bot.check(game)
        self.game, self.bots, self.render_mode = game, list(bots), None
        size = bounded("size", size, 1, MAX_SIZE)
        require_room(game, size, "size")
        super().__init__(
            size, game.observation.space(), gymnasium.spaces.Discrete(game.action_count)
        )
        self._rows = np.arange(size)
        self._seed = seed

    @abstractmethod
    def _seat(self, count: int) -> Ints:
        """The seating for `count` new matches."""

    @abstractmethod
    def _game_ended(self, rows: Rows) -> None:
        """Take note of the finished games that lie in these rows."""

    def _deal(self, *stream: int) -> None:
        """Start every row on deals that no other seed or stream, and no evaluation, has."""
        size, seed = self.num_envs, self._seed
        dealt = states.new_matches(self.game, generators(seed, "training", size, *stream))
        self.batch = Batch.holding(self.game, dealt, skip_forced=True)
        rngs = generators(seed, "training choices", size, *stream)
        self._random = np.random.default_rng(generators(seed, "seating", 1, *stream)[0])
        self.seating = Seating(self.batch, self.bots, self._seat(size), rngs)
        self._play(None)

    def _play(self, actions: Actions | None) -> None:
        batch = self.batch
        if actions is not None:
            batch.play(actions)
        while self.seating.play_round() or batch.finished.any():
            if len(rows := np.flatnonzero(batch.finished)):
                self._game_ended(rows)
                over = rows[batch.games_left[rows] == 0]
                self.seating.seats[over] = self._seat(len(over))
                batch.deal(rows)

    def _observe(self) -> Vectors:
        return states.observe(self.game, self.batch.states, self.batch.to_move)

    def action_masks(self) -> Masks:
        return masks_of(self.batch.action_lists)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seed = seed
        return [seed] * self.num_envs

    def step_async(self, actions: Ints) -> None:
        self._actions = np.asarray(actions, np.int64).reshape(self.num_envs)

    def close(self) -> None:
        """Nothing is held open."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for_all = attr_name != "opponents" or len({*self._get_indices(indices)}) == self.num_envs
        require(for_all, "indices", "the slots of a batch share their opponents, so leave it out")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"a batch has no environments to call {method_name} on")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class BatchVecEnv(SeatedVecEnv):
    """A `VecEnv` for an unmodified MaskablePPO: one learner a slot, against bots.

    An episode is a match, in a seat drawn at random. Moves with no alternative are played for the
    learner. `opponents` is anything that `pm_agents.load` takes, or a list from which one
    is drawn for each match. The other options are those of `pm_env.make_batch`.
    """

    def __init__(
        self,
        game: str | None = None,
        size: int = 256,
        players: int = 2,
        *,
        opponents: Entrant | list[Entrant] = "random",
        seed: int | None = None,
        reward: str = "win",
        rules: RulesSource = None,
        **changes: Any,
    ) -> None:
        super().__init__(make_game(game, players, rules, **changes), size, [], seed)
        self.set_opponents(opponents)
        self._reward = reward_kind(reward)
        self._resets = 0

    def set_opponents(self, opponents: Entrant | list[Entrant]) -> None:
        """Change who fills the other seats, from their next move on."""
        listed = opponents if isinstance(opponents, list | tuple) else [opponents]
        if not listed:
            raise InputError("opponents: give at least one")
        bots = [load(bot) for bot in listed]
        for bot in bots:
            bot.check(self.game)
        self.bots[:], self._opponents = bots, opponents
        if hasattr(self, "seating"):
            seats = self.seating.seats
            seats[:] = np.where(seats == LEARNER, LEARNER, (seats - 1) % len(bots) + 1)

    opponents = property(lambda self: self._opponents, set_opponents)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "set_opponents":
            return super().env_method(method_name, *args, indices=indices, **kwargs)
        [opponents] = [*args, *kwargs.values()]
        self.set_attr("opponents", opponents, indices)
        return [None] * self.num_envs

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._resets = 0
        return super().seed(seed)

    def reset(self) -> Vectors:
        self._clear()
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._began = time.monotonic()
        self._deal(self._resets)
        self._resets += 1
        return self._observe()

    def step_wait(self) -> VecEnvStepReturn:
        self._clear()
        self._play(self._actions)
        self._returns, self._lengths = self._returns + self._rewards, self._lengths + 1
        for row in np.flatnonzero(self._dones):
            # As Stable-Baselines3's Monitor gives it.
            self._infos[row]["episode"] = {
                "r": float(self._returns[row]),
                "l": int(self._lengths[row]),
                "t": round(time.monotonic() - self._began, 6),
            }
        self._returns[self._dones] = self._lengths[self._dones] = 0
        return self._observe(), self._rewards, self._dones, self._infos

    def _clear(self) -> None:
        # Fresh arrays each step: the rollout buffer reads the old ones afterwards.
        self._rewards = np.zeros(self.num_envs, np.float32)
        self._dones = np.zeros(self.num_envs, np.bool_)
        self._infos: list[dict[str, Any]] = [{} for _ in self._rows]

    def _seat(self, count: int) -> Ints:
        players = self.game.players
        seating = self._random.integers(1, len(self.bots) + 1, (count, 1)).repeat(players, axis=1)
        seating[np.arange(count), self._random.integers(players, size=count)] = LEARNER
        return seating

    def _game_ended(self, rows: Rows) -> None:
        rows = rows[~self._dones[rows]]
        game, ended = self.game, states.take(self.batch.states, rows)
        seats, over = self.seating.seats[rows].argmin(axis=1), ended["over"]
        self._rewards[rows] += payouts(self._reward, game, ended)[np.arange(len(rows)), seats]
        self._dones[rows] = over
        for row, last in zip(rows[over], states.observe(game, ended, seats)[over], strict=True):
            self._infos[row] = {"terminal_observation": last, "TimeLimit.truncated": False}
