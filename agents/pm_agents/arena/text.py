"""An evaluation as text and as CSV."""

import csv
import io
from collections.abc import Sequence

from pm_agents.arena.results import Findings, Pairing
from pm_env.render import printable

_FIGURES = ("win_share", "points", "opponent_points", "margin")


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells, lined up. Nothing is cut or wrapped, so any figure can be copied."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def method(result: Findings) -> str:
    return (
        f"Seed {result.seed}. Each deal is played once from each seat. A fair share of wins is "
        f"{1 / result.players:.1%}."
    )


def seat_name(place: int) -> str:
    """A seat by its place in the order of play, from 0."""
    return f"{place + 1}{('st', 'nd', 'rd', 'th')[min(place, 3)]}"


def rating_rows(result: Findings) -> list[list[str]]:
    rated = [[entry.bot, entry.rating.text("+.0f")] for entry in result.standings if entry.rating]
    return [["bot", "Elo rating"], *rated]


def pairing_rows(pairings: Sequence[Pairing], players: int) -> list[list[str]]:
    against = "against" if players == 2 else f"against {players - 1} of"
    return [["bot", against, "deals", "wins", "points a game", "margin", "verdict"]] + [
        [
            pairing.hero,
            pairing.opponent,
            f"{pairing.deals:,}",
            pairing.win_share.text(".1%"),
            pairing.points.text(".1f"),
            pairing.margin.text("+.1f"),
            pairing.verdict,
        ]
        for pairing in pairings
    ]


def as_text(result: Findings) -> str:
    parts = [f"{result.title}\n{method(result)} Brackets hold 95% intervals."]
    if result.pairings:
        parts.append(columns(pairing_rows(result.pairings, result.players)))
    if len(result.pairings) > 1:
        parts.append(columns(rating_rows(result)))
    parts += [printable(f"Withdrawn: {fault.bot} {fault.reason}.") for fault in result.faults]
    return "\n\n".join([*parts, printable(result.verdict)])


def as_csv(result: Findings) -> str:
    """A row for each pairing."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    figures = [name + end for name in _FIGURES for end in ("", "_low", "_high")]
    writer.writerow(
        ["game", "players", "seed", "hero", "opponent", "deals", "matches", *figures, "verdict"]
    )
    for pairing in result.pairings:
        numbers = [n for name in _FIGURES for n in getattr(pairing, name).model_dump().values()]
        writer.writerow([
            result.game, result.players, result.seed, _cell(pairing.hero), _cell(pairing.opponent),
            pairing.deals, pairing.matches, *numbers, pairing.verdict,
        ])  # fmt: skip
    return text.getvalue()


def _cell(name: str) -> str:
    """A name that a spreadsheet will not run as a formula."""
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
