"""Reading from a client, within limits on time and size."""

import io
import re
import socket
import time
from email.message import Message
from http import HTTPStatus
from typing import Any

from pm_app.web.serving.replies import RequestError

_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(;.*)?\r\n")
_LONGEST_CHUNK_LINE = 1024


class TimedStream(io.RawIOBase):
    """A socket with one deadline for many reads, which a trickle of bytes cannot put off."""

    def __init__(self, connection: socket.socket, seconds: float) -> None:
        self._connection, self._seconds = connection, seconds
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + self._seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            if (left := self._deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._connection.settimeout(left)
            return self._connection.recv_into(buffer)
        except TimeoutError:
            raise RequestError(
                HTTPStatus.REQUEST_TIMEOUT,
                f"the request was unfinished after {self._seconds:g} seconds: send it all at "
                "once, and count its Content-Length in bytes",
            ) from None

    def has_ended(self) -> bool:
        """Whether the client has hung up."""
        self._connection.settimeout(0)
        try:
            return not self._connection.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return not isinstance(error, BlockingIOError)


def read_body(headers: Message, stream: io.BufferedIOBase, limit: int) -> bytes:
    """A request's body, refused without reading further once it would pass `limit` bytes."""
    coding = ", ".join(headers.get_all("Transfer-Encoding", [])).strip().lower()
    length = ", ".join(headers.get_all("Content-Length", [])).strip()
    if coding == "chunked" and not length:
        return _read_chunks(stream, limit)
    if coding or not re.fullmatch("[0-9]{0,20}", length):
        raise _malformed("give one Content-Length in bytes, or else send it chunked")
    return _read_part(stream, int(length or 0), 0, limit)


def _read_chunks(stream: io.BufferedIOBase, limit: int) -> bytes:
    body = bytearray()
    while line := _CHUNK_SIZE.fullmatch(stream.readline(_LONGEST_CHUNK_LINE)):
        size = int(line[1], 16)
        body += _read_part(stream, size, len(body), limit)
        if stream.read(2) != b"\r\n":
            break
        if size == 0:
            return bytes(body)
    raise _malformed("its chunks are damaged, so send it whole with a Content-Length")


def _read_part(stream: io.BufferedIOBase, size: int, already_read: int, limit: int) -> bytes:
    if already_read + size > limit:
        raise RequestError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"the body is larger than the limit of {limit:,} bytes: send one view a request",
        )
    part = stream.read(size)
    if len(part) < size:
        raise _malformed("it ended early, so check its Content-Length")
    return part


def _malformed(advice: str) -> RequestError:
    return RequestError(HTTPStatus.BAD_REQUEST, f"the body cannot be read: {advice}")
