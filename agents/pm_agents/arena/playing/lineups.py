"""Who sits with whom. A lineup has a bot's index for each seat, and is played in every rotation."""

from collections.abc import Iterable, Sequence, Sized
from itertools import combinations, islice, permutations, product

from pm_env.io import InputError, brief, require, unknown

Lineup = tuple[int, ...]

MAX_BOTS = 64
MAX_LINEUPS = MAX_BOTS * (MAX_BOTS - 1)


def is_pairing(lineup: Lineup) -> bool:
    """Whether it is one hero against copies of one opponent."""
    return len(set(lineup[1:])) == 1 and lineup[0] != lineup[1]


def pairings(pairs: Iterable[tuple[int, ...]], players: int) -> list[Lineup]:
    return [(hero, *[opponent] * (players - 1)) for hero, opponent in pairs]


def round_robin(bots: int, players: int) -> list[Lineup]:
    # With two seats, swapping hero and opponent gives the same matches.
    meetings = combinations if players == 2 or bots == 2 else permutations
    return pairings(meetings(range(bots), 2), players)


def mixed_lineups(bots: int, players: int) -> list[Lineup]:
    """Every order round the table of as many different bots as it can hold."""
    kinds = min(bots, players)
    orders = sorted(
        {
            _first_rotation(order)
            for order in product(range(kinds), repeat=players)
            if len(set(order)) == kinds
        }
    )
    every = (
        tuple(group[place] for place in order)
        for group in combinations(range(bots), kinds)
        for order in orders
    )
    lineups = list(islice(every, MAX_LINEUPS + 1))
    advice = f"these bots make over {MAX_LINEUPS:,} lineups; enter fewer, or choose the lineups"
    require(len(lineups) <= MAX_LINEUPS, "mixed", advice)
    return lineups


def chosen_lineups(given: Sequence[Sequence[str]], names: Sequence[str]) -> list[Lineup]:
    """Lineups from lists of names. One that is another's rotation is played once."""
    require(
        isinstance(given, Sized) and 1 <= len(given) <= MAX_LINEUPS,
        "lineups",
        f"give 1 to {MAX_LINEUPS:,}",
    )
    lineups: dict[Lineup, Lineup] = {}
    for seated in given:
        if isinstance(seated, str) or not isinstance(seated, Sized) or len(seated) != len(given[0]):
            raise InputError(f"lineups: give each a bot's name for every seat, not {brief(seated)}")
        lineup = tuple(index_of(name, names) for name in seated)
        require(len(set(lineup)) > 1, "lineups", "seat at least two different bots in each")
        lineups.setdefault(_first_rotation(lineup), lineup)
    seated_bots = {bot for lineup in lineups for bot in lineup}
    for bot, name in enumerate(names):
        require(bot in seated_bots, "lineups", f"{name} is in none of them; seat it or drop it")
    return [first if is_pairing(first) else lineup for first, lineup in lineups.items()]


def index_of(name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise unknown("bot", name, names)
    return names.index(name)


def others_in(lineup: Lineup, bot: int, names: Sequence[str]) -> str:
    """Who a bot meets in the lineup, clockwise from its first seat."""
    place = lineup.index(bot)
    others = dict.fromkeys(lineup[place:] + lineup[:place])
    return " + ".join(names[other] for other in others if other != bot)


def _first_rotation(lineup: Lineup) -> Lineup:
    """The same for all of a lineup's rotations. A pairing's starts with its hero."""
    rotations = (lineup[place:] + lineup[:place] for place in range(len(lineup)))
    return min(rotations, key=lambda rotation: (not is_pairing(rotation), rotation))
