"""Finding a bot's weaknesses, by training a best response to it."""

from typing import Literal

from pm_agents import evaluate, load
from pm_agents.arena.entrants import settle_game
from pm_agents.arena.results import Estimate, Measurement
from pm_agents.network import NetworkBot
from pm_env.files import PathLike
from pm_env.schema import bounded
from pm_train.config import Config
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
    bot: str,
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
    config, deals = config or Config(), bounded("deals", deals, 2, 10**7)
    given, target = config.model_dump(exclude_unset=True), load(bot)
    game = settle_game([target], config.game, given.get("players"), config.rules)
    recipe = {"opponents": [bot], "opponent_share": 1, "win_weight": 0.6}
    if isinstance(target, NetworkBot) and target._network_for(game).architecture.scorer:
        recipe |= {"start_from": bot, **_FINE_TUNING}
    setting = {"game": game.name, "players": game.players, "rules": game.rules_json}
    chosen = Config.parse(recipe | given | setting)
    response = train(chosen, out, resume=resume, progress_bar=progress_bar)

    bots = {"response": response, "target": target}
    [pairing] = evaluate(bots, game=game, deals=deals, seed=config.seed).pairings
    return Exploitation(
        game=game.name,
        players=game.players,
        rules=game.rules_json,
        seed=config.seed,
        deals=deals,
        target=bot,
        response=str(response),
        win_share=pairing.win_share,
        margin=pairing.margin,
        lower_bound=max(0.0, pairing.win_share.bounds[0] - 1 / game.players),
    )
