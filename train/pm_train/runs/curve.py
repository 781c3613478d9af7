"""The learning-curve picture."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from pm_env.core import Game
from pm_train.runs.run_folder import Point


def draw_curve(game: Game, curve: Sequence[Point], matches: int, stronger: str | None) -> bytes:
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    steps, shares = [point.steps for point in curve], [point.win_share for point in curve]
    axes.plot(steps, shares, "o-", markersize=3, color="#1f6f5c", label="against greedy")
    if measured := [(p.steps, p.stronger_share) for p in curve if p.stronger_share is not None]:
        later, harder = zip(*measured, strict=True)
        axes.plot(later, harder, "s-", markersize=3, color="#c2571a", label=f"against {stronger}")
    axes.axhline(1 / game.players, linestyle="--", color="grey", label="fair share")
    axes.set(title=str(game), xlabel="training steps", ylabel=f"share of {matches} matches won")
    axes.set_ylim(0, 1.02)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="best")
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
