"""What commands share in writing files, and in saying what to type next."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path


def check_outputs(paths: Sequence[Path | None], suffixes: tuple[str, ...]) -> None:
    """Refuse a file that cannot be written before the work, not after it."""
    from pm_agents.arena import suffix_of
    from pm_env.io import check_writable

    for path in filter(None, paths):
        suffix_of(path, suffixes)
        check_writable(path)


def quoted(*words: object) -> str:
    """Words as this system's shell takes them."""
    listed = list(map(str, words))
    return subprocess.list2cmdline(listed) if os.name == "nt" else shlex.join(listed)
