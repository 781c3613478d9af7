"""Keeping Ctrl-C away from half-written data."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Self


class CtrlC:
    """Inside it, Ctrl-C waits for the next `allowed` stretch. `waiting` is set once it has come."""

    def __init__(self) -> None:
        self.waiting: KeyboardInterrupt | None = None
        self._allowed = False
        # Other threads get no signals, and a program's own handler is its own business.
        self._in_charge = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )

    def __enter__(self) -> Self:
        if self._in_charge:
            signal.signal(signal.SIGINT, self._pressed)
        return self

    def __exit__(self, *error: object) -> None:
        if self._in_charge:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextlib.contextmanager
    def allowed(self) -> Iterator[None]:
        try:
            self._allowed = True
            self._raise_if_due()
            yield
        finally:
            self._allowed = False

    def _pressed(self, *signal_and_frame: object) -> None:
        self.waiting = self.waiting or KeyboardInterrupt()
        self._raise_if_due()

    def _raise_if_due(self) -> None:
        if self.waiting and self._allowed:
            raise self.waiting
