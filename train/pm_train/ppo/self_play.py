"""Self-play: who sits where, and what each step is worth to every seat."""

from collections.abc import Sequence

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from pm_agents import Bot
from pm_agents.bots import NetworkBot
from pm_agents.network import Network
from pm_agents.search import utilities
from pm_env import Batch
from pm_env.core import Game, reading_of
from pm_env.envs import LEARNER
from pm_env.jit import Actions, Flags, Floats, Ints, Rows, Vectors
from pm_train.config import Config
from pm_train.sb3 import SeatedVecEnv

# One row in so many shows the learner only what a view with `played`, or with `top_card`, does.
_ROWS_PER_PLAYED, _ROWS_PER_TOP_CARD = 6, 18


class SelfPlayVecEnv(SeatedVecEnv):
    """In most rows the learner plays every seat. In the rest it has one, against a single bot.

    An episode is one game of a match. Each step pays every seat its change in utility, so an
    episode's rewards add up to what that game did for the seat.
    """

    def __init__(self, game: Game, config: Config, opponents: Sequence[Bot]) -> None:
        super().__init__(game, config.envs, opponents, config.seed)
        self._config, self._opponents = config, list(opponents)
        self.pool: list[Network] = []
        # Picks the deals, so that a resumed run does not see the same ones again.
        self.steps_before = 0

    def add_snapshot(self, network: Network) -> None:
        self.pool = [*self.pool, network][-self._config.pool_size :]
        snapshots = [NetworkBot("snapshot", past, temperature=1.0) for past in self.pool]
        self.bots[:] = [*self._opponents, *snapshots]

    def reset(self) -> Vectors:
        self._clear()
        self._deal(self.steps_before)
        self._worth = self._utilities()
        return self._observe()

    def positions(self, blurred: bool) -> Batch:
        """A copy of the rows as the learner is to see them."""
        copies = self.batch.take()
        if blurred:
            copies.device.run(
                reading_of(self.game).forget, copies.size,
                self.game.constants, copies.states, _ROWS_PER_PLAYED, _ROWS_PER_TOP_CARD,
            )  # fmt: skip
        return copies

    def advance(self, actions: Actions) -> tuple[Floats, Flags]:
        """Play legal actions. Returns rewards as (rows, seats), and which games ended."""
        self._clear()
        self._play(actions)
        before, self._worth = self._worth, self._utilities()
        rewards = np.where(self._dones[:, None], self._results, self._worth) - before
        return rewards.astype(np.float32), self._dones

    def step_wait(self) -> VecEnvStepReturn:
        rewards, dones = self.advance(self._actions)
        return self._observe(), rewards, dones, [{} for _ in self._rows]

    def _clear(self) -> None:
        self._dones = np.zeros(self.num_envs, np.bool_)
        self._results = np.zeros((self.num_envs, self.game.players))

    def _utilities(self) -> Floats:
        return utilities(self.batch, self._config.win_weight)

    def _seat(self, count: int) -> Ints:
        config, random, fixed = self._config, self._random, len(self._opponents)
        other = np.full(count, LEARNER)
        if self.pool:
            snapshot = 1 + fixed + random.integers(len(self.pool), size=count)
            other = np.where(random.random(count) < config.pool_share, snapshot, other)
        if fixed:
            opponent = 1 + random.integers(fixed, size=count)
            other = np.where(random.random(count) < config.opponent_share, opponent, other)
        seating = other[:, None].repeat(self.game.players, axis=1)
        seating[np.arange(count), random.integers(self.game.players, size=count)] = LEARNER
        return seating

    def _game_ended(self, rows: Rows) -> None:
        # A second game can end within one step, if the learner had no choice in it.
        rows = rows[~self._dones[rows]]
        self._results[rows] = self._utilities()[rows]
        self._dones[rows] = True
