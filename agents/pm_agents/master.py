"""`master`: a network's likeliest moves, raced against each other on redeals."""

import numpy as np
from scipy.special import ndtr

from pm_agents.beliefs import infer
from pm_agents.bot import Bot
from pm_agents.network import NetworkBot
from pm_agents.playouts import play_out
from pm_agents.utility import utilities
from pm_env.chance import generators
from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_env.states import legal_actions, redeals

DEFAULT_BUDGET = 20_000
MAX_BUDGET = 10**9

_WIN_WEIGHT = 0.75
_MOST_CANDIDATES = 6
_FIRST_DEALS = 16
_MOST_DEALS_A_ROUND = 256
_BUDGET_A_REDEAL, _MOST_REDEALS = 20, 20_000
# Before any playout, a move is believed to be worth this much utility for each unit of its log
# probability. The doubt about that grows as the game nears its end, where the network's errors
# cost most. Both were fitted to long playouts of Plus & Minus positions.
_WORTH_OF_LOG_PROBABILITY = 0.007
_LATE_DOUBT, _DOUBT_TIMES_TURNS = 0.06, 0.2
# A move leaves the race when the utility to be expected from it falls below this, times the moves
# in a playout, over the root of the budget.
_NEGLIGIBLE, _LONG_PLAYOUT = 0.05, 20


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
            prior = _WORTH_OF_LOG_PROBABILITY * np.log(
                self._guide._probabilities(game, state, rng[None])
            )
        racing = np.argsort(-prior, kind="stable")[:_MOST_CANDIDATES]
        seed = int(rng[0])
        rng[:] = generators(seed, "next search", 1)[0]

        # One playout shows how long the rest of the game is, and so what searching is worth.
        dealt = redeals(game, state, seat, generators(seed, "trial", 1))
        length = int(play_out(game, self._guide, dealt, actions[racing[:1]]).action_counts[0])
        doubt = max(game.early_doubt, min(_DOUBT_TIMES_TURNS * game.players / length, _LATE_DOUBT))
        negligible = _NEGLIGIBLE * min(length, _LONG_PLAYOUT) / self._budget**0.5
        worth, variance = prior.copy(), np.full(len(actions), doubt**2)
        racing = _contenders(racing, worth, variance, negligible)
        if len(racing) == 1:
            return worth, variance

        count = min(max(_FIRST_DEALS, self._budget // _BUDGET_A_REDEAL), _MOST_REDEALS)
        belief = infer(game, self._guide._network_for(game), state, count, seed)
        results, spent, deals = np.empty((0, len(racing))), belief.cost, _FIRST_DEALS
        while len(racing) > 1 and deals > 0 and len(results) < len(belief.states):
            dealt = belief.states[len(results) : len(results) + deals]
            ended = play_out(game, self._guide, dealt, actions[racing])
            outcomes = utilities(game, ended.states, ended.ended, _WIN_WEIGHT)[:, seat]
            results = np.concatenate([results, outcomes.reshape(len(dealt), -1)])
            weights = belief.weights(len(results))
            worth[racing], variance[racing] = _estimate(prior[racing], doubt, results, weights)
            kept = np.isin(racing, _contenders(racing, worth, variance, negligible))
            racing, results = racing[kept], results[:, kept]

            spent += int(ended.action_counts.sum())
            affordable = (self._budget - spent) / (ended.action_counts.mean() * len(racing))
            deals = min(len(results) // 2, _MOST_DEALS_A_ROUND, int(affordable))
        # The race's winner stands, whatever was believed of the moves that dropped out earlier.
        beaten = np.setdiff1d(np.arange(len(actions)), racing)
        worth[beaten] = np.minimum(worth[beaten], worth[racing].max() - np.sqrt(variance[beaten]))
        return worth, variance


def _contenders(racing: Array, worth: Array, variance: Array, negligible: float) -> Array:
    """The leader, and the moves whose expected improvement on it is worth more playouts."""
    leader = racing[worth[racing].argmax()]
    error = np.sqrt(variance[racing] + variance[leader])
    gap = np.minimum((worth[leader] - worth[racing]) / error, 10)
    improvement = error * (np.exp(-(gap**2) / 2) / np.sqrt(2 * np.pi) - gap * ndtr(-gap))
    kept: Array = racing[(racing == leader) | (improvement > negligible)]
    return kept


def _estimate(prior: Array, doubt: float, results: Array, weights: Array) -> tuple[Array, Array]:
    """Combine the prior with playout results, one row a deal. Only differences matter."""
    shares, moves = weights / weights.sum(), results.shape[1]
    deals = 1 / (shares @ shares)
    relative = results - results.mean(axis=1, keepdims=True)
    means = shares @ relative
    # The floor keeps a few equal results from passing for certainty.
    noise = (shares @ (relative - means) ** 2 * moves / (moves - 1) + 1 / deals) / deals
    trust = doubt**2 / (doubt**2 + noise)
    return prior + trust * (means - prior + prior.mean()), trust * noise
