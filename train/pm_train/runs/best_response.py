"""Finding a bot's weaknesses, by training a best response to it."""

import os
from typing import Literal

from pm_agents import Bot, evaluate, load
from pm_agents.arena import Estimate, Measurement, settle_game
from pm_agents.bots import Entrant
from pm_env import InputError
from pm_env.io import PathLike, bounded, plain_name
from pm_train.config import Config, bot_label
from pm_train.runs.run_folder import RunFolder
from pm_train.runs.training import train

DEFAULT_DEALS = 2000
# A trained network is too sure of its moves to find better ones, so it starts out softened.
_FINE_TUNING = {
    "start_temperature": 4,
    "learning_rate": 0.01,
    "entropy": 0.1,
    "final_entropy": 0.01,
}


class Exploitation(Measurement):
    """What a best response gets in one seat, with the target in all the others."""

    format: Literal["pm-env exploitation"] = "pm-env exploitation"
    target: str
    response: str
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
        return (
            f"A best response wins {self.win_share.text('.1%')} of matches, where "
            f"{1 / self.players:.1%} is fair, by {self.margin.text('+.2f')} points a game.\n{found}"
        )


def exploit(
    bot: Entrant,
    out: PathLike,
    config: Config | None = None,
    *,
    deals: int = DEFAULT_DEALS,
    resume: bool = False,
    progress_bar: bool = False,
) -> Exploitation:
    """Train a best response to `bot` in the run folder `out`, and measure it on fresh deals.

    It starts from the bot's own weights where `pm-env train` made them. `bot` is anything that
    `pm_agents.load` takes, and the game is the bot's own unless `config` says otherwise.
    """
    deals, config, target = bounded("deals", deals, 2, 10**7), config or Config(), load(bot)
    opponent = os.fspath(bot) if isinstance(bot, str | os.PathLike) else target
    name = opponent if isinstance(opponent, str) else target.name
    recipe = _resumed(opponent, out, config) if resume else _recipe(opponent, target, config)
    response = train(recipe, out, resume=resume, progress_bar=progress_bar)
    config = RunFolder(out).read_config()
    game = config.make_game()

    bots = {"response": load(response), "target": target}
    [pairing] = evaluate(bots, game=game, deals=deals, seed=config.seed).pairings
    return Exploitation(
        game=game.name,
        players=game.players,
        rules=game.rules_json,
        seed=config.seed,
        deals=deals,
        target=name,
        response=str(response),
        win_share=pairing.win_share,
        margin=pairing.margin,
        lower_bound=max(0.0, pairing.win_share.bounds[0] - 1 / game.players),
    )


def _resumed(opponent: str | Bot, out: PathLike, config: Config) -> Config:
    """The recipe to resume with, if the run was trained against this very bot."""
    stored = [bot_label(bot) for bot in RunFolder(out).read_config().opponents]
    if "opponents" in config.model_fields_set:
        return config
    if isinstance(opponent, Bot):
        return config.changed(opponents=[opponent])
    spellings = {plain_name(opponent), os.path.realpath(opponent)}
    if not any(spellings & {plain_name(name), os.path.realpath(name)} for name in stored):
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
