"""Some matches played side by side, and their moves as episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pm_agents.bots import Bot, Decisions
from pm_agents.datasets.contents import Arrays
from pm_agents.datasets.plan import Plan
from pm_env import Batch
from pm_env.core import generators, new_matches, states
from pm_env.jit import Flags, Rows, Vectors


class Episodes(NamedTuple):
    """Whole matches, in order of match, seat and step."""

    arrays: Arrays
    # What each episode's seat saw when its match was over.
    last_observations: Vectors

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


class Wave:
    """A match's deals and choices depend on the seed and its number, and not on its wave."""

    def __init__(self, plan: Plan, bots: Sequence[Bot], numbers: range) -> None:
        game, asked = plan.game, plan.metadata
        self._bots, self._asked, self._first = bots, asked, numbers.start
        dealt = new_matches(game, generators(asked.seed, "recorded deals", numbers))
        self._later_games = int(dealt["games_left"][0])
        self._batch = Batch.holding(game, dealt, "match", asked.skip_forced, asked.reward)
        self._rngs = generators(asked.seed, "recorded choices", numbers)
        self._earned = np.zeros((len(numbers), game.players))
        self._finished = self._batch.finished
        self._log: list[Arrays] = []

    def play(self) -> None:
        """Play to the end. Wherever this is cut short, `episodes` has the finished matches."""
        batch = self._batch
        while len(rows := batch.playing()):
            seats, has_choice = batch.to_move[rows], batch.action_lists[rows, 0] > 1
            movers = (self._first + rows + seats) % len(self._bots)
            actions, chances = self._decide(rows, np.where(has_choice, movers, -1))
            moves = {
                "row": rows,
                "bot": movers,
                "action": actions,
                "probabilities": chances.astype(np.float32),
                "step": batch.moves_played[rows],
                "earned": self._earned[rows, seats],
                "position": batch.states.view(np.uint8).reshape(batch.size, -1)[rows],
            }
            self._log.append(_taken(moves, has_choice) if self._asked.skip_forced else moves)
            self._earned += batch.play(actions, rows)
            self._finished = batch.finished

    def _decide(self, rows: Rows, deciders: Rows) -> Decisions:
        """No bot is asked where the decider is -1, since there is one legal action."""
        batch = self._batch
        only_actions = batch.action_lists[rows, 1].astype(np.int64)
        actions, chances = Decisions.certain(only_actions, batch.game.action_count)
        for index in set(deciders.tolist()) - {-1}:
            due = deciders == index
            actions[due], chances[due] = self._bots[index].decide(batch, rows[due], self._rngs)
        return Decisions(actions, chances)

    def episodes(self) -> Episodes | None:
        """The finished matches, if they have any moves to record. It empties the log."""
        if not self._finished.any():
            return None
        game, log = self._batch.game, self._log
        moves = {name: np.concatenate([part.pop(name) for part in log]) for name in list(log[0])}
        rows = moves["row"]
        seats = states.from_bytes(game, moves["position"])["to_move"].astype(np.int64)
        order = np.lexsort((seats, rows))
        order = order[self._finished[rows[order]]]
        if not len(order):
            return None
        moves = _taken(moves | {"seat": seats}, order)
        rows, seats = moves.pop("row"), moves["seat"]
        positions = Batch.holding(game, states.from_bytes(game, moves.pop("position")))

        done = np.append(np.diff(rows * game.players + seats) != 0, True)
        # What a seat earned before its first move goes to that move, as in `make_single_seat`.
        returns = self._earned[rows, seats] - np.where(np.roll(done, 1), 0, moves.pop("earned"))
        arrays = moves | {
            "reward": (returns - np.where(done, 0, np.roll(returns, -1))).astype(np.float32),
            "returns": returns.astype(np.float32),
            "done": done,
            "match": self._first + rows,
            "game": self._later_games - positions.games_left,
        }
        last_observations = states.observe(game, self._batch.states, seats[done], rows[done])
        return Episodes(arrays | _encoded(positions, self._asked.inputs), last_observations)


def _taken(arrays: Arrays, which: Rows | Flags) -> Arrays:
    return {name: array[which] for name, array in arrays.items()}


def _encoded(positions: Batch, optional: Sequence[str]) -> Arrays:
    inputs = positions.inputs()
    arrays: Arrays = {"observation": inputs.observation, "action_mask": inputs.action_mask}
    if "move_features" in optional:
        arrays["move_features"] = inputs.legal_moves().features
    if "history" in optional:
        arrays["history"] = inputs.history
    if "state" in optional:
        arrays["state"] = positions.state()
    return arrays
