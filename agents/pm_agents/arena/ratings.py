"""Bradley–Terry ratings on the Elo scale, with intervals from a sandwich estimate by deal.

With more than two seats the model is Luce's: a seat wins in proportion to its bot's strength.
"""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from pm_agents.arena.intervals import NORMAL_QUANTILE, effective_size
from pm_agents.arena.results import Estimate
from pm_env.jit import Floats, Ints

ELO_PER_LOGIT = 400 / math.log(10)
_MOST_STEPS = 500

# For each (hero, opponent): the numbers of the deals played, and the hero's share of each.
Shares = Mapping[tuple[int, int], tuple[Ints, Floats]]


def rate(shares: Shares, players: int, anchor: int) -> dict[int, Estimate]:
    """A rating for each bot that a chain of pairings links to `anchor`, whose rating is 0."""
    linked = _linked(shares, anchor)
    shares = {pair: found for pair, found in shares.items() if pair[0] in linked}
    others = sorted(linked - {anchor})
    if not others:
        return {}
    design = np.array([[(bot == hero) - (bot == foe) for bot in others] for hero, foe in shares])
    deals = np.array([len(values) for _, values in shares.values()])
    wins = np.array([values.sum() for _, values in shares.values()])
    offset = math.log(players - 1)

    strengths = _fit(design, offset, wins, deals)
    chances = expit(design @ strengths - offset)
    bread = np.linalg.inv(_information(design, chances, deals))
    meat = design.T @ _covariance_of_wins(shares, chances) @ design
    errors = np.sqrt(np.diag(bread @ meat @ bread))
    return {anchor: Estimate.around(0.0, 0.0)} | {
        bot: Estimate.around(ELO_PER_LOGIT * strength, ELO_PER_LOGIT * NORMAL_QUANTILE * error)
        for bot, strength, error in zip(others, strengths, errors, strict=True)
    }


def _linked(shares: Shares, anchor: int) -> set[int]:
    linked = {anchor}
    while more := {bot for pair in shares if linked & set(pair) for bot in pair} - linked:
        linked |= more
    return linked


def _information(design: Floats, chances: Floats, weights: Floats) -> Floats:
    information: Floats = design.T @ (design * (weights * chances * (1 - chances))[:, None])
    return information


def _fit(design: Floats, offset: float, wins: Floats, deals: Floats) -> Floats:
    """Firth's penalised likelihood, which keeps the rating of a clean sweep finite."""
    strengths = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        chances = expit(design @ strengths - offset)
        inverse = np.linalg.inv(_information(design, chances, deals))
        leverage = deals * chances * (1 - chances) * ((design @ inverse) * design).sum(axis=1)
        slope = design.T @ (wins + leverage / 2 - (deals + leverage) * chances)
        step = np.linalg.solve(_information(design, chances, deals + leverage), slope)
        # Newton's method overshoots from afar, so no step is longer than one logit.
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return strengths


def _covariance_of_wins(shares: Shares, chances: Floats) -> Floats:
    """How the pairings' wins vary together, since they share their deals."""
    deals = 1 + max(int(numbers.max()) for numbers, _ in shares.values())
    residuals = np.zeros((len(shares), deals))
    floors = np.empty(len(shares))
    for row, (numbers, values) in enumerate(shares.values()):
        residuals[row, numbers] = values - values.mean()
        # Deals that all went one way have no spread, and yet are not certain.
        floors[row] = len(values) ** 2 * chances[row] * (1 - chances[row]) / effective_size(values)
    covariance: Floats = residuals @ residuals.T
    np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), floors))
    return covariance
