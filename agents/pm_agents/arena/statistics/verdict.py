"""The conclusion in words."""

from collections.abc import Mapping, Sequence

from pm_agents.arena.statistics.results import Comparison, Verdict

_SWAPPED: Mapping[Verdict, Verdict] = {"stronger": "weaker", "weaker": "stronger"}


def verdict_on(
    comparisons: Sequence[Comparison], order: Sequence[str], within: float | None
) -> str:
    """About the first bot in `order` of those compared with the most: in a gauntlet, the hero."""
    if not comparisons:
        return "No deal was played to its end."
    seen: dict[str, dict[str, tuple[Verdict, int]]] = {name: {} for name in order}
    for each in comparisons:
        needed = each.deals_needed or 0
        seen[each.bot][each.other] = each.verdict, needed
        seen[each.other][each.bot] = _SWAPPED.get(each.verdict, each.verdict), needed
    name = max(order, key=lambda bot: len(seen[bot]))

    def foes(verdict: Verdict) -> list[str]:
        return [foe for foe in order if foe in seen[name] and seen[name][foe][0] == verdict]

    close, equal = foes("too close to call"), foes("equal")
    beat, lost = foes("stronger"), foes("weaker")
    rivals = ("each of " if len(close) > 1 else "") + _listed(close)
    needed = max(deals for _, deals in seen[name].values())
    band = f"{within or 0:g} point{'s' * (within != 1)} of win share"
    more = f"about {needed:,} deals may settle it"
    sentences = [
        (close, f"Too close to call between {name} and {rivals}: {more}."),
        (equal, f"{name} is equal to {_listed(equal)}, to within {band}."),
        (beat, f"{name} is stronger than {_listed(beat)}."),
        (lost, f"{name} is weaker than {_listed(lost)}."),
    ]
    against = comparisons[0].against
    opening = "" if against is None else f"Against {against}: "
    return opening + " ".join(sentence for named, sentence in sentences if named)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
