"""Parts of arrays on a device, which has only kernels to cut them with."""

from typing import Any

from numpy.typing import DTypeLike, NDArray

from pm_env.jit import Device, each, kernel


@kernel
def _copy(source: NDArray[Any], first: int, out: NDArray[Any]) -> None:
    for index in each(len(out)):
        out[index] = source[first + index]


def sliced(device: Device, source: Any, first: int, count: int, dtype: DTypeLike) -> Any:
    """A copy of `source[first : first + count]`, for an array with one axis."""
    out = device.empty((count,), dtype)
    device.run(_copy, count, source, first, out)
    return out
