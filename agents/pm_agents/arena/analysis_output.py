"""An analysis as text and as a picture."""

import io
from typing import TYPE_CHECKING

from pm_agents.arena.analysis import Analysis
from pm_agents.arena.reports import columns, pairing_rows, seat_name
from pm_agents.arena.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = {"random": "#c77c1e", "greedy": "#1f6fb2", "rollout": "#2a8a5c"}


def as_text(analysis: Analysis) -> str:
    plays = analysis.self_play
    rows = [
        ["one game, every seat playing", *(play.bot for play in plays)],
        ["median length in moves", *(play.median_length.text(",.0f") for play in plays)],
        ["mean length", *(play.mean_length.text(",.1f") for play in plays)],
        ["ended by the limit", *(play.limit_reached.text(".1%") for play in plays)],
        ["real decisions", *(play.decisions.text(",.1f") for play in plays)],
        *(
            [f"won by the {seat_name(seat)} to move", *(p.seats[seat].text(".1%") for p in plays)]
            for seat in range(analysis.players)
        ),
    ]
    parts = [
        f"{analysis.title}\nSeed {analysis.seed}, {analysis.deals:,} deals. "
        "Brackets hold 95% intervals.",
        columns(rows),
        columns(pairing_rows(analysis.skill, analysis.players - 1)) if analysis.skill else "",
        "\n".join(analysis.findings),
    ]
    return "\n\n".join(filter(None, parts))


def as_picture(analysis: Analysis, kind: str) -> bytes:
    """A "png" or "svg" of the lengths, the seats and the skill."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(11, 3.6), dpi=110, layout="constrained")
    figure.suptitle(analysis.title, x=0.01, ha="left", fontweight="bold")
    lengths, seats, skill = figure.subplots(1, 3, width_ratios=[5, 4, 3])
    _draw_lengths(lengths, analysis)
    _draw_seats(seats, analysis)
    _draw_skill(skill, analysis)
    for axes in (lengths, seats, skill):
        axes.spines[["top", "right"]].set_visible(False)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    picture = io.BytesIO()
    figure.savefig(picture, format=kind)
    return picture.getvalue()


def _draw_lengths(axes: "Axes", analysis: Analysis) -> None:
    for play in analysis.self_play:
        axes.stairs(
            [count / analysis.deals for count in play.length_counts], analysis.length_edges,
            fill=True, alpha=0.55, color=_COLOURS[play.bot],
            label=f"all {play.bot}: {play.limit_reached.value:.0%} reach the limit",
        )  # fmt: skip
    axes.set(title="Game length", xlabel="moves", ylabel="games")
    axes.margins(y=0.3)
    axes.legend(frameon=False, loc="upper left")


def _draw_seats(axes: "Axes", analysis: Analysis) -> None:
    for shift, play in zip((-0.1, 0.1), analysis.self_play, strict=True):
        for seat, share in enumerate(play.seats):
            _draw_estimate(axes, seat + shift, share, play.bot)
    axes.set_xticks(range(analysis.players), map(seat_name, range(analysis.players)))
    axes.set(title="Games won by seat", xlabel="order of play", xlim=(-0.5, analysis.players - 0.5))
    _draw_fair_share(axes, analysis)


def _draw_skill(axes: "Axes", analysis: Analysis) -> None:
    for place, pairing in enumerate(analysis.skill):
        _draw_estimate(axes, place, pairing.win_share, pairing.hero)
    labels = [f"{pairing.hero}\nagainst\n{pairing.opponent}" for pairing in analysis.skill]
    axes.set_xticks(range(len(labels)), labels)
    axes.set(title="Matches won by skill", xlim=(-0.6, max(1, len(labels)) - 0.4), ylim=(0, 1.03))
    if not labels:
        axes.text(0.2, 0.75, "no choices to make", ha="center")
    _draw_fair_share(axes, analysis)


def _draw_estimate(axes: "Axes", place: float, share: Estimate, bot: str) -> None:
    low, high = share.bounds
    axes.plot([place, place], [low, high], color=_COLOURS[bot], linewidth=2)
    axes.plot(place, share.value, "o", color=_COLOURS[bot])


def _draw_fair_share(axes: "Axes", analysis: Analysis) -> None:
    fair = 1 / analysis.players
    axes.axhline(fair, color="#777", linestyle="--", linewidth=1)
    axes.text(1, fair, "fair", transform=axes.get_yaxis_transform(), color="#555", va="center")
