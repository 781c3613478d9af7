"""Runs a user's `module:function` as a JSON-lines program, where it can crash or hang alone.

It is started by its path and imports nothing of ours, so it starts at once.
"""

import importlib
import json
import os
import random
import sys
import traceback
from pathlib import Path
from typing import Any


def find_function(spec: str) -> Any:
    module, _, attributes = spec.rpartition(":")
    file = Path(module).expanduser() if module.endswith(".py") else None
    sys.path.insert(0, str(file.resolve().parent if file else Path.cwd()))
    found: Any = importlib.import_module(file.stem if file else module)
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    return found


def seed_global_generators(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def serve(spec: str) -> None:
    # Whatever the function prints must not be taken for a move.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        function = find_function(spec)
        if "--kind" in sys.argv[2:]:
            is_bot = isinstance(function, getattr(sys.modules.get("pm_agents"), "Bot", ()))
            print("bot" if is_bot else "function", file=replies, flush=True)
            return
        seed_global_generators(int(os.environ["PM_ENV_SEED"]))
        for line in sys.stdin:
            move = function(json.loads(line))
            print(json.dumps(move, default=_plain), file=replies, flush=True)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        is_theirs = place.filename != __file__ and not place.filename.startswith("<")
        where = f" ({place.filename}, line {place.lineno})" if is_theirs else ""
        reply = {"error": f"{type(error).__name__}: {error}{where}"}
        print(json.dumps(reply), file=replies, flush=True)


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's."""
    return value.item() if hasattr(value, "item") else repr(value)


if __name__ == "__main__":
    serve(sys.argv[1])
