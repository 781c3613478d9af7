"""Sets that are kept as the bits of an integer."""

from collections.abc import Callable

from numba.cpython.unsafe import numbers

from pm_env.jit.compiler import compiled, twinned


@compiled
def plain_lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    place = 0
    while not (bits >> place) & 1:
        place += 1
    return place


fast_lowest_bit: Callable[[int], int] = numbers.trailing_zeros
lowest_bit = twinned("lowest_bit", fast_lowest_bit, plain_lowest_bit)
