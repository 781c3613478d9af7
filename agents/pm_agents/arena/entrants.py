"""Who enters the arena: their names, a run's checkpoints, and the game that they will play."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pm_agents.arena.playing import MAX_BOTS
from pm_agents.bots import Bot, Entrant, champion_path, load
from pm_agents.network import FILE_NAME, BotFile
from pm_env import InputError
from pm_env.core import Game
from pm_env.io import plain_name
from pm_env.registry import RulesSource, make_game

MAX_CHECKPOINTS = 8

Entrants = Sequence[Entrant] | Mapping[str, Entrant]

_CHECKPOINT = re.compile(r"step-([0-9]+)\.safetensors")


def load_named(bots: Entrants, timeout: float, last: Entrant | None = None) -> dict[str, Bot]:
    """Each entrant as a bot with a name of its own."""
    if isinstance(bots, str | os.PathLike | Bot) or len(bots) + (last is not None) < 2:
        raise InputError("give two bots or more, as in: champion greedy")
    entries: list[tuple[str | None, Entrant]] = (
        [*bots.items()] if isinstance(bots, Mapping) else [(None, bot) for bot in bots]
    )
    if last is not None:
        entered = [entry for entry in entries if entry[0] == last and len(entries) > 1]
        entries = [entry for entry in entries if entry[0] != last or not entered]
        entries += entered or [(None, last)]
    if len(entries) > MAX_BOTS:
        raise InputError(f"the limit is {MAX_BOTS} bots, not {len(entries)}")
    named: dict[str, Bot] = {}
    for given, entrant in entries:
        bot = load(entrant, timeout=timeout)
        wanted = bot.name if given is None else str(given)
        numbered = (f"{wanted} ({number})" for number in range(2, MAX_BOTS + 2))
        named[next(name for name in (wanted, *numbered) if name not in named)] = bot
    return named


def shipped_or(fallback: str, game: Game, level: str = "champion") -> str:
    """The level, if the package has its network for this game, or else `fallback`."""
    return level if champion_path(game, level).exists() else fallback


def settle_game(
    bots: Sequence[Bot],
    game: str | Game | None = None,
    players: int | None = None,
    rules: RulesSource = None,
    **changes: Any,
) -> Game:
    """The game asked for, with what is left out taken from the first bot that has one game."""
    if isinstance(game, Game):
        changes = {"version": game.version} | changes
        players, rules, game = game.players, game.rules_json, game.name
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
