"""Counting from several threads at once."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.extending import intrinsic

from pm_env.jit.arrays import Counts
from pm_env.jit.compiler import array_data, compiled, twinned


def _atomic_add(_typing: Any, counts: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = array_data(context, builder, counts, values[0])
        return builder.atomic_rmw("add", builder.gep(data, [values[1]]), values[2], "seq_cst")

    return numba.int64(counts, numba.int64, numba.int64), generate


@compiled
def plain_atomic_add(counts: Counts, index: int, amount: int) -> int:
    """Add to `counts[index]`, and give its value from before. This is for one thread only."""
    counts[index] += amount
    return int(counts[index] - amount)


fast_atomic_add = cast(Callable[[Counts, int, int], int], intrinsic(_atomic_add))
atomic_add = twinned("atomic_add", fast_atomic_add, plain_atomic_add)
