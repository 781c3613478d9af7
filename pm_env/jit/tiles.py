"""A vector times a square tile of a matrix, skipping the vector's zeros.

LLVM maps the 64-float vectors onto whatever registers the processor has.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pm_env.jit.arrays import Vector
from pm_env.jit.compiler import array_data, compiled, twinned

TILE = 64

_VECTOR = ir.VectorType(ir.FloatType(), TILE)
_WORD = ir.IntType(64)


def _add_tile(_typing: Any, *arguments: Any) -> Any:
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
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), TILE), None)
            spread = builder.shuffle_vector(single, single, everywhere)
            row = load(builder.gep(weights, [builder.mul(index, _WORD(TILE))]))
            product = builder.fmul(spread, row, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), builder.bitcast(sums, _VECTOR.as_pointer()), align=4)

    return types.void(*arguments), generate


@compiled
def plain_add_tile(inputs: Vector, weights: Vector, sums: Vector) -> None:
    """`sums[:64] += inputs[:64] @ weights`, whose first 64 × 64 numbers are the tile."""
    for row in range(TILE):
        value, row_weights = inputs[row], weights[row * TILE :]
        if value != 0:
            for column in range(TILE):
                sums[column] += value * row_weights[column]


fast_add_tile = cast(
    Callable[[Vector, Vector, Vector], None],
    intrinsic(lambda typing, inputs, weights, sums: _add_tile(typing, inputs, weights, sums)),
)
add_tile = twinned("add_tile", fast_add_tile, plain_add_tile)
