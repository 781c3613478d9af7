"""The GPU back end: the processor's kernels, compiled again by numba-cuda. Nothing else imports it.

A function is copied, with each function and module that it names replaced by a copy of its own, or
by a twin where the processor's way does not suit a GPU.
"""

import dis
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import cuda
from numba.extending import is_jitted
from numpy.typing import DTypeLike, NDArray

from pm_env.io import InputError
from pm_env.jit import bits, threads
from pm_env.jit.compiler import PLAIN_TWINS, kernel
from pm_env.jit.devices import Arguments, Shape, each

THREADS_PER_BLOCK = 128


def _each(count: int) -> range:
    return range(cuda.grid(1), count, cuda.gridsize(1))


def _lowest_bit(set_bits: int) -> int:
    return int(cuda.ffs(np.int64(set_bits))) - 1


def _claim(claims: Any, worker: int, workers: int, attempt: int, rows: int) -> tuple[int, int]:
    return attempt, attempt + 1


def _begin(calls: Any, claims: Any, worker: int) -> None:
    pass


def _finish(calls: Any, claims: Any, worker: int, blocks_done: int) -> None:
    pass


_TWINS: dict[int, Callable[..., Any]] = {
    id(each): _each,
    id(bits.lowest_bit): _lowest_bit,
    id(threads.attempts): _each,
    id(threads.claim): _claim,
    id(threads.begin): _begin,
    id(threads.finish): _finish,
}


@cache
class _Module(ModuleType):
    def __init__(self, original: ModuleType) -> None:
        super().__init__(f"{original.__name__}_on_gpu")
        self._original = original

    def __getattr__(self, name: str) -> Any:
        return _translated(getattr(self._original, name))


def _translated(value: Any) -> Any:
    if isinstance(value, ModuleType) and any(map(is_jitted, vars(value).values())):
        return _Module(value)
    if id(value) in _TWINS:
        return _device_function(_TWINS[id(value)])
    value = PLAIN_TWINS.get(id(value), value)
    return _device_function(value.py_func) if is_jitted(value) else value


