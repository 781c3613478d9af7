"""The way to the GPU back end, which is slow to import and may not be installed."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pm_env.io import InputError, brief, require


def means_gpu(device: object) -> bool:
    require(str(device) in ("cpu", "cuda"), "device", f"give cpu or cuda, not {brief(device)}")
    return str(device) == "cuda"


def gpu_back_end() -> Any:
    """The module `cuda.py`, once a GPU is known to work."""
    if find_spec("numba_cuda") is None:
        raise InputError('device: games on a GPU need the cuda extra: pip install ".[cuda]"')
    back_end = import_module("pm_env.jit.cuda")
    back_end.check_gpu()
    return back_end
