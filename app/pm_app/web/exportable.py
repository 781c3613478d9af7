"""The bots that an export can hold, and why it cannot hold the others."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from pm_agents import NAMES, load
from pm_agents.bots import Champion, ImportedBot, OnnxBot, SinglePolicyBot, champions
from pm_agents.network import FILE_NAME, BotFile, Network
from pm_env import InputError
from pm_env.core import Game
from pm_env.io import choice, plain_name, unknown
from pm_env.registry import GAMES, make_game

CHAMPION = "champion"
# The baselines that the JavaScript library has too.
PORTED = ("greedy", "random")

_SERVE_IT = "serve it with `pm-env bot`"
_ALREADY_ONNX = (
    "it is an ONNX file already. Play it in JavaScript with loadOnnxBot, or serve it with "
    "`pm-env bot --http`"
)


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
    bot = find_for_onnx(spec, game, players, rules)
    if not isinstance(bot, Exportable):
        raise _refusal(
            spec,
            "the JavaScript library runs only bot files. Use --format onnx and loadOnnxBot, make "
            "a bot file with pm_agents.save_perceptron, or serve it with `pm-env bot --http`",
        )
    return bot


def find_for_onnx(
    spec: str, game: str | None, players: int | None, rules: str | None
) -> Exportable | SinglePolicyBot:
    """As `find`, or else a user's own policy, which only ONNX can hold."""
    if plain_name(spec) in PORTED:
        return Exportable(plain_name(spec))
    bot = _named(spec)
    games = bot.games if isinstance(bot, Exportable) else [bot.trained_game]
    fitting = [_fits(trained, game, players, rules) for trained in games]
    if not any(fitting):
        plays = "; ".join(map(str, games)) or "nothing"
        raise InputError(
            f"{spec} has no network for that game, players and rules: it plays {plays}"
        )
    if isinstance(bot, Exportable):
        return Exportable(bot.name, bot.difficulty, tuple(compress(bot.files, fitting)))
    return bot


def shipped_files(level: str = CHAMPION) -> tuple[BotFile, ...]:
    return tuple(map(BotFile.load, champions.shipped_paths(level)))


def _named(spec: str) -> Exportable | SinglePolicyBot:
    name, path = plain_name(spec), Path(spec).expanduser()
    if name in champions.LEVELS:
        return Exportable(CHAMPION, name, shipped_files(name))
    _refuse_without_network(spec, path)
    if ":" in spec and not path.drive and not path.exists():
        return _imported(spec)
    file = path.resolve()
    title = file.parent.name if file.name == FILE_NAME else file.name
    return Exportable(title.removesuffix(".safetensors"), files=(BotFile.load(path),))


def _imported(spec: str) -> Exportable | SinglePolicyBot:
    loaded = None if spec.lower().startswith("cmd:") else load(spec)
    if not isinstance(loaded, ImportedBot):
        reason = "it is a program, not a network, or else its module fails to import"
        raise _refusal(spec, f"{reason}. Instead, {_SERVE_IT}")
    bot = loaded.bot
    if isinstance(bot, Champion):
        return _named(bot.name)
    if isinstance(bot, OnnxBot):
        raise _refusal(spec, _ALREADY_ONNX)
    if not isinstance(bot, SinglePolicyBot):
        raise _refusal(spec, f"it is not a network alone. Instead, {_SERVE_IT}")
    if isinstance(bot.policy, Network):
        return Exportable(spec.rpartition(":")[2], files=(BotFile(bot.policy),))
    return bot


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
    elif path.suffix.lower() == ".onnx":
        reason = _ALREADY_ONNX
    elif spec.replace("-", "_").isidentifier() and not path.exists():
        raise unknown("bot", spec, NAMES)
    else:
        return
    raise _refusal(spec, reason)


def _refusal(spec: str, reason: str) -> InputError:
    return InputError(f"{spec} cannot be exported: {reason}")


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
