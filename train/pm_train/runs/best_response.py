"""Finding a bot's weaknesses: a best response is trained, and tried beside our other attacks."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pm_agents import Bot, load
from pm_agents.arena import (
    MAX_DEALS,
    Attack,
    Estimate,
    Measurement,
    best_attack,
    columns,
    settle_game,
)
from pm_agents.bots import Entrant
from pm_env import InputError
from pm_env.io import PathLike, bounded, plain_name, readable_up_to
from pm_train.config import Config, bot_label
from pm_train.runs.run_folder import RunFolder
from pm_train.runs.training import train

DEFAULT_DEALS = 2000
REPORT = "attack.html"
# A search is far slower than a network, so by default it gets one deal for this many.
_DEALS_PER_SEARCH_DEAL = 20
# A trained network is too sure of its moves to find better ones, so it starts out softened.
_FINE_TUNING = {
    "start_temperature": 4,
    "learning_rate": 0.01,
    "entropy": 0.1,
    "final_entropy": 0.01,
}


class Exploitation(Measurement):
    """What the best attack gets in one seat, with the target in all the others."""

    format: Literal["pm-env exploitation"] = "pm-env exploitation"
    format_version: Annotated[int, readable_up_to(2)] = 2
    target: str
    response: str
    attack: str = "response"
    attacks: list[Attack] = Field(default_factory=list)
    win_share: Estimate
    # Points a game, above the mean of the target's seats.
    margin: Estimate
    # The low end of the win share's interval, less the fair share. Never below zero.
    lower_bound: float

    def __str__(self) -> str:
        found = (
            f"{self.target} is exploitable by at least {100 * self.lower_bound:.1f} points of win "
            "share. A longer search may find more."
            if self.lower_bound > 0
            else f"No weakness of {self.target} was found. That does not prove that it has none."
        )
        tried = [[a.attack, f"{a.deals:,}", a.win_share.text(".1%")] for a in self.attacks]
        return (
            f"{columns([['attack', 'trial deals', 'wins'], *tried])}\n\n"
            * bool(tried)
            + f"The best attack is {self.attack}. On {self.deals:,} fresh deals it wins "
            f"{self.win_share.text('.1%')} of matches, where {1 / self.players:.1%} is fair, by "
            f"{self.margin.text('+.2f')} points a game.\n{found}"
        )


def exploit(
    bot: Entrant,
    out: PathLike,
    config: Config | None = None,
    *,
    deals: int = DEFAULT_DEALS,
    search_deals: int | None = None,
    resume: bool = False,
    progress_bar: bool = False,
) -> Exploitation:
    """Train a best response to `bot` in the run folder `out`, and measure the best attack.

    The response starts from the bot's own weights where `pm-env train` made them. The other attacks
    are the shipped bots and searches. A search is measured on `search_deals`, by default one in 20
    of `deals`, and 0 leaves them out. `bot` is anything that `pm_agents.load` takes, and the game
    is the bot's own unless `config` says otherwise.
    """
    deals, config, target = bounded("deals", deals, 2, MAX_DEALS), config or Config(), load(bot)
    wanted = deals // _DEALS_PER_SEARCH_DEAL if search_deals is None else search_deals
    search_deals = bounded("search_deals", wanted, 0, MAX_DEALS)
    opponent = os.fspath(bot) if isinstance(bot, str | os.PathLike) else target
    name = opponent if isinstance(opponent, str) else target.name
    recipe = _resumed(opponent, out, config) if resume else _recipe(opponent, target, config)
    response = train(recipe, out, resume=resume, progress_bar=progress_bar)
    config = RunFolder(out).read_config()
    game = config.make_game()

    attacks, measured = best_attack(
        target, load(response), game, deals, search_deals, config.seed, progress_bar
    )
    measured.save(RunFolder(out).path / REPORT)
    [pairing] = measured.pairings
    return Exploitation(
        game=game.name,
        players=game.players,
        rules=game.rules_json,
        seed=config.seed,
        deals=pairing.deals,
        attack=pairing.hero,
        attacks=attacks,
        target=name,
        response=str(response),
        win_share=pairing.win_share,
        margin=pairing.margin,
        lower_bound=max(0.0, pairing.win_share.bounds[0] - 1 / game.players),
    )


def _resumed(opponent: str | Bot, out: PathLike, config: Config) -> Config:
    """The recipe to resume with, if the run was trained against this very bot."""
    run = RunFolder(out)
    stored = [bot_label(bot) for bot in run.read_config().opponents]
    if "opponents" in config.model_fields_set:
        return config
    if isinstance(opponent, Bot):
        return config.changed(opponents=[opponent])
    spellings = {plain_name(opponent), os.path.realpath(opponent)}
    paths = {os.path.realpath(folder / name) for name in stored for folder in (run.home(), Path())}
    if not spellings & {*map(plain_name, stored), *paths}:
        raise InputError(
            f"{out} holds a response to {' and '.join(stored) or 'itself'}, not {opponent}: "
            "choose another --out"
        )
    return config


def _recipe(opponent: str | Bot, target: Bot, config: Config) -> Config:
    """The settings for a response, under whatever `config` sets itself."""
    given = config.model_dump(exclude_unset=True)
    game = settle_game([target], config.game, given.get("players"), config.rules)
    recipe = {"opponents": [opponent], "opponent_share": 1, "win_weight": 0.6}
    network = target.network(game)
    if network and network.architecture.scorer:
        recipe |= {"start_from": opponent, **_FINE_TUNING}
    setting = {"game": game.name, "players": game.players, "rules": game.rules_json}
    return Config.parse(recipe | given | setting)
