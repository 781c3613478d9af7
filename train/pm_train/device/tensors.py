"""Torch's tensors as a batch's arrays, so that games and networks share one memory and stream."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import DTypeLike, NDArray

from pm_env import InputError
from pm_env.jit import Arguments, Shape, gpu_back_end

_NAMES = ("bool", "uint8", "int16", "int32", "int64", "uint64", "float32", "float64")
_TORCH_TYPES = {np.dtype(name): getattr(torch, name) for name in _NAMES}
_NUMPY_TYPES = {theirs: ours for ours, theirs in _TORCH_TYPES.items()}


def check_device(name: str) -> None:
    try:
        torch.ones(1, device=name).item()
    except Exception as error:  # Each kind of missing device fails in its own way.
        reason = str(error).splitlines()[0][:120]
        raise InputError(f"device: torch cannot use {name!r} ({reason}); try cpu") from None


@contextlib.contextmanager
def within_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise InputError(f"device: the GPU ran out of memory; {advice}") from None


@dataclass
class _Records:
    """Torch has no records, so it holds their bytes, a row for each."""

    raw: torch.Tensor
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return len(self.raw)


class TorchDevice:
    """A `Device` that never waits for its kernels, unless it is asked to `get` an array."""

    trusted = True

    def __init__(self, name: str) -> None:
        check_device(name)
        self.where = torch.device(name)
        self._gpu = gpu_back_end() if self.where.type == "cuda" else None

    def __reduce__(self) -> tuple[Any, ...]:
        return TorchDevice, (str(self.where),)

    def empty(self, shape: Shape, dtype: DTypeLike) -> Any:
        if (dtype := np.dtype(dtype)).names:
            return _Records(self.empty((*shape, dtype.itemsize), np.uint8), dtype)
        return torch.empty(shape, dtype=_TORCH_TYPES[dtype], device=self.where)

    def full(self, shape: Shape, value: int, dtype: DTypeLike) -> Any:
        return self.empty(shape, dtype).fill_(value)

    def count_to(self, count: int) -> Any:
        return torch.arange(count, device=self.where)

    def put(self, array: Any) -> Any:
        if isinstance(array, np.ndarray) and array.dtype.names:
            return _Records(self.put(array.view(np.uint8).reshape(len(array), -1)), array.dtype)
        return torch.as_tensor(array, device=self.where).contiguous()

    def get(self, array: Any) -> NDArray[Any]:
        if isinstance(array, _Records):
            return self.get(array.raw).view(array.dtype)[:, 0]
        return np.asarray(array.cpu() if isinstance(array, torch.Tensor) else array)

    def lanes(self, rows: int) -> int:
        return rows

    def run(self, kernel: Callable[[*Arguments], None], rows: int, *arguments: *Arguments) -> None:
        shared: Any = [self._shared(argument) for argument in arguments]
        if self._gpu:
            self._gpu.launch(kernel, rows, shared, torch.cuda.current_stream().cuda_stream)
        else:
            kernel(*shared)

    def _shared(self, array: Any) -> Any:
        """The same memory, as a kernel takes it."""
        if not isinstance(array, _Records | torch.Tensor):
            return array
        if not self._gpu:
            return self.get(array)
        if isinstance(array, _Records):
            return self._gpu.at_address(array.raw.data_ptr(), (len(array),), array.dtype)
        assert array.is_contiguous()
        return self._gpu.at_address(array.data_ptr(), (*array.shape,), _NUMPY_TYPES[array.dtype])
