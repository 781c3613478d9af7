"""95% intervals. Each takes one value a deal, because matches on the same deal are related."""

import math

import numpy as np
from scipy.special import bdtr, betaincinv, ndtri, stdtrit

from pm_agents.arena.results import Estimate
from pm_env.jit import Floats

TAIL = 0.025
NORMAL_QUANTILE = float(ndtri(1 - TAIL))

# Imagined all-or-nothing deals, so that a few deals that happen to agree do not look like proof.
_DOUBTFUL_DEALS = 2


def effective_size(shares: Floats) -> float:
    """How many independent wins and losses would say as much as these deals' shares."""
    deals, mean = len(shares), float(shares.mean())
    if deals < 2 or not 0 < mean < 1:
        return deals
    spread = float(np.square(shares - mean).sum()) / (mean * (1 - mean))
    dispersion = (spread + _DOUBTFUL_DEALS) / (deals - 1 + _DOUBTFUL_DEALS)
    small_sample = (NORMAL_QUANTILE / float(stdtrit(deals - 1, 1 - TAIL))) ** 2
    # A share varies no more than a win or a loss does, so a deal is always worth at least one.
    return max(deals, deals * small_sample / dispersion)


def share_interval(shares: Floats) -> Estimate:
    """The mean of values from 0 to 1: Clopper and Pearson's interval at the effective size."""
    mean, size = float(shares.mean()), effective_size(shares)
    wins, losses = size * mean, size * (1 - mean)
    return Estimate(
        value=mean,
        low=betaincinv(wins, losses + 1, TAIL) if wins > 0 else 0.0,
        high=betaincinv(wins + 1, losses, 1 - TAIL) if losses > 0 else 1.0,
    )


def mean_interval(values: Floats) -> Estimate:
    """Student's interval."""
    deals, mean = len(values), float(values.mean())
    if deals < 2:
        return Estimate(value=mean, low=None, high=None)
    error = float(values.std(ddof=1)) / math.sqrt(deals)
    return Estimate.around(mean, float(stdtrit(deals - 1, 1 - TAIL)) * error)


def median_interval(values: Floats) -> Estimate:
    """The interval between two order statistics, which holds for any distribution."""
    ordered, deals = np.sort(values), len(values)
    rank = int(np.searchsorted(bdtr(np.arange(deals), deals, 0.5), TAIL, side="right"))
    low, high = (ordered[rank - 1], ordered[-rank]) if rank else (None, None)
    return Estimate(value=float(np.median(ordered)), low=low, high=high)
