"""What the formats' writers share: a dataset appears whole, and never over someone else's work."""

import secrets
from abc import ABC, abstractmethod
from pathlib import Path

from pm_agents.datasets.contents import Metadata
from pm_agents.datasets.wave import Episodes
from pm_env import InputError


class Writer(ABC):
    """Making one proves that `target` can be written."""

    def __init__(self, target: Path) -> None:
        self.target = target
        self._draft = target.with_name(f".recording-{secrets.token_hex(4)}.tmp")
        self._keep_draft = False
        try:
            if self._is_taken():
                raise InputError(
                    f"{target} is there already, and is not a pm-env dataset: choose another name"
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            self._start()
        except OSError as error:
            self.close()
            raise InputError(f"cannot write {target}: {error.strerror}") from None

    @abstractmethod
    def add(self, episodes: Episodes) -> None: ...

    def finish(self, metadata: Metadata) -> None:
        self._complete_draft(metadata)
        # A recording may take hours, in which anything can have happened to the name.
        if self._is_taken():
            self._keep_draft = True
            raise InputError(f"{self.target} has been taken, so the dataset is at {self._draft}")
        self._publish()

    def close(self) -> None:
        """Remove whatever has not been published."""
        if not self._keep_draft:
            self._discard()

    @abstractmethod
    def _is_taken(self) -> bool:
        """Whether something is at the target that we may not replace."""

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _complete_draft(self, metadata: Metadata) -> None: ...

    @abstractmethod
    def _publish(self) -> None: ...

    @abstractmethod
    def _discard(self) -> None: ...
