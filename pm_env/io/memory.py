"""Refusing work that cannot fit in memory, before any of it is done."""

import contextlib
from functools import cache
from pathlib import Path

from pm_env.io.errors import InputError

# Work this small is not worth an import.
_ALWAYS_FITS = 1 << 28
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def total_memory() -> int:
    """The machine's bytes, or its container's or this process's limit if that is lower."""
    import psutil

    limits = [int(psutil.virtual_memory().total)]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text("ascii")))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def require_memory(needed: float, field: str, advice: str) -> None:
    if needed > _ALWAYS_FITS and needed > total_memory():
        raise InputError(
            f"{field}: this needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{total_memory() / 1e9:,.1f}; {advice}"
        )
