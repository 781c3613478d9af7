"""What the server allows its clients."""

import threading
import time
from dataclasses import dataclass

from pm_env.io import MAX_BYTES


@dataclass(frozen=True)
class Limits:
    body_bytes: int = MAX_BYTES
    posts_a_second: float = 100
    posts_in_a_burst: int = 100
    connections: int = 64
    # To begin a request, to finish it, and to take its reply: each has this long.
    client_seconds: float = 10
    # To wait for a bot that is answering other requests.
    queue_seconds: float = 60


class Allowance:
    """A token bucket: `burst` requests at once, refilled at `rate` a second."""

    def __init__(self, rate: float, burst: int) -> None:
        self._rate, self._burst = rate, burst
        self._left, self._counted_at = float(burst), time.monotonic()
        self._lock = threading.Lock()

    def take(self) -> bool:
        with self._lock:
            now = time.monotonic()
            self._left = min(self._burst, self._left + (now - self._counted_at) * self._rate)
            self._counted_at = now
            allowed = self._left >= 1
            self._left -= allowed
            return allowed
