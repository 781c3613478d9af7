"""The compile cache. It follows the sources, and no fault in it stops a program."""

import contextlib
import hashlib
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Each may use compiled code from those before it.
_PACKAGES = ("pm_env", "pm_agents", "pm_train", "pm_app")
# Numba has one folder for the whole process, and threads may declare kernels at once.
_borrowing_the_setting = threading.Lock()


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A crash leaves files that are empty or cut, and unpickling them fails.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # With a full disk, the next start compiles again.
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


def cache_for(function: Callable[..., Any], variant: str) -> Any:
    """Numba's cache for a kernel, or None if no folder can be written."""
    folder = _cache_folder(function.__module__.partition(".")[0], variant)
    if folder is None:
        return None
    with _borrowing_the_setting:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        try:
            return _ForgivingCache(function)
        except (OSError, RuntimeError):
            return None
        finally:
            numba.config.CACHE_DIR = previous


@cache
def _cache_folder(package: str, variant: str) -> str | None:
    # Numba notices changes to a kernel's own file only, and it may use a constant from any other.
    digest = hashlib.sha256(variant.encode())
    below = _PACKAGES[: _PACKAGES.index(package)] if package in _PACKAGES else _PACKAGES[:1]
    for name in (*below, package):
        for path in sorted(Path(str(sys.modules[name].__file__)).parent.rglob("*.py")):
            digest.update(path.read_bytes())
    for root in _cache_roots():
        with contextlib.suppress(OSError):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The cache holds machine code, so another user's folder will not do.
            if hasattr(os, "getuid") and root.stat().st_uid != os.getuid():
                continue
            folder = root / digest.hexdigest()[:16]
            folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return str(folder)
    return None


def _cache_roots() -> Iterator[Path]:
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        if os.environ.get(variable):
            yield Path(os.environ[variable], "pm-env")
    with contextlib.suppress(RuntimeError):
        if Path.home().is_dir():
            yield Path.home() / ".cache" / "pm-env"
    with contextlib.suppress(OSError):
        user = os.getuid() if hasattr(os, "getuid") else "cache"
        yield Path(tempfile.gettempdir(), f"pm-env-{user}")
