"""Stable-Baselines3 `VecEnv`s straight on a batch of compiled states."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from pm_agents import Bot, load
from pm_agents.matches import Tables, require_choices
from pm_agents.utility import margins
from pm_env import states
from pm_env.batch import MAX_SIZE
from pm_env.chance import generators
from pm_env.compiler import Array
from pm_env.errors import InputError
from pm_env.files import PathLike
from pm_env.game import AnyGame
from pm_env.kernels import kernels_of
from pm_env.registry import RulesSource, make_game
from pm_env.rewards import MARGIN, SCORE, reward_kind
from pm_env.schema import bounded

# In `seating`, the learner's seats. Bot k sits as k + 1.
LEARNER = 0


class TableVecEnv(VecEnv):
    """Tables that rest only where the learner has a choice. Bots and forced moves fill in."""

    def __init__(self, game: AnyGame, size: int, bots: Sequence[Bot], seed: int | None) -> None:
        require_choices(game)
        for bot in bots:
            bot._check(game)
        self.game, self.bots, self.render_mode = game, list(bots), None
        size = bounded("size", size, 1, MAX_SIZE)
        super().__init__(
            size, game.observation.space(), gymnasium.spaces.Discrete(game.action_count)
        )
        self._rows = np.arange(size)
        self._seed = seed

    @abstractmethod
    def _seat(self, count: int) -> Array:
        """The seating for `count` new matches."""

    @abstractmethod
    def _game_ended(self, rows: Array) -> None:
        """Take note of the finished games that lie on these tables."""

    def _deal(self, *stream: int) -> None:
        """Start every table on deals that no other seed or stream, and no evaluation, has."""
        size, seed = self.num_envs, self._seed
        dealt = states.new_matches(self.game, generators(seed, "training", size, *stream))
        self.tables = Tables(self.game, dealt, whole_match=False)
        self._bot_rngs = generators(seed, "training choices", size, *stream)
        self._random = np.random.default_rng(generators(seed, "seating", 1, *stream)[0])
        self.seating = self._seat(size)
        self._play(None)

    def _play(self, actions: Array | None) -> None:
        tables, game = self.tables, self.game
        tables.play(self._rows, actions)
        while (movers := tables.movers(self.seating)).any():
            for index in np.unique(movers[movers > LEARNER]):
                rows = np.flatnonzero(movers == index)
                bot = self.bots[index - 1]
                tables.play(rows, bot._choose(game, tables.states, rows, self._bot_rngs))
            rows = np.flatnonzero(tables.ended)
            if len(rows):
                self._game_ended(rows)
                finished = rows[tables.states["over"][rows]]
                self.seating[finished] = self._seat(len(finished))
                kernels_of(game).next_game(game.table, tables.states, rows)
                tables.ended[rows] = False
                tables.play(rows)

    def _observe(self) -> Array:
        return states.observe(self.game, self.tables.states, self.tables.states["to_move"])

    def action_masks(self) -> Array:
        return states.masks(self.game, self.tables.states)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seed = seed
        return [seed] * self.num_envs

    def step_async(self, actions: Array) -> None:
        self._actions = np.asarray(actions, np.int64).reshape(self.num_envs)

    def close(self) -> None:
        """Nothing is held open."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"a batch has no environments to call {method_name} on")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class BatchVecEnv(TableVecEnv):
    """A `VecEnv` for an unmodified MaskablePPO: one learner a slot, against bots.

    An episode is a match, in a seat drawn at random. Moves with no alternative are played for the
    learner. `opponents` is a bot, anything that `pm_agents.load` takes, or a list from which one
    is drawn for each match. The other options are those of `pm_env.make_batch`.
    """

    def __init__(
        self,
        game: str | None = None,
        size: int = 256,
        players: int = 2,
        *,
        opponents: Bot | PathLike | list[Bot | PathLike] = "random",
        seed: int | None = None,
        reward: str = "win",
        rules: RulesSource = None,
        **changes: Any,
    ) -> None:
        listed = opponents if isinstance(opponents, list) else [opponents]
        if not listed:
            raise InputError("opponents: give at least one")
        bots = [bot if isinstance(bot, Bot) else load(bot) for bot in listed]
        super().__init__(make_game(game, players, rules, **changes), size, bots, seed)
        self._reward = reward_kind(reward)
        self._resets = 0

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._resets = 0
        return super().seed(seed)

    def reset(self) -> Array:
        self._clear()
        self._deal(self._resets)
        self._resets += 1
        return self._observe()

    def step_wait(self) -> VecEnvStepReturn:
        known = (self._actions >= 0) & (self._actions < self.game.action_count)
        legal = known & self.action_masks()[self._rows, self._actions * known]
        if not legal.all():
            row = int(legal.argmin())
            fault = f"row {row}: action {self._actions[row]} is not legal"
            raise states.illegal(self.game, self.tables.states[row : row + 1], fault)
        self._clear()
        self._play(self._actions)
        return self._observe(), self._rewards, self._dones, self._infos

    def _clear(self) -> None:
        # Fresh arrays each step: the rollout buffer reads the old ones afterwards.
        self._rewards = np.zeros(self.num_envs, np.float32)
        self._dones = np.zeros(self.num_envs, np.bool_)
        self._infos: list[dict[str, Any]] = [{} for _ in self._rows]

    def _seat(self, count: int) -> Array:
        players = self.game.players
        seating = self._random.integers(1, len(self.bots) + 1, (count, 1)).repeat(players, axis=1)
        seating[np.arange(count), self._random.integers(players, size=count)] = LEARNER
        return seating

    def _game_ended(self, rows: Array) -> None:
        rows = rows[~self._dones[rows]]
        game, ended = self.game, states.take(self.tables.states, rows)
        seats, over = self.seating[rows].argmin(axis=1), ended["over"]
        payouts = states.scores(game, ended)
        if self._reward == MARGIN:
            payouts = margins(payouts)
        elif self._reward != SCORE:
            payouts = margins(states.win_shares(ended["totals"][:, : game.players])) * over[:, None]
        self._rewards[rows] += payouts[np.arange(len(rows)), seats]
        self._dones[rows] = over
        for row, last in zip(rows[over], states.observe(game, ended, seats)[over], strict=True):
            self._infos[row] = {"terminal_observation": last, "TimeLimit.truncated": False}
