"""An evaluation as one HTML page, with no scripts and nothing to fetch."""

import json
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from pm_agents.arena.results import Estimate, Findings
from pm_agents.arena.text import method, pairing_rows, seat_name

_STYLE = Path(__file__).with_name("report.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_DEEPEST_SHADE = 55


class _Scale:
    """Places values along a chart, as percentages of its width."""

    def __init__(self, values: Sequence[float]) -> None:
        margin = (max(values) - min(values)) * 0.04 or 1
        self._low, self._high = min(values) - margin, max(values) + margin

    def __call__(self, value: float) -> float:
        return round(100 * (value - self._low) / (self._high - self._low), 2)

    def axis(self, style: str) -> str:
        from matplotlib.ticker import MaxNLocator

        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(self._low, self._high)
        labels = "".join(
            f'<text x="{self(tick)}%" y="16">{tick + 0.0:{style.lstrip("+")}}</text>'
            for tick in ticks
            if self._low <= tick <= self._high
        )
        return _plot_row("", f'<svg class="axis" aria-hidden="true">{labels}</svg>', "")


def as_html(result: Findings) -> str:
    title = escape(result.title)
    figures = (_ratings, _matrix, _scores, _seats, _pairings) if result.pairings else ()
    rules = _section("Rules", "", f"<pre>{escape(json.dumps(result.rules))}</pre>")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{title}: arena report</title>
<style>{_STYLE.read_text("utf-8")}</style>
<main>
<h1>{title}</h1>
<p class="note">{method(result)} Ranges are 95% intervals that count deals.</p>
<p class="verdict">{escape(result.verdict)}</p>
{_faults(result)}{"".join(figure(result) for figure in figures)}{rules}</main>
</html>
"""


def _breakable(name: str) -> str:
    """A name as HTML, which may wrap between the parts of a path."""
    return "<wbr>".join(map(escape, re.split(r"(?<=\w[/\\.,:])(?!\d)", name)))


def _section(title: str, note: str, body: str, kind: str = "") -> str:
    return (
        f'<section class="{kind}"><h2>{escape(title)}</h2><p class="note">{escape(note)}</p>'
        f"{body}</section>\n"
    )


def _table(kind: str, header: Sequence[str], rows: Iterable[str]) -> str:
    head = "".join(f'<th scope="col">{_breakable(cell)}</th>' for cell in header)
    return (
        f'<div class="scroll" tabindex="0"><table class="{kind}">'
        f"{head and f'<thead><tr>{head}</tr></thead>'}<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _row(label: str, cells: Iterable[str]) -> str:
    return f'<tr><th scope="row">{_breakable(label)}</th>{"".join(cells)}</tr>\n'


def _plot_row(label: str, chart: str, figure: str) -> str:
    return _row(label, [f'<td class="chart">{chart}</td><td>{figure}</td>'])


def _faults(result: Findings) -> str:
    return "".join(
        _section(
            f"Withdrawn: {fault.bot}",
            f"It {fault.reason}. This was its view.",
            f"<pre>{escape(json.dumps(fault.view))}</pre>",
            "fault",
        )
        for fault in result.faults
    )


def _interval_plot(entries: dict[str, Estimate], level: float, style: str) -> str:
    """A dot and a bar for each entry, beside a dashed line at `level`."""
    scale = _Scale([level, *(bound for entry in entries.values() for bound in entry.bounds)])
    rows = []
    for label, entry in entries.items():
        low, high = map(scale, entry.bounds)
        chart = (
            f'<svg aria-hidden="true"><line class="level" x1="{scale(level)}%" '
            f'x2="{scale(level)}%" y1="0" y2="100%"/><line class="interval" x1="{low}%" '
            f'x2="{high}%" y1="50%" y2="50%"/><circle cx="{scale(entry.value)}%" cy="50%" r="5"/>'
            "</svg>"
        )
        rows.append(_plot_row(label, chart, entry.text(style)))
    return _table("plot", [], [*rows, scale.axis(style)])


def _ratings(result: Findings) -> str:
    ratings = {entry.bot: entry.rating for entry in result.standings if entry.rating}
    return _section(
        "Ratings",
        "Bradley–Terry ratings on the Elo scale, relative to the bot at 0. A bot 200 points ahead "
        "wins about three times as often.",
        _interval_plot(ratings, 0, "+.0f"),
    )


def _matrix(result: Findings) -> str:
    shares = {(entry.hero, entry.opponent): entry.win_share for entry in result.pairings}
    if result.players == 2:
        for (hero, opponent), share in list(shares.items()):
            low, high = share.bounds
            shares[opponent, hero] = Estimate(value=1 - share.value, low=1 - high, high=1 - low)
    bots = [entry.bot for entry in result.standings]
    heroes, opponents = ([b for b in bots if any(b == p[side] for p in shares)] for side in (0, 1))
    rows = (
        _row(hero, (_matrix_cell(shares.get((hero, foe)), 1 / result.players) for foe in opponents))
        for hero in heroes
    )
    against = "the column's" if result.players == 2 else f"{result.players - 1} of the column's"
    return _section(
        "Win matrix",
        f"The share of matches that the row's bot wins against {against}. Blue is clearly above a "
        "fair share, orange is clearly below it, and no colour is too close to call.",
        _table("matrix", ["", *opponents], rows),
    )


def _matrix_cell(share: Estimate | None, fair: float) -> str:
    if share is None:
        return "<td></td>"
    side, (low, high) = share.compare(fair), share.bounds
    distance = abs(share.value - fair) / (1 - fair if side > 0 else fair)
    depth = 12 + (_DEEPEST_SHADE - 12) * distance
    shade = f' style="--shade: var(--{"win" if side > 0 else "loss"}); --depth: {depth:.0f}%"'
    figure = f"<b>{share.value:.1%}</b><small>{low:.1%} to {high:.1%}</small>"
    return f"<td{shade if side else ''}>{figure}</td>"


def _scores(result: Findings) -> str:
    edges, rows = result.score_edges, []
    scale = _Scale(edges)
    width = 0.9 * (scale(edges[1]) - scale(edges[0]))
    for entry in result.standings:
        if not (tallest := max(entry.score_counts)):
            continue
        bars = "".join(
            f'<rect x="{scale(edge)}%" y="{100 - 90 * count / tallest:.1f}%" width="{width:.2f}%" '
            f'height="{90 * count / tallest:.1f}%"><title>{edge} to {after - 1}: {count:,}</title>'
            "</rect>"
            for edge, after, count in zip(edges, edges[1:], entry.score_counts, strict=False)
            if count
        )
        chart = f'<svg role="img" aria-label="A histogram of match totals">{bars}</svg>'
        rows.append(_plot_row(entry.bot, chart, f"{sum(entry.score_counts):,} totals"))
    return _section(
        "Score distributions",
        "Each bot's total at the end of a match, over all its pairings.",
        _table("plot", [], [*rows, scale.axis(",.0f")]),
    )


def _seats(result: Findings) -> str:
    seats = {f"{seat_name(seat)} to move": share for seat, share in enumerate(result.seats)}
    return _section(
        "Seat advantage",
        "The share of all matches won from each seat. The dashed line is a fair share. Rotating "
        "the seats keeps this out of the other figures.",
        _interval_plot(seats, 1 / result.players, ".1%"),
    )


def _figure_cell(text: str) -> str:
    figure, _, interval = text.removesuffix(")").partition(" (")
    return f"<td>{figure}<small>{interval}</small></td>"


def _pairings(result: Findings) -> str:
    header, *rows = pairing_rows(result.pairings, result.players)
    body = (
        _row(row[0], [f"<th>{_breakable(row[1])}</th>", *map(_figure_cell, row[2:])])
        for row in rows
    )
    note = "The margin is the bot's points a game less its opponents' mean."
    return _section("Pairings", note, _table("figures", header, body))
