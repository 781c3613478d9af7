"""Serving a bot over JSON lines: a view in, and a move or an error out."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from pm_agents.bots.bot import Bot
from pm_env import InputError
from pm_env.io import MAX_BYTES, decode, parse_json


def serve(bot: Bot, requests: BinaryIO, replies: BinaryIO, rank: bool = False) -> None:
    """Answer each line that is not blank with exactly one line, until the input ends."""
    for number, line in enumerate(_lines(requests), 1):
        source = f"line {number}"
        reply: object
        try:
            if line is None:
                raise InputError(f"{source} is longer than the limit of {MAX_BYTES:,} bytes")
            text = _text(line, source)
            if not text:
                continue
            view = parse_json(text, source)
            reply = bot.rank(view) if rank else bot.act(view)
        except InputError as error:
            reply = {"error": str(error)}
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


def _lines(stream: BinaryIO) -> Iterator[bytes | None]:
    """Each line, or None for one too long to hold."""
    while line := stream.readline(MAX_BYTES + 1):
        if len(line) <= MAX_BYTES:
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_BYTES)
        yield None


def _text(line: bytes, source: str) -> str:
    # Splitting UTF-16 at a newline byte leaves the newline's other half at the line's edge.
    line = line.removesuffix(b"\n")
    if b"\0" in line:
        line = line.removeprefix(b"\0") if line.endswith(b"\0") else line
        line = line[:-1] if len(line) % 2 else line
    return decode(line, source).strip()
