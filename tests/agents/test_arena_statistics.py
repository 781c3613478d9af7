"""Intervals and ratings, held against truths that are known."""

import math
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

from pm_agents.arena.intervals import mean_interval, median_interval, share_interval
from pm_agents.arena.matches import play_rotated
from pm_agents.arena.ratings import ELO_PER_LOGIT, rate
from pm_agents.bots.catalogue import load
from pm_env.core.rewards import win_shares
from pm_env.registry import make_game


def coverage(estimates, truth):
    return np.mean([estimate.compare(truth) == 0 for estimate in estimates])


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_intervals_cover_the_truth_about_95_percent_of_the_time_in_real_matches(players):
    """A bot against its own copies wins a fair share with no margin, whatever the seats do."""
    game, runs, deals = make_game("plus_minus", players, games=1), 400, 100
    totals = play_rotated(game, [load("greedy")], [0] * players, range(runs * deals), 1).totals
    shares = win_shares(totals)[..., 0].mean(axis=1).reshape(runs, deals)
    margins = (totals[..., 0] - totals[..., 1:].mean(axis=2)).mean(axis=1).reshape(runs, deals)
    assert 0.93 <= coverage(map(share_interval, shares), 1 / players) <= 0.985
    assert 0.92 <= coverage(map(mean_interval, margins), 0) <= 0.975


@pytest.mark.parametrize("deals", [1, 3, 10, 40, 300])
@pytest.mark.parametrize(
    "chances",
    [
        (0, 0.01, 0.99),
        (0.02, 0, 0.98),
        (0, 0.2, 0.8),
        (0, 0.9, 0.1),
        (0.3, 0.3, 0.4),
        (0.99, 0.01, 0),
    ],
)
def test_intervals_stay_honest_near_the_ends_and_with_few_deals(deals, chances):
    outcomes = np.array([0, 0.5, 1])
    samples = np.random.default_rng(deals).choice(outcomes, (600, deals), p=chances)
    assert coverage(map(share_interval, samples), outcomes @ chances) >= 0.93


def test_a_clean_sweep_gets_the_exact_binomial_interval():
    exact = stats.binomtest(20, 20).proportion_ci()
    assert share_interval(np.ones(20)).bounds == pytest.approx((exact.low, 1))
    assert share_interval(np.zeros(20)).bounds == pytest.approx((0, 1 - exact.low))


def test_deals_that_all_agree_are_not_taken_for_certainty():
    low, high = share_interval(np.full(10, 0.5)).bounds
    assert low < 0.4 and high > 0.6


def test_the_mean_has_students_interval_and_none_from_one_deal():
    values = np.array([3.0, 8, 1, 9, 4])
    wanted = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values).bounds == pytest.approx(tuple(wanted))
    assert mean_interval(values[:1]).low is None


def test_the_median_interval_covers_a_skewed_median():
    samples = np.random.default_rng(0).exponential(size=(1000, 100))
    assert 0.94 <= coverage(map(median_interval, samples), math.log(2)) <= 0.98
    assert median_interval(np.arange(5)).low is None


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_rating_intervals_cover_the_true_ratings_when_pairings_share_their_luck(players):
    strengths, deals, rng = [0.0, 0.4, 1.2], 150, np.random.default_rng(players)
    pairs = list((combinations if players == 2 else permutations)(range(3), 2))
    found = []
    for _ in range(400):
        luck = rng.normal(size=(deals, 1))
        shares = {}
        for hero, foe in pairs:
            chance = 1 / (1 + (players - 1) * math.exp(strengths[foe] - strengths[hero]))
            draws = 0.6 * luck + 0.8 * rng.normal(size=(deals, players))
            wins = draws < stats.norm.ppf(chance)
            shares[hero, foe] = np.arange(deals), wins.mean(axis=1)
        found.append(rate(shares, players, anchor=0))
    for bot in (1, 2):
        assert 0.92 <= coverage((r[bot] for r in found), ELO_PER_LOGIT * strengths[bot]) <= 0.98


def test_a_clean_sweep_has_a_finite_rating_and_a_bot_with_no_link_has_none():
    sweep = np.arange(50), np.ones(50)
    ratings = rate({(0, 1): sweep, (2, 3): sweep}, 2, anchor=1)
    assert ratings[0].value == pytest.approx(ELO_PER_LOGIT * math.log(50.5 / 0.5))
    assert 0 < ratings[0].low < ratings[0].value - 400
    assert set(ratings) == {0, 1}
