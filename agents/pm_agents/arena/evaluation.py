"""The result that `evaluate` gives, which prints and saves itself."""

from pathlib import Path

from pm_agents.arena.report import as_html
from pm_agents.arena.results import Findings, suffix_of
from pm_agents.arena.text import as_csv, as_text
from pm_env import InputError
from pm_env.io import PathLike, write_atomic

SUFFIXES = (".json", ".csv", ".html")


class Evaluation(Findings):
    """The result of `evaluate`. Printing it gives the tables."""

    def __str__(self) -> str:
        return as_text(self)

    def save(self, path: PathLike) -> None:
        """Write JSON, CSV or an HTML report, as the file's ending says."""
        writers = {".json": Findings.to_json, ".csv": as_csv, ".html": as_html}
        write_atomic(Path(path).expanduser(), writers[suffix_of(path, SUFFIXES)](self))


class UnfinishedError(InputError):
    """A bot or the cluster failed. `result` holds the bots' faults and all that finished."""

    def __init__(self, message: str, result: Evaluation) -> None:
        super().__init__(message)
        self.result = result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during an evaluation. `result` holds all that finished."""

    def __init__(self, result: Evaluation) -> None:
        super().__init__()
        self.result = result
