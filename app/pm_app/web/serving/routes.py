"""What answers each method and path."""

from collections.abc import Callable, Mapping
from functools import partial
from http import HTTPStatus

from pm_app.web.serving.limits import Allowance, Limits
from pm_app.web.serving.origins import preflight
from pm_app.web.serving.replies import RETRY_SOON, Reply, RequestError, file_reply
from pm_app.web.serving.served_bot import Question, ServedBot
from pm_env.io import brief

_BOT_ROUTES = "POST a view to /act or /rank, or a game to /check"


class Routes:
    """Files by path, and bots by the folder that holds their routes, where "" is the root."""

    def __init__(
        self, files: Mapping[str, bytes], bots: Mapping[str, ServedBot], limits: Limits
    ) -> None:
        self._gets: dict[str, Callable[[], Reply]] = {
            path: partial(file_reply, path, contents) for path, contents in files.items()
        }
        if "index.html" in files:
            self._gets[""] = self._gets["index.html"]
        self._gets |= {folder.strip("/"): bot.describe for folder, bot in bots.items()}
        self._posts = {
            f"{folder}/{route}".strip("/"): answer
            for folder, bot in bots.items()
            for route, answer in bot.posts.items()
        }
        self._advice = _BOT_ROUTES if "" in bots else "the page is at /"
        self._rate = limits.posts_a_second
        self._allowance = Allowance(limits.posts_a_second, limits.posts_in_a_burst)

    def answer(self, method: str, path: str, question: Question) -> Reply:
        route = path.strip("/")
        methods = ["GET", "HEAD"] * (route in self._gets) + ["POST"] * (route in self._posts)
        allowed = ", ".join([*methods, "OPTIONS"])
        # Also where there is nothing, or a page could not read the 404 that explains its mistake.
        if method == "OPTIONS":
            return preflight(allowed)
        if not methods:
            message = f"there is nothing at {brief(path)}: {self._advice}"
            raise RequestError(HTTPStatus.NOT_FOUND, message)
        if method not in methods:
            message = f"{brief(path)} does not take {method}: use {' or '.join(methods)}"
            raise RequestError(HTTPStatus.METHOD_NOT_ALLOWED, message, {"Allow": allowed})
        if method != "POST":
            return self._gets[route]()
        if not self._allowance.take():
            message = f"the limit is {self._rate:g} requests a second: wait a second, and ask again"
            raise RequestError(HTTPStatus.TOO_MANY_REQUESTS, message, RETRY_SOON)
        return self._posts[route](question)
