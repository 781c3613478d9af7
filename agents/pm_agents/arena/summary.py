"""From played deals to figures and a verdict."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from pm_agents.arena.evaluation import Evaluation
from pm_agents.arena.intervals import mean_interval, share_interval
from pm_agents.arena.ratings import Shares, rate
from pm_agents.arena.results import Estimate, Fault, Pairing, Standing
from pm_agents.arena.units import Contest, Deals
from pm_agents.policies import BotFaultError
from pm_env.core import Game, generators, new_matches, win_shares
from pm_env.envs import has_choices
from pm_env.jit import Floats, Ints

Finished = Mapping[tuple[int, int], Deals]

_SCORE_BINS = 30
_VERDICTS: dict[int, Literal["stronger", "weaker", "too close to call"]] = {
    1: "stronger",
    -1: "weaker",
    0: "too close to call",
}


def summarise(
    contest: Contest,
    finished: Finished,
    deals: int,
    complete: bool,
    faults: Sequence[BotFaultError] = (),
) -> Evaluation:
    game, names = contest.game, contest.names
    shares = {
        pair: (played.numbers, win_shares(played.totals)[..., 0].mean(axis=1))
        for pair, played in finished.items()
    }
    ratings = rate(shares, game.players, _anchor(names, finished))
    order = sorted(
        range(len(names)), key=lambda bot: -ratings[bot].value if bot in ratings else np.inf
    )
    edges, counts = _score_counts(finished, len(names))
    verdict = _verdict(names, [bot for bot in order if bot in ratings], shares, game.players)
    if not has_choices(game):
        verdict = "Too close to call: these rules leave no choices, so all bots play alike."
    return Evaluation(
        game=game.name,
        players=game.players,
        rules=game.rules_json,
        seed=contest.seed,
        deals=deals,
        complete=complete,
        verdict=verdict if complete else f"Unfinished. {verdict}",
        standings=[
            Standing(bot=names[bot], rating=ratings.get(bot), score_counts=counts[bot].tolist())
            for bot in order
        ],
        pairings=[
            _pairing(game, names[hero], names[foe], played.totals, shares[hero, foe][1])
            for (hero, foe), played in finished.items()
        ],
        seats=_seat_shares(finished, game.players),
        score_edges=edges.tolist(),
        faults=[Fault(bot=fault.bot, reason=fault.reason, view=fault.view) for fault in faults],
    )


def games_a_match(game: Game) -> int:
    return int(new_matches(game, generators(0, "any", 1))["games_left"][0]) + 1


def _anchor(names: Sequence[str], finished: Finished) -> int:
    """`greedy` if it played, so that ratings compare between runs, and otherwise the last bot."""
    played = sorted({bot for pair in finished for bot in pair}) or [0]
    return next((bot for bot in played if names[bot] == "greedy"), played[-1])


def _pairing(game: Game, hero: str, opponent: str, totals: Ints, shares: Floats) -> Pairing:
    points = totals.mean(axis=1) / games_a_match(game)
    own, others = points[:, 0], points[:, 1:].mean(axis=1)
    win_share = share_interval(shares)
    return Pairing(
        hero=hero,
        opponent=opponent,
        deals=len(totals),
        matches=len(totals) * game.players,
        win_share=win_share,
        points=mean_interval(own),
        opponent_points=mean_interval(others),
        margin=mean_interval(own - others),
        verdict=_VERDICTS[win_share.compare(1 / game.players)],
    )


def _seat_shares(finished: Finished, players: int) -> list[Estimate]:
    """Each seat's wins, counted from the leader and pooled over the pairings of each deal."""
    if not finished:
        return []
    deals = 1 + max(int(played.numbers[-1]) for played in finished.values())
    sums, counts, seats = np.zeros((deals, players)), np.zeros(deals), np.arange(players)
    for played in finished.values():
        places = (played.leaders[:, None, None] + seats - seats[:, None]) % players
        by_seat = np.take_along_axis(win_shares(played.totals), places, axis=2)
        sums[played.numbers] += by_seat.mean(axis=1)
        counts[played.numbers] += 1
    return [share_interval(seat[counts > 0] / counts[counts > 0]) for seat in sums.T]


def _score_counts(finished: Finished, bots: int) -> tuple[Ints, Ints]:
    if not finished:
        return np.zeros(0, np.int64), np.zeros((bots, 0), np.int64)
    low = min(int(played.totals.min()) for played in finished.values())
    high = max(int(played.totals.max()) for played in finished.values())
    width = (high - low) // _SCORE_BINS + 1
    edges = np.arange(low, high + width + 1, width)
    counts = np.zeros((bots, len(edges) - 1), np.int64)
    for (hero, opponent), played in finished.items():
        counts[hero] += np.histogram(played.totals[..., 0], edges)[0]
        counts[opponent] += np.histogram(played.totals[..., 1:], edges)[0]
    return edges, counts


def _duel(shares: Shares, bot: int, other: int, players: int) -> int | None:
    """1 if `bot` clearly beat `other`, -1 if it clearly lost, 0 if neither, None if unplayed."""
    ours, theirs = shares.get((bot, other)), shares.get((other, bot))
    if ours and theirs:
        _, here, there = np.intersect1d(ours[0], theirs[0], return_indices=True)
        if len(here):
            return share_interval((ours[1][here] + 1 - theirs[1][there]) / 2).compare(0.5)
    if ours:
        return share_interval(ours[1]).compare(1 / players)
    return -share_interval(theirs[1]).compare(1 / players) if theirs else None


def _verdict(names: Sequence[str], order: Sequence[int], shares: Shares, players: int) -> str:
    if not order:
        return "No deal was played to its end."
    # The best-rated bot among those that met all the others: in a gauntlet, the hero.
    duels = {bot: {foe: _duel(shares, bot, foe, players) for foe in order} for bot in order}
    met = {bot: sum(duel is not None for duel in duels[bot].values()) for bot in order}
    subject = max(order, key=met.__getitem__)
    beat, level, lost = (
        [names[foe] for foe, duel in duels[subject].items() if duel == outcome]
        for outcome in (1, 0, -1)
    )
    name, rivals = names[subject], ("each of " if len(level) > 1 else "") + _listed(level)
    sentences = [
        (level, f"Too close to call between {name} and {rivals}: more deals may settle it."),
        (beat, f"{name} is stronger than {_listed(beat)}."),
        (lost, f"{name} is weaker than {_listed(lost)}."),
    ]
    return " ".join(sentence for foes, sentence in sentences if foes)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
