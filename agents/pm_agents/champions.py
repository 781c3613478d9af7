"""The networks shipped in the package: one for each game, preset and number of players."""

from functools import cache
from pathlib import Path

from pm_agents.bot import Bot
from pm_agents.botfile import BotFile
from pm_agents.network import Network, NetworkBot
from pm_env.errors import InputError
from pm_env.game import AnyGame

FOLDER = Path(__file__).with_name("weights")

# The temperature at which each level samples the champion's moves.
LEVELS = {"easy": 6.0, "medium": 3.0, "champion": 0.0}


def champion_path(game: AnyGame) -> Path:
    """Where the champion for this game would be."""
    return FOLDER / f"{game.name}-{game.preset}-{game.players}p.safetensors"


@cache
def _read(path: Path) -> Network:
    return BotFile.load(path).network


class Champion(NetworkBot):
    """`champion`, `medium` or `easy`, with whichever network fits the game in hand."""

    def __init__(self, level: str, seed: int | None = None) -> None:
        Bot.__init__(self, level, seed)
        self._temperature = LEVELS[level]
        self._networks: dict[tuple[str, str | None, int], Network] = {}

    def _network_for(self, game: AnyGame) -> Network:
        key = (game.name, game.preset, game.players)
        if key not in self._networks:
            if not champion_path(game).exists():
                raise InputError(
                    f"there is no {self.name} for {game}: make a bot with `pm-env train`, "
                    "or use rollout"
                )
            self._networks[key] = _read(champion_path(game))
        return self._networks[key]