def _globals_in(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_in(constant)


def _copied(function: Any) -> FunctionType:
    names = {"__name__", "__builtins__", *_globals_in(function.__code__)}
    scope = {name: _translated(v) for name, v in function.__globals__.items() if name in names}
    cells = tuple(CellType(_translated(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(function.__code__, scope, closure=cells)


@cache
def _device_function(function: Callable[..., Any]) -> Any:
    return cuda.jit(_copied(function), device=True, lto=False)


@cache
def gpu_kernel(original: Any) -> Any:
    # Without link-time optimisation a launch goes by way of PTX, as the tests do.
    return cuda.jit(_copied(original.py_func), lto=False)


# By the identity of a NumPy array, which is kept so that no other takes that identity.
_constants: dict[int, tuple[NDArray[Any], Any]] = {}


def _uploaded(argument: Any) -> Any:
    if not isinstance(argument, np.ndarray):
        return argument
    if id(argument) not in _constants:
        _constants[id(argument)] = argument, cuda.to_device(argument)
    return _constants[id(argument)][1]


def launch(original: Any, rows: int, arguments: Sequence[Any], stream: int = 0) -> None:
    """Queue a kernel with a thread for each row, on the CUDA stream with this handle."""
    if rows:
        blocks, queue = -(-rows // THREADS_PER_BLOCK), stream and cuda.external_stream(stream)
        gpu_kernel(original)[blocks, THREADS_PER_BLOCK, queue](*map(_uploaded, arguments))


def at_address(address: int, shape: Shape, dtype: DTypeLike) -> Any:
    """Another library's contiguous memory, as an argument for `launch`."""
    description = {"shape": shape, "typestr": dtype, "data": (address, False), "version": 2}
    return cuda.from_cuda_array_interface(description, sync=False)


def check_gpu() -> None:
    try:
        cuda.current_context()
    except Exception as error:  # A missing driver and a missing card fail in several ways.
        reason = " ".join(str(error).split()).partition(". ")[0][:100]
        raise InputError(f"device: no NVIDIA GPU can be used ({reason}); use cpu") from None
    # Our small kernels are meant to be small.
    warnings.filterwarnings("ignore", r".*Grid size \d+ will likely result in GPU under")


@lru_cache(maxsize=64)
def _dropped(shape: Shape, dtype: np.dtype[Any]) -> deque[Any]:
    """Memory to use again, since the driver waits for the GPU each time that it frees some."""
    return deque(maxlen=8)


class CudaArray:
    """An array on the GPU. `from_dlpack` shares it with torch or JAX; `np.asarray` copies it."""

    def __init__(self, memory: Any, dropped: deque[Any] | None = None, owner: Any = None) -> None:
        self.memory, self._dropped, self._owner = memory, dropped, owner
        self.shape: Shape = tuple(memory.shape)
        self.dtype: np.dtype[Any] = memory.dtype
        self._on_other_streams = False

    def __del__(self) -> None:
        if self._dropped is not None:
            self._dropped.append((self.memory, self._on_other_streams))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<{self.dtype} array of shape {self.shape} on the GPU>"

    def reshape(self, *shape: int) -> "CudaArray":
        if not self.memory.size:
            return CudaArray(cuda.device_array(shape, self.dtype))
        return CudaArray(self.memory.reshape(shape), owner=self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.memory.copy_to_host(), dtype)

    def __dlpack_device__(self) -> Any:
        return self._view().__dlpack_device__()

    def __dlpack__(self, *, stream: int | None = None, max_version: Any = None) -> Any:
        # We work on CUDA's default stream, which DLPack calls 1. Any other must wait for it.
        if stream not in (None, 1, -1):
            cuda.default_stream().synchronize()
            self.share_with_streams()
        return self._view().__dlpack__(max_version=max_version)

    def share_with_streams(self) -> None:
        """Note that work on another stream may read this memory after the array is dropped."""
        self._on_other_streams = True
        if self._owner is not None:
            self._owner.share_with_streams()

    def _view(self) -> Any:
        from cuda.core.utils import StridedMemoryView

        return StridedMemoryView.from_cuda_array_interface(_Loan(self), stream_ptr=-1)


class _Loan:
    """Keeps an array from being used again. JAX would not, were this interface the array's own."""

    def __init__(self, array: CudaArray) -> None:
        self._array = array
        self.__cuda_array_interface__ = array.memory.__cuda_array_interface__


@kernel
def _fill(out: NDArray[Any], first: int, step: int) -> None:
    for index in each(out.size):
        out.flat[index] = first + index * step


class Cuda:
    """The GPU as a `Device`."""

    trusted = False

    def empty(self, shape: Shape, dtype: DTypeLike) -> CudaArray:
        dropped = _dropped(shape, np.dtype(dtype))
        try:
            memory, may_be_in_use = dropped.pop()
        except IndexError:
            memory, may_be_in_use = self._allocate(shape, np.dtype(dtype)), False
        if may_be_in_use:
            cuda.synchronize()
        return CudaArray(memory, dropped)

    def full(self, shape: Shape, value: int, dtype: DTypeLike) -> Any:
        out: Any = self.empty(shape, dtype)
        self.run(_fill, int(np.prod(shape)), out, value, 0)
        return out

    def count_to(self, count: int) -> Any:
        out: Any = self.empty((count,), np.int64)
        self.run(_fill, count, out, 0, 1)
        return out

    def put(self, array: Any) -> CudaArray:
        if isinstance(array, CudaArray):
            return array
        if hasattr(array, "__cuda_array_interface__"):
            if hasattr(array, "__dlpack__"):
                # This has our stream wait for the array's. JAX's and torch's interface does not.
                array.__dlpack__(stream=1)
            shared = cuda.as_cuda_array(array)
            if shared.is_c_contiguous():
                return CudaArray(shared)
            raise InputError("an array on the GPU must be contiguous: in torch, add .contiguous()")
        host = np.require(np.asarray(array), None, ["C", "W"])
        out = self.empty(host.shape, host.dtype)
        out.memory.copy_to_device(host)
        return out

    def get(self, array: Any) -> NDArray[Any]:
        return np.asarray(self.put(array) if hasattr(array, "__cuda_array_interface__") else array)

    def lanes(self, rows: int) -> int:
        return rows

    def run(self, kernel: Callable[[*Arguments], None], rows: int, *arguments: *Arguments) -> None:
        launch(kernel, rows, [a.memory if isinstance(a, CudaArray) else a for a in arguments])

    def _allocate(self, shape: Shape, dtype: np.dtype[Any]) -> Any:
        try:
            return cuda.device_array(shape, dtype)
        except cuda.cudadrv.driver.CudaAPIError as error:
            if "OUT_OF_MEMORY" not in str(error):
                raise
            size = np.prod(shape) * dtype.itemsize / 2**20
            message = f"size: the GPU has no room for {size:,.0f} MiB more; use a smaller batch"
            raise InputError(message) from None
