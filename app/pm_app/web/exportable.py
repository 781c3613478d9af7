"""The bots that an export can hold, and why it cannot hold the others."""

from dataclasses import dataclass
from pathlib import Path

from pm_agents import NAMES
from pm_agents.bots import champions
from pm_agents.network import FILE_NAME, BotFile
from pm_env import InputError
from pm_env.core import Game
from pm_env.io import choice, plain_name, unknown
from pm_env.registry import GAMES, make_game

CHAMPION = "champion"
# The baselines that the JavaScript library has too.
PORTED = ("greedy", "random")

_SERVE_IT = "serve it with `pm-env bot`"


@dataclass(frozen=True)
class Exportable:
    """A bot as its networks, of which a ported baseline has none."""

    name: str
    difficulty: str = CHAMPION
    files: tuple[BotFile, ...] = ()

    @property
    def games(self) -> list[Game]:
        return [file.network.game for file in self.files]


def find(
    spec: str, game: str | None = None, players: int | None = None, rules: str | None = None
) -> Exportable:
    """The bot that `spec` names, with only the networks that fit what is given."""
    name, path = plain_name(spec), Path(spec).expanduser()
    if name in PORTED:
        return Exportable(name)
    if name in champions.LEVELS:
        bot = Exportable(CHAMPION, name, shipped_files())
    else:
        _refuse_without_network(spec, path)
        file = path.resolve()
        title = file.parent.name if file.name == FILE_NAME else file.name
        bot = Exportable(title.removesuffix(".safetensors"), files=(BotFile.load(path),))
    files = tuple(file for file in bot.files if _fits(file.network.game, game, players, rules))
    if not files:
        plays = "; ".join(map(str, bot.games)) or "nothing"
        raise InputError(
            f"{spec} has no network for that game, players and rules: it plays {plays}"
        )
    return Exportable(bot.name, bot.difficulty, files)


def shipped_files() -> tuple[BotFile, ...]:
    return tuple(BotFile.load(path) for path in sorted(champions.FOLDER.glob("*.safetensors")))


def _refuse_without_network(spec: str, path: Path) -> None:
    head = plain_name(spec.partition(":")[0].partition("@")[0])
    if head == "master":
        guide = spec.partition(":")[2] or CHAMPION
        reason = (
            f"its search needs the compiled engine. Export its network, {guide}, or {_SERVE_IT}"
        )
    elif plain_name(spec) in NAMES:
        reason = f"it is a search on the compiled engine, with no network. Instead, {_SERVE_IT}"
    elif path.suffix.lower() == ".zip":
        reason = "it is a pickle. Make it a bot file first, with pm_train.import_sb3"
    elif path.exists():
        return
    elif ":" in spec and not path.drive:
        reason = f"it is a program, not a network. Instead, {_SERVE_IT}"
    elif spec.replace("-", "_").isidentifier():
        raise unknown("bot", spec, NAMES)
    else:
        return
    raise InputError(f"{spec} cannot be exported: {reason}")


def _fits(trained: Game, game: str | None, players: int | None, rules: str | None) -> bool:
    if game is not None and choice("game", game, GAMES) != trained.name:
        return False
    if rules is not None:
        wanted = make_game(game, 2, rules)
        try:
            type(wanted)(wanted.rules, trained.players).as_played_by(trained)
        except InputError:
            return False
    return players in (None, trained.players)
