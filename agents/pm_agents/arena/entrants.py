"""Who enters the arena: a run's checkpoints, and the game that some bots will play."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pm_agents.bots import Bot
from pm_agents.network import FILE_NAME, BotFile
from pm_env import InputError
from pm_env.core import Game
from pm_env.io import plain_name
from pm_env.registry import RulesSource, make_game

MAX_CHECKPOINTS = 8

_CHECKPOINT = re.compile(r"step-([0-9]+)\.safetensors")


def settle_game(
    bots: Sequence[Bot],
    game: str | None = None,
    players: int | None = None,
    rules: RulesSource = None,
    **changes: Any,
) -> Game:
    """The game asked for, with what is left out taken from the first bot that has one game."""
    trained = next((bot.trained_game for bot in bots if bot.trained_game), None)
    if trained and (game is None or plain_name(game) == trained.name):
        game = trained.name
        if rules is None and "variant" not in changes:
            rules = trained.rules_json
    if players is None:
        players = trained.players if trained else 2
    settled = make_game(game, players, rules, **changes)
    for bot in bots:
        bot.check(settled)
    return settled


def checkpoints_of(run: str) -> dict[str, Path]:
    """A run's bots by name: its checkpoints, oldest first and evenly thinned, and then "final"."""
    folder = Path(run).expanduser()
    bots = {
        f"step {int(step[1]):,}": file
        for file in sorted(folder.glob("checkpoints/*"))
        if (step := _CHECKPOINT.fullmatch(file.name))
    }
    if not bots:
        raise InputError(f"{run} has no checkpoints: give a folder made by `pm-env train`")
    final, last = folder / FILE_NAME, next(reversed(bots.values()))
    if final.exists() and not _same_step(final, last):
        bots["final"] = final
    kept = np.linspace(0, len(bots) - 1, MAX_CHECKPOINTS).round()
    return {name: file for index, (name, file) in enumerate(bots.items()) if index in kept}


def _same_step(final: Path, checkpoint: Path) -> bool:
    steps = BotFile.load(final).recipe.get("steps")
    return steps is not None and steps == BotFile.load(checkpoint).recipe.get("steps")
