"""Finding a bot's weaknesses, by training a best response to it."""

import os
from typing import Literal

from pm_agents import Bot, evaluate, load
from pm_agents.arena.entrants import settle_game
from pm_agents.arena.results import Estimate, Measurement
from pm_agents.network import NetworkBot
from pm_env.files import PathLike
from pm_env.schema import bounded
from pm_train.config import Config
from pm_train.run_folder import RunFolder
from pm_train.training import train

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
    bot: PathLike,
    out: PathLike,
    config: Config | None = None,
    *,
    deals: int = DEFAULT_DEALS,
    resume: bool = False,
    progress_bar: bool = False,
) -> Exploitation:
    """Train a best response to `bot` in the run folder `out`, and measure it on fresh deals.

    It starts from the bot's own weights where `pm-env train` made them. `bot` is anything that
    `pm_agents.load` takes, and the game is the bot file's unless `config` says otherwise.
    """
    name, deals = os.fspath(bot), bounded("deals", deals, 2, 10**7)
    config, target = config or Config(), load(bot)
    recipe = config if resume else _recipe(name, target, config)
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


def _recipe(name: str, target: Bot, config: Config) -> Config:
    """The settings for a response, under whatever `config` sets itself."""
    given = config.model_dump(exclude_unset=True)
    game = settle_game([target], config.game, given.get("players"), config.rules)
    recipe = {"opponents": [name], "opponent_share": 1, "win_weight": 0.6}
    if isinstance(target, NetworkBot) and target._network_for(game).architecture.scorer:
        recipe |= {"start_from": name, **_FINE_TUNING}
    setting = {"game": game.name, "players": game.players, "rules": game.rules_json}
    return Config.parse(recipe | given | setting)
