"""The networks shipped in the package: one for each game, preset and number of players."""

from functools import cache
from pathlib import Path

from pm_agents.bots.policy_bot import PolicyBot
from pm_agents.network import BotFile, Network
from pm_env import InputError
from pm_env.core import Game
from pm_env.envs import Policy

FOLDER = Path(__file__).parents[1] / "weights"

# The temperature at which each level samples the champion's moves.
LEVELS = {"easy": 6.0, "medium": 3.0, "champion": 0.0}


def champion_path(game: Game) -> Path:
    """Where the champion for this game would be."""
    return FOLDER / f"{game.name}-{game.preset}-{game.players}p.safetensors"


@cache
def _read(path: Path) -> Network:
    return BotFile.load(path).network


class Champion(PolicyBot):
    """`champion`, `medium` or `easy`, with whichever network fits the game in hand."""

    def __init__(self, level: str, seed: int | None = None) -> None:
        super().__init__(level, LEVELS[level], seed)

    def _policy_for(self, game: Game) -> tuple[Policy, Game]:
        if not champion_path(game).exists():
            raise InputError(
                f"there is no {self.name} for {game}: make a bot with `pm-env train`, "
                "or use rollout"
            )
        network = _read(champion_path(game))
        return network, network.game
