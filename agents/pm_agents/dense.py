"""A compiled dense layer for one position at a time.

Encoded positions and ReLU outputs are mostly zero, so only the weights of nonzero inputs are read.
That beats BLAS at these sizes, starts no threads, and gives a position the same result in any
batch. LLVM maps the 64-float vectors onto whatever registers the processor has.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pm_env.compiler import Array, array_data, compiled

BLOCK = 64

_VECTOR = ir.VectorType(ir.FloatType(), BLOCK)
_WORD = ir.IntType(64)


def padded(size: int) -> int:
    return -(-size // BLOCK) * BLOCK


def aligned_zeros(*shape: int) -> Array:
    """A float array that starts on a cache line, where vector loads are fastest."""
    size = int(np.prod(shape))
    raw = np.zeros(size + 16, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + size].reshape(shape)


def _add_block(_typing: Any, *arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        inputs, weights, sums = (
            array_data(context, builder, kind, value)
            for kind, value in zip(signature.args, values, strict=True)
        )

        def load(pointer: Any) -> Any:
            return builder.load(builder.bitcast(pointer, _VECTOR.as_pointer()), align=4)

        nonzero = builder.fcmp_unordered("!=", load(inputs), ir.Constant(_VECTOR, None))
        pending = cgutils.alloca_once_value(builder, builder.bitcast(nonzero, _WORD))
        total = cgutils.alloca_once_value(builder, load(sums))
        with cgutils.for_range(builder, builder.ctpop(builder.load(pending))):
            bits = builder.load(pending)
            index = builder.cttz(bits, cgutils.true_bit)
            builder.store(builder.and_(bits, builder.sub(bits, _WORD(1))), pending)
            value = builder.load(builder.gep(inputs, [index]))
            single = builder.insert_element(ir.Constant(_VECTOR, None), value, _WORD(0))
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), BLOCK), None)
            spread = builder.shuffle_vector(single, single, everywhere)
            row = load(builder.gep(weights, [builder.mul(index, _WORD(BLOCK))]))
            product = builder.fmul(spread, row, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), builder.bitcast(sums, _VECTOR.as_pointer()), align=4)

    return types.void(*arguments), generate


# add_block(inputs, weights, sums) does sums[:64] += inputs[:64] @ weights, a 64 × 64 tile.
add_block = cast(
    Callable[[Array, Array, Array], None],
    intrinsic(lambda typing, inputs, weights, sums: _add_block(typing, inputs, weights, sums)),
)


def tiles(weight: Array, bias: Array) -> Array:
    """A layer as `dense` reads it: the padded bias, then 64 × 64 tiles by output and input."""
    outputs, inputs = weight.shape
    full = np.zeros((padded(outputs), padded(inputs)), np.float32)
    full[:outputs, :inputs] = weight
    tiled = full.reshape(-1, BLOCK, padded(inputs) // BLOCK, BLOCK).transpose(0, 2, 3, 1)
    return np.concatenate([np.pad(bias, (0, padded(outputs) - outputs)), tiled.ravel()])


@compiled
def dense(layer: Array, inputs: Array, input_count: int, out: Array, output_count: int) -> None:
    """`out = inputs @ weight + bias`. Both counts are padded."""
    for index in range(output_count):
        out[index] = layer[index]
    tile = output_count
    for first_output in range(0, output_count, BLOCK):
        for first_input in range(0, input_count, BLOCK):
            add_block(inputs[first_input:], layer[tile:], out[first_output:])
            tile += BLOCK * BLOCK
