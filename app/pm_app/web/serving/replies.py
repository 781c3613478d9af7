"""HTTP replies, and the error that stands for one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import PurePosixPath

RETRY_SOON = {"Retry-After": "1"}

# Not from `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_ALWAYS = {
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    # A script or image tag sends no Origin, so the browser must refuse those for us.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Vary": "Origin",
}


@dataclass(frozen=True)
class Reply:
    status: HTTPStatus
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""

    def head(self, more_headers: Mapping[str, str]) -> bytes:
        """All that is sent before the body."""
        headers = {**_ALWAYS, **self.headers, **more_headers}
        if self.status != HTTPStatus.NO_CONTENT:
            headers["Content-Length"] = str(len(self.body))
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {self.status.value} {self.status.phrase}\r\n{lines}\r\n".encode()


def json_reply(
    value: object, status: HTTPStatus = HTTPStatus.OK, headers: Mapping[str, str] | None = None
) -> Reply:
    body = json.dumps(value, allow_nan=False).encode() + b"\n"
    return Reply(status, {"Content-Type": "application/json", **(headers or {})}, body)


def file_reply(path: str, contents: bytes) -> Reply:
    kind = _TYPES.get(PurePosixPath(path).suffix, "text/plain")
    return Reply(HTTPStatus.OK, {"Content-Type": f"{kind}; charset=utf-8"}, contents)


class RequestError(Exception):
    """A request cannot be answered. The message names the cause and the fix."""

    def __init__(
        self, status: HTTPStatus, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.reply = json_reply({"error": message}, status, headers)
