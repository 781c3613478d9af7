"""Moving cards many at a time. LLVM unrolls loops this short, and then never vectorises them."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numba.np.arrayobj import populate_array

from pm_env.jit.arrays import Vector
from pm_env.jit.compiler import array_data, compiled, twinned
from pm_env.jit.records import Float32s, Int8s, Int16s

# Room for the largest pack of Number Stacks, and a copy that runs past its end.
_SCRATCH_BYTES = 1024
_LANES = 8
# Few stacks are longer than this, and a copy of a fixed length has no branch to miss.
_RUN = 60


def _scratch(_typing: Any) -> Any:
    kind = numba.int8[::1]

    def generate(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        data = cgutils.alloca_once(builder, ir.IntType(8), _SCRATCH_BYTES)
        size, one = (context.get_constant(numba.intp, value) for value in (_SCRATCH_BYTES, 1))
        array = context.make_array(kind)(context, builder)
        return populate_array(array, data, [size], [one], one, meminfo=None)._getvalue()

    return kind(), generate


def _copy_bytes(_typing: Any, source: Any, out: Any, _start: Any, _count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        reading = array_data(context, builder, source, values[0])
        writing = array_data(context, builder, out, values[1])
        cgutils.raw_memcpy(builder, builder.gep(writing, [values[2]]), reading, values[3], 1)

    return numba.void(source, out, numba.intp, numba.intp), generate


def _scaler(width: int) -> Callable[..., None]:
    floats = ir.VectorType(ir.FloatType(), width)

    def scale_lanes(_typing: Any, out: Any, _start: Any, source: Any, less: Any, scale: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
            def place(kind: Any, array: Any) -> Any:
                first = builder.gep(array_data(context, builder, kind, array), [start])
                lanes = ir.VectorType(context.get_data_type(kind.dtype), width)
                return builder.bitcast(first, lanes.as_pointer())

            def read(kind: Any, value: Any) -> Any:
                if isinstance(kind, numba.types.Array):
                    lanes = builder.load(place(kind, value), align=1)
                    return lanes if lanes.type == floats else builder.sitofp(lanes, floats)
                number, lanes = context.cast(builder, value, kind, numba.float32), floats(None)
                for lane in range(width):
                    lanes = builder.insert_element(lanes, number, ir.IntType(32)(lane))
                return lanes

            target, start, *operands = values
            minuend, subtrahend, factor = map(read, (source, less, scale), operands)
            result = builder.fmul(builder.fsub(minuend, subtrahend), factor)
            ones = floats([1.0] * width)
            capped = builder.select(builder.fcmp_ordered("<", result, ones), result, ones)
            builder.store(capped, place(out, target), align=4)

        return numba.void(out, numba.intp, source, less, scale), generate

    return cast(Callable[..., None], intrinsic(scale_lanes))


# Uninitialised int8 on the stack, which lasts until the calling function returns.
_stack_bytes = cast(Callable[[], Int8s], intrinsic(_scratch))
# `out[start : start + count] = source[:count]`, for contiguous int8 arrays that do not overlap.
_copy = cast(Callable[[Int8s, Int8s, int, int], None], intrinsic(_copy_bytes))
_scale_one, _scale_many = _scaler(1), _scaler(_LANES)


def _item(values: Any, index: int) -> Any:
    """An array's item, or a number as it is."""
    return values[index] if hasattr(values, "__len__") else values


@overload(_item, inline="always", strict=False)  # type: ignore[untyped-decorator]
def _compile_item(values: Any, index: Any) -> Any:
    if isinstance(values, numba.types.Array):
        return lambda values, index: values[index]
    return lambda values, index: values


@compiled
def plain_scale_counts(
    out: Vector, size: int, counts: Int8s | int, less: Int8s | int, scale: Float32s | np.float32
) -> None:
    """`out[:size] = min((counts - less) * scale, 1)`, from contiguous int8 to float32."""
    for index in range(size):
        difference = np.float32(_item(counts, index) - _item(less, index))
        out[index] = min(difference * _item(scale, index), np.float32(1))


@compiled
def fast_scale_counts(
    out: Vector, size: int, counts: Int8s | int, less: Int8s | int, scale: Float32s | np.float32
) -> None:
    if size < _LANES:
        for index in range(size):
            _scale_one(out, index, counts, less, scale)
    else:
        for first in range(0, size, _LANES):
            _scale_many(out, min(first, size - _LANES), counts, less, scale)


@compiled
def plain_join_stacks(
    out: Vector, stacks: Int8s, sizes: Int16s, first: int, scale: np.float32, signless: bool
) -> None:
    """Lay `stacks[seat, stack, : sizes[seat, stack]] * scale` end to end, from the `first` seat.

    `out` starts zeroed. A negative card counts as its absolute value if `signless`, or else as 0.
    """
    filled = 0
    for place in range(len(stacks)):
        seat = first + place - len(stacks) * (first + place >= len(stacks))
        for stack in range(stacks.shape[1]):
            for height in range(sizes[seat, stack]):
                card = stacks[seat, stack, height]
                out[filled] = np.float32(abs(card) if signless else max(card, 0)) * scale
                filled += 1


@compiled
def fast_join_stacks(
    out: Vector, stacks: Int8s, sizes: Int16s, first: int, scale: np.float32, signless: bool
) -> None:
    # A copy may pass its stack's end. The next stack is then written over the excess.
    line, filled, zero = _stack_bytes(), 0, np.int8(0)
    for place in range(len(stacks)):
        seat = first + place - len(stacks) * (first + place >= len(stacks))
        for stack in range(stacks.shape[1]):
            cards, size = stacks[seat, stack], sizes[seat, stack]
            _copy(cards, line, filled, _RUN)
            if size > _RUN:
                _copy(cards, line, filled, size)
            filled += size
    for index in range(len(out)):
        card = abs(line[index]) if signless else max(line[index], zero)
        out[index] = np.float32(card if np.int16(index) < np.int16(filled) else zero) * scale


scale_counts = twinned("scale_counts", fast_scale_counts, plain_scale_counts)
join_stacks = twinned("join_stacks", fast_join_stacks, plain_join_stacks)
