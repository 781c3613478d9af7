"""One seat as a Gymnasium environment, with the other seats played by callables."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from pm_env.aec import CardEnv, render
from pm_env.compiler import Array
from pm_env.errors import IllegalMoveError, InputError, brief
from pm_env.schema import Json, bounded

Opponent = Callable[[Json], Json]

_MAX_RESTARTS = 100


class SingleSeatEnv(gymnasium.Env[Array, Any]):
    """Made by `pm_env.make_single_seat`. An episode is a match; `aec` is the whole table."""

    def __init__(
        self,
        aec: CardEnv,
        opponents: Opponent | Sequence[Opponent] | None = None,
        seat: int | None = None,
        forfeit_reward: float | None = None,
    ) -> None:
        self.aec = aec
        players = aec.game.players
        self.metadata = {key: aec.metadata[key] for key in ("render_modes", "render_fps")}
        self.render_mode = aec.render_mode
        if self.render_mode == "human":
            aec.render_mode = "ansi"  # Or it would print the opponents' hands on their turns.
        self.observation_space = aec.game.observation.space()
        self.action_space = gymnasium.spaces.Discrete(aec.game.action_count)
        self._opponents = _one_a_seat(opponents, players - 1)
        self._fixed_seat = None if seat is None else bounded("seat", seat, 0, players - 1)
        self._seat = self._fixed_seat or 0
        self._forfeit_reward = forfeit_reward
        # The reward for a game that ended before the learner's first move.
        self._owed = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Json]:
        super().reset(seed=seed)
        self._owed = 0.0
        for _ in range(_MAX_RESTARTS):
            self.aec.reset(int(self.np_random.integers(2**63)), options)
            if self._fixed_seat is None:
                self._seat = int(self.np_random.integers(self.aec.game.players))
            self._play_opponents()
            if not self.aec.terminations[self._agent]:
                observation, self._owed, _, _, info = self._outcome()
                return observation, info
        raise InputError("every match ends before the learner's first move: choose another seat")

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Json]:
        if self.aec.agents and self.aec.terminations[self._agent]:
            raise InputError("the match is over: call reset()")
        if self.aec.agents and self.aec.agent_selection != self._agent:
            raise InputError("an opponent failed to move, so the match cannot go on: call reset()")
        try:
            self.aec.step(action)
        except IllegalMoveError as error:
            if self._forfeit_reward is None:
                advice = "Use action_masks(), or set forfeit_reward for a tool that cannot"
                raise IllegalMoveError(f"{error}. {advice}") from None
            self.aec.terminations = dict.fromkeys(self.aec.agents, True)
            observation, _, _, _, info = self._outcome()
            return observation, self._forfeit_reward, True, False, info
        self._play_opponents()
        return self._outcome()

    def action_masks(self) -> Array:
        """The legal actions, as sb3-contrib's MaskablePPO asks for them."""
        return self.aec.observe(self._agent)["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        """Draw the table as the learner sees it."""
        return render(self.aec.game, self.aec.view(self._agent), self.render_mode)

    @property
    def _agent(self) -> str:
        return self.aec.possible_agents[self._seat]

    def _play_opponents(self) -> None:
        aec = self.aec
        while aec.agent_selection != self._agent and not aec.terminations[self._agent]:
            seats_on = (
                aec.possible_agents.index(aec.agent_selection) - self._seat
            ) % aec.num_agents
            opponent = self._opponents[seats_on - 1]
            if opponent is None:
                mask = aec.observe(aec.agent_selection)["action_mask"]
                aec.step(self.np_random.choice(np.flatnonzero(mask)))
            else:
                aec.step(aec.action_of(opponent(aec.view())))

    def _outcome(self) -> tuple[Array, float, bool, bool, Json]:
        self.aec.agent_selection = self._agent
        seen, reward, terminated, _, info = self.aec.last()
        reward, self._owed = reward + self._owed, 0.0
        if self.render_mode == "human":
            self.render()
        return seen["observation"], float(reward), terminated, False, {**info, "seat": self._seat}


def _one_a_seat(opponents: Any, count: int) -> list[Opponent | None]:
    seated = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * count
    if len(seated) != count:
        raise InputError(f"opponents: give one callable, or a list of {count}")
    for opponent in seated:
        if opponent is not None and not callable(opponent):
            raise InputError(
                f"opponents: {brief(opponent)} is not callable; pass a function from a view to a "
                "move, such as pm_agents.load('greedy')"
            )
    return seated
