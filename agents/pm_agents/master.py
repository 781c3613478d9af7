"""`master`: a network's likeliest moves, raced against each other on redeals."""

import numpy as np
from scipy.special import ndtr

from pm_agents.bot import Bot
from pm_agents.network import NetworkBot
from pm_agents.playouts import play_out
from pm_agents.utility import utilities
from pm_env.chance import generators
from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_env.states import legal_actions

DEFAULT_BUDGET = 30_000
MAX_BUDGET = 10**9

_WIN_WEIGHT = 0.75
_MOST_CANDIDATES = 6
_FIRST_DEALS = 16
_MOST_DEALS_A_ROUND = 256
# Before any playout, a move is believed to be worth this much utility for each unit of its log
# probability, give or take the doubt.
_WORTH_OF_LOG_PROBABILITY = 0.012
_DOUBT = 0.03
# A move is dropped once it trails the leader by this many standard errors.
_HOPELESS = 2.0


class Master(Bot):
    """The budget counts simulated moves, not time, so a seed gives the same play on any machine."""

    def __init__(self, name: str, guide: NetworkBot, budget: int, seed: int | None) -> None:
        super().__init__(name, seed)
        self._guide, self._budget = guide, budget

    def _check(self, game: AnyGame) -> None:
        self._guide._check(game)

    def _choose(self, game: AnyGame, states: Array, rows: Array, rngs: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        for place, row in enumerate(rows):
            state = states[row : row + 1]
            worth, _ = self._search(game, state, rngs[row])
            actions[place] = legal_actions(game, state)[worth.argmax()]
        return actions

    def _probabilities(self, game: AnyGame, state: Array, rng: Array) -> Array:
        """Roughly, each move's chance of being the best."""
        worth, variance = self._search(game, state, rng[0])
        best = worth.argmax()
        ahead = ndtr((worth - worth[best]) / np.sqrt(variance + variance[best]))
        odds = ahead / (1 - ahead)
        chances: Array = odds / odds.sum()
        return chances

    def _search(self, game: AnyGame, state: Array, rng: Array) -> tuple[Array, Array]:
        """The mean and variance of our belief about each legal action's worth."""
        actions, seat = np.array(legal_actions(game, state)), int(state["to_move"][0])
        with np.errstate(divide="ignore"):
            prior = _WORTH_OF_LOG_PROBABILITY * np.log(self._guide._probabilities(game, state, rng))
        worth, variance = prior.copy(), np.full(len(actions), _DOUBT**2)
        racing = _contenders(np.argsort(-prior, kind="stable")[:_MOST_CANDIDATES], worth, variance)
        results = np.empty((0, len(racing)))
        seed, spent, deals = int(rng[0]), 0, _FIRST_DEALS
        rng[:] = generators(seed, "next search", 1)[0]
        while len(racing) > 1 and deals > 0:
            rngs = generators(seed, "redeals", range(len(results), len(results) + deals))
            ended = play_out(game, self._guide, state, actions[racing], rngs)
            outcomes = utilities(game, ended.states, ended.ended, _WIN_WEIGHT)[:, seat]
            results = np.concatenate([results, outcomes.reshape(deals, -1)])
            worth[racing], variance[racing] = _belief(prior[racing], results)
            kept = np.isin(racing, _contenders(racing, worth, variance))
            racing, results = racing[kept], results[:, kept]

            spent += int(ended.action_counts.sum())
            affordable = (self._budget - spent) / (ended.action_counts.mean() * len(racing))
            deals = min(len(results) // 2, _MOST_DEALS_A_ROUND, int(affordable))
        # The race's winner stands, whatever was believed of the moves that dropped out earlier.
        beaten = np.setdiff1d(np.arange(len(actions)), racing)
        worth[beaten] = np.minimum(worth[beaten], worth[racing].max() - np.sqrt(variance[beaten]))
        return worth, variance


def _belief(prior: Array, results: Array) -> tuple[Array, Array]:
    """Combine the prior with playout results, one row a deal. Only differences matter."""
    deals, moves = results.shape
    relative = results - results.mean(axis=1, keepdims=True)
    # The floor keeps a few equal results from passing for certainty.
    noise = (relative.var(axis=0, ddof=1) * moves / (moves - 1) + 1 / deals) / deals
    trust = _DOUBT**2 / (_DOUBT**2 + noise)
    return prior + trust * (relative.mean(axis=0) - prior + prior.mean()), trust * noise


def _contenders(racing: Array, worth: Array, variance: Array) -> Array:
    leader = racing[worth[racing].argmax()]
    error = np.sqrt(variance[racing] + variance[leader])
    kept: Array = racing[worth[leader] - worth[racing] <= _HOPELESS * error]
    return kept
