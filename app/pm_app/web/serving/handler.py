"""One client's connection: each request is admitted, read and answered in turn."""

import contextlib
import io
import socket
from collections.abc import Collection
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote

from pm_app.web.serving.incoming import TimedStream, read_body
from pm_app.web.serving.limits import Limits
from pm_app.web.serving.origins import admit
from pm_app.web.serving.replies import Reply, RequestError
from pm_app.web.serving.routes import Routes
from pm_app.web.serving.served_bot import Question


class Handler(BaseHTTPRequestHandler):
    rfile: io.BufferedReader
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self, *arguments: Any, routes: Routes, origins: Collection[str], limits: Limits
    ) -> None:
        self._routes, self._origins, self._limits = routes, origins, limits
        super().__init__(*arguments)

    def setup(self) -> None:
        super().setup()
        self.rfile.close()
        self._stream = TimedStream(self.connection, self._limits.client_seconds)
        self.rfile = io.BufferedReader(self._stream)

    def handle(self) -> None:
        # A client may hang up, as a browser does when it reloads, or may just fall silent.
        with contextlib.suppress(OSError, RequestError):
            super().handle()

    def handle_one_request(self) -> None:
        self.command, self._cors_headers = "", dict[str, str]()
        self._stream.restart_clock()
        self.rfile.peek(1)
        self._stream.restart_clock()
        try:
            super().handle_one_request()
        except RequestError as error:
            self._refuse_unread(error.reply)

    def _answer(self) -> None:
        self._cors_headers = admit(self.headers, self._origins)
        body = read_body(self.headers, self.rfile, self._limits.body_bytes)
        question = Question(body, self._limits.queue_seconds, self._stream.has_ended)
        path = unquote(self.path.partition("?")[0])
        try:
            reply = self._routes.answer(self.command, path, question)
        except RequestError as error:
            reply = error.reply
        self._send(reply)

    do_GET = do_HEAD = do_POST = do_OPTIONS = do_PUT = do_PATCH = do_DELETE = _answer

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """The base class's complaints about a request's first lines, as JSON like the rest."""
        cause = (message or HTTPStatus(code).phrase)[:80]
        raise RequestError(HTTPStatus(code), f"{cause}: send a plain HTTP/1.1 GET or POST")

    def _refuse_unread(self, reply: Reply) -> None:
        self.close_connection = True
        self._send(reply)
        # Closing on unread bytes resets the connection, and the client would lose the reply.
        self.connection.shutdown(socket.SHUT_WR)
        while self.rfile.read1():
            pass

    def _send(self, reply: Reply) -> None:
        seconds = self._limits.client_seconds
        lasting = {"Connection": "keep-alive", "Keep-Alive": f"timeout={seconds:.0f}"}
        connection = {"Connection": "close"} if self.close_connection else lasting
        head = reply.head(self._cors_headers | connection)
        self.connection.settimeout(seconds)
        self.connection.sendall(head if self.command == "HEAD" else head + reply.body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
