"""`master`'s search: a policy's likeliest moves, raced against each other on the same redeals.

It is perfect-information Monte Carlo with common random numbers. A move's worth has a normal prior
from the policy, and a move leaves the race once its expected improvement is negligible.
"""

from typing import Annotated, NamedTuple

import numpy as np
from scipy.special import ndtr

from pm_agents.policies import Evaluator
from pm_agents.search.beliefs import infer
from pm_agents.search.playouts import play_out, try_actions
from pm_agents.search.utility import utilities
from pm_env import Batch
from pm_env.core import ONLY_ROW, generators, states
from pm_env.jit import Actions, Floats, Ints

_WIN_WEIGHT = 0.75
_MOST_CANDIDATES = 6
_FIRST_DEALS = 16
_MOST_DEALS_PER_ROUND = 256
# One redeal is made for this many simulated moves of the budget.
_BUDGET_PER_REDEAL, _MOST_REDEALS = 20, 20_000
# Before any playout, a move is believed to be worth this much utility for each unit of its log
# probability. The doubt about that grows as the game nears its end, where the policy's errors
# cost most. Both were fitted to long playouts of Plus & Minus positions.
_WORTH_OF_LOG_PROBABILITY = 0.007
_LATE_DOUBT, _DOUBT_TIMES_TURNS = 0.06, 0.2
# How far a policy may misjudge a move early in a game. Once the cards of Number Stacks are known, a
# playout sees far ahead, and a network only a few cards.
_EARLY_DOUBT, _EARLY_DOUBT_BY_GAME = 0.02, {"stacks": 0.2}
# A move leaves the race when the utility to be expected from it falls below this, times the moves
# in a playout, over the root of the budget.
_NEGLIGIBLE, _LONG_PLAYOUT = 0.05, 20


class SearchResult(NamedTuple):
    """Each legal action, ascending, with the mean and variance of our belief about its utility."""

    actions: Actions
    worth: Annotated[Floats, "(legal actions,)"]
    variance: Annotated[Floats, "(legal actions,)"]

    @property
    def best(self) -> int:
        return int(self.actions[self.worth.argmax()])

    def chances_of_being_best(self) -> Floats:
        """A rough figure, from each move's chance against the leader alone."""
        worth, variance, best = self.worth, self.variance, self.worth.argmax()
        ahead = ndtr((worth - worth[best]) / np.sqrt(variance + variance[best]))
        odds = ahead / (1 - ahead)
        chances: Floats = odds / odds.sum()
        return chances


def race(root: Batch, evaluator: Evaluator, budget: int, seed: int) -> SearchResult:
    """Search the one row of `root`, in about `budget` simulated moves."""
    game, seat = root.game, int(root.to_move[0])
    actions = np.array(states.legal_actions(game, root.states))
    if len(actions) == 1:
        return SearchResult(actions, np.zeros(1), np.ones(1))
    with np.errstate(divide="ignore"):
        chances = evaluator.ask(root, ONLY_ROW).chances()[0, actions]
        prior = _WORTH_OF_LOG_PROBABILITY * np.log(chances)
    racing: Ints = np.argsort(-prior, kind="stable")[:_MOST_CANDIDATES]

    # One playout shows how long the rest of the game is, and so what searching is worth.
    trial = Batch.holding(
        game, states.redeals(game, root.states, seat, generators(seed, "trial", 1))
    )
    length = int(play_out(try_actions(trial, actions[racing[:1]]), evaluator).moves_played[0])
    late_doubt = min(_DOUBT_TIMES_TURNS * game.players / length, _LATE_DOUBT)
    doubt = max(_EARLY_DOUBT_BY_GAME.get(game.name, _EARLY_DOUBT), late_doubt)
    negligible = _NEGLIGIBLE * min(length, _LONG_PLAYOUT) / budget**0.5
    worth, variance = prior.copy(), np.full(len(actions), doubt**2)
    racing = _contenders(racing, worth, variance, negligible)
    if len(racing) == 1:
        return SearchResult(actions, worth, variance)

    count = min(max(_FIRST_DEALS, budget // _BUDGET_PER_REDEAL), _MOST_REDEALS)
    belief = infer(root, evaluator, count, seed)
    results, spent, deals = np.empty((0, len(racing))), belief.cost, _FIRST_DEALS
    while len(racing) > 1 and deals > 0 and len(results) < belief.deals.size:
        rows = np.arange(len(results), min(len(results) + deals, belief.deals.size))
        ended = play_out(try_actions(belief.deals, actions[racing], rows), evaluator)
        outcomes = utilities(ended, _WIN_WEIGHT)[:, seat]
        results = np.concatenate([results, outcomes.reshape(len(rows), -1)])
        weights = belief.weights(len(results))
        worth[racing], variance[racing] = _estimate(prior[racing], doubt, results, weights)
        kept = np.isin(racing, _contenders(racing, worth, variance, negligible))
        racing, results = racing[kept], results[:, kept]

        spent += int(ended.moves_played.sum())
        affordable = (budget - spent) / (ended.moves_played.mean() * len(racing))
        deals = min(len(results) // 2, _MOST_DEALS_PER_ROUND, int(affordable))
    # The race's winner stands, whatever was believed of the moves that dropped out earlier.
    beaten = np.setdiff1d(np.arange(len(actions)), racing)
    worth[beaten] = np.minimum(worth[beaten], worth[racing].max() - np.sqrt(variance[beaten]))
    return SearchResult(actions, worth, variance)


def _contenders(racing: Ints, worth: Floats, variance: Floats, negligible: float) -> Ints:
    """The leader, and the moves whose expected improvement on it is worth more playouts."""
    leader = racing[worth[racing].argmax()]
    error = np.sqrt(variance[racing] + variance[leader])
    gap = np.minimum((worth[leader] - worth[racing]) / error, 10)
    improvement = error * (np.exp(-(gap**2) / 2) / np.sqrt(2 * np.pi) - gap * ndtr(-gap))
    kept: Ints = racing[(racing == leader) | (improvement > negligible)]
    return kept


def _estimate(
    prior: Floats, doubt: float, results: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Combine the prior with playout results, one row a deal. Only differences matter."""
    shares, moves = weights / weights.sum(), results.shape[1]
    deals = 1 / (shares @ shares)
    relative = results - results.mean(axis=1, keepdims=True)
    means = shares @ relative
    # The floor keeps a few equal results from passing for certainty.
    noise = (shares @ (relative - means) ** 2 * moves / (moves - 1) + 1 / deals) / deals
    trust = doubt**2 / (doubt**2 + noise)
    return prior + trust * (means - prior + prior.mean()), trust * noise
