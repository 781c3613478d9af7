"""Making bots by self-play. Training needs the `train` extra.

The names in `__all__` are public. Modules and their contents are not. Each name is imported on
first use, so that reading a config or exporting to ONNX does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pm_train.best_response import exploit
    from pm_train.config import Config
    from pm_train.sb3_import import import_sb3
    from pm_train.training import train
    from pm_train.vec_env import BatchVecEnv

__all__ = ["BatchVecEnv", "Config", "exploit", "import_sb3", "train"]

_HOMES = {
    "BatchVecEnv": "vec_env",
    "Config": "config",
    "exploit": "best_response",
    "import_sb3": "sb3_import",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
