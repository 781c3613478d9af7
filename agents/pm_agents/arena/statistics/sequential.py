"""Intervals that stay valid however often they are looked at: confidence sequences by betting.

See Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting" (2024). A
gambler bets that values from 0 to 1 will lie above some mean. If that is the true mean the game is
fair, and by Ville's inequality their stake ever grows 40-fold in at most 2.5% of runs. Ours spreads
the stake over fixed sizes of bet, as in the paper's diversified Kelly.
"""

import math

import numpy as np

from pm_agents.arena.statistics.intervals import TAIL
from pm_agents.arena.statistics.results import Estimate
from pm_env.jit import Floats, Ints

# The shares of its wealth that each part of the stake bets. Small ones find small gaps.
_BETS = np.geomspace(0.005, 0.95, 12)
# Any one part with this log wealth makes the whole stake large enough.
_PROOF = math.log(len(_BETS) / TAIL)
_HALVINGS = 32


def _log_wealth(values: Floats, counts: Ints, mean: float) -> Floats:
    """Of each part, after betting that the values lie above `mean`."""
    wealth: Floats = np.log1p(_BETS[:, None] * (values / max(mean, 1e-12) - 1)) @ counts
    return wealth


def _proves(log_wealth: Floats) -> bool:
    return bool(np.logaddexp.reduce(log_wealth) >= _PROOF)


def _lower_bound(values: Floats, counts: Ints) -> float:
    """The largest mean that is ruled out. Wealth falls as the mean rises."""
    low, high = 0.0, float(values @ counts / counts.sum())
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if _proves(_log_wealth(values, counts, middle)) else (low, middle)
        )
    return low


def anytime_interval(shares: Floats) -> Estimate:
    values, counts = np.unique(shares, return_counts=True)
    low, high = _lower_bound(values, counts), 1 - _lower_bound(1 - values, counts)
    return Estimate(value=float(shares.mean()), low=low, high=high)


class SequentialTest:
    """Watches for a mean that is clearly off `level`, or clearly `within` some distance of it.

    It looks at fixed numbers of deals, so where it stops does not depend on how they arrive.
    """

    def __init__(self, level: float, within: float | None) -> None:
        self._means = [(level, level), *([(level - within, level + within)] if within else [])]
        self._wealth = np.zeros((len(self._means), 2, len(_BETS)))
        self.seen, self.decided = 0, False

    @property
    def next_look(self) -> int:
        return self.seen + 1 + self.seen // 20

    def look(self, shares: Floats) -> None:
        """Take the deals from `seen` up to `next_look`."""
        values, counts = np.unique(shares, return_counts=True)
        for wealth, (floor, ceiling) in zip(self._wealth, self._means, strict=True):
            wealth[0] += _log_wealth(values, counts, floor)
            wealth[1] += _log_wealth(1 - values, counts, 1 - ceiling)
        off_level, *in_band = ([*map(_proves, wealth)] for wealth in self._wealth)
        self.seen, self.decided = self.next_look, any(off_level) or any(map(all, in_band))


def stopped_interval(shares: Floats, level: float, within: float | None) -> Estimate:
    """The interval now, narrowed by the one at which the test stopped: both hold at once."""
    test, now = SequentialTest(level, within), anytime_interval(shares)
    while not test.decided and test.next_look <= len(shares):
        test.look(shares[test.seen : test.next_look])
    if not test.decided or test.seen == len(shares):
        return now
    (low, high), (low_then, high_then) = now.bounds, anytime_interval(shares[: test.seen]).bounds
    low, high = min(max(low, low_then), now.value), max(min(high, high_then), now.value)
    return Estimate(value=now.value, low=low, high=high)
