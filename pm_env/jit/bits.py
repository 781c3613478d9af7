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


@compiled
def count_bits(bits: int) -> int:
    """How many of the low 32 bits are set. Having no loop, it has no branch to miss."""
    pairs = bits - ((bits >> 1) & 0x55555555)
    fours = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333)
    return ((((fours + (fours >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF
