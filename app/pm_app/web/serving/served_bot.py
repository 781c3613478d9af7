"""A bot's routes: who it is, its move, its ranking, and whether it can play a game."""

import contextlib
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus

from pm_agents import Bot
from pm_agents.bots import read_turn
from pm_app.web.serving.replies import RETRY_SOON, Reply, RequestError, json_reply
from pm_env import InputError
from pm_env.core import Game
from pm_env.io import Json, Schema, Whole, decode, one_line, parse_json
from pm_env.registry import make_game


@dataclass(frozen=True)
class Question:
    """A POST's body, how long it may wait for the bot, and a way to tell that nobody is waiting."""

    body: bytes
    queue_seconds: float
    is_abandoned: Callable[[], bool]

    def json(self) -> Json:
        with _refused_as(HTTPStatus.BAD_REQUEST):
            parsed: Json = parse_json(decode(self.body, "the body"), "the body")
        return parsed


class _Setting(Schema):
    game: str | None = None
    players: Whole = 2
    rules: Json | str | None = None

    def settled(self) -> Game:
        # `make_game` would take a string for a path, and a client may not have our files read.
        rules = {"variant": self.rules} if isinstance(self.rules, str) else self.rules
        return make_game(self.game, self.players, rules)


class ServedBot:
    """Puts questions to a bot one at a time, since no bot is safe on several threads."""

    def __init__(self, bot: Bot, ranks_by_default: bool = False) -> None:
        self._bot, self._lock = bot, threading.Lock()
        self.posts: dict[str, Callable[[Question], Reply]] = {
            "": self._rank if ranks_by_default else self._act,
            "act": self._act,
            "rank": self._rank,
            "check": self._can_play,
        }

    def describe(self) -> Reply:
        return json_reply({"name": self._bot.name, "routes": list(filter(None, self.posts))})

    def _act(self, question: Question) -> Reply:
        return self._answer_view(question, self._bot.act)

    def _rank(self, question: Question) -> Reply:
        return self._answer_view(question, self._bot.rank)

    def _can_play(self, question: Question) -> Reply:
        with _refused_as(HTTPStatus.UNPROCESSABLE_ENTITY):
            game = _Setting.parse(question.json()).settled()
        with self._turn(question):
            reason = self._misfit(game)
        return json_reply({"playable": reason is None, "reason": reason})

    def _answer_view(self, question: Question, ask: Callable[[Json], object]) -> Reply:
        view = question.json()
        # With the view and the game checked first, whatever goes wrong later is the bot's fault.
        with _refused_as(HTTPStatus.UNPROCESSABLE_ENTITY):
            game, _ = read_turn(view)
        with self._turn(question):
            if reason := self._misfit(game):
                raise RequestError(HTTPStatus.UNPROCESSABLE_ENTITY, reason)
            return json_reply(ask(view))

    def _misfit(self, game: Game) -> str | None:
        try:
            self._bot.check(game)
        except InputError as error:
            return str(error)
        return None

    @contextlib.contextmanager
    def _turn(self, question: Question) -> Iterator[None]:
        """Sole use of the bot, during which a crash becomes an error reply."""
        queued = not self._lock.acquire(blocking=False)
        if queued and not self._lock.acquire(timeout=question.queue_seconds):
            raise self._busy()
        try:
            # A page hangs up at each pause or new game, and its old questions would delay its next.
            if queued and question.is_abandoned():
                raise self._busy()
            yield
        except RequestError:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault(error) from None
        finally:
            self._lock.release()

    def _busy(self) -> RequestError:
        message = f"{self._bot.name} is busy with earlier requests: ask again"
        return RequestError(HTTPStatus.SERVICE_UNAVAILABLE, message, RETRY_SOON)

    def _fault(self, error: BaseException) -> RequestError:
        if isinstance(error, InputError):
            # The caller has the view already, and a page would show the bot's hand to its rival.
            cause = str(error).partition(". Its view: ")[0]
        else:
            traceback.print_exception(error)
            cause = f"{self._bot.name} crashed: {error!r}"
        cause = one_line(cause).removesuffix(".")
        return RequestError(
            HTTPStatus.INTERNAL_SERVER_ERROR, f"{cause}. Ask again, or mend the bot"
        )


@contextlib.contextmanager
def _refused_as(status: HTTPStatus) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RequestError(status, str(error)) from None
