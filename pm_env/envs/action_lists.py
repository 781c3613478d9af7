"""Lists of legal actions, one a row: checking against them, drawing from them, and their masks."""

import numpy as np

from pm_env.core import random_below
from pm_env.jit import (
    PROCESSOR,
    ActionList,
    ActionLists,
    Actions,
    Device,
    Generator,
    Masks,
    Rows,
    compiled,
    each,
    kernel,
)


@compiled
def is_listed(listed: ActionList, action: int) -> bool:
    count, place = np.uint64(listed[0]), np.uint64(1)
    while place + np.uint64(16) <= count and listed[place + np.uint64(16)] <= action:
        place += np.uint64(16)
    # Most lists are shorter than 16, and this binary search of them has no branch to miss.
    for stride in (8, 4, 2, 1):
        ahead = min(place + np.uint64(stride), count)
        place = ahead if listed[ahead] <= action else place
    return bool(listed[place] == action)


@kernel
def first_illegal(legal: ActionLists, rows: Rows, actions: Actions) -> int:
    """The place of the first illegal action, or -1. A row with no legal action takes any."""
    for place, row in enumerate(rows):
        if legal[row, 0] > 0 and not is_listed(legal[row], actions[place]):
            return place
    return -1


@kernel
def pick_random(legal: ActionLists, rng: Generator, out: Actions) -> None:
    for row in range(len(out)):
        count = legal[row, 0]
        out[row] = legal[row, 1 + random_below(rng, count)] if count else 0


@kernel
def _fill_masks(legal: ActionLists, out: Masks) -> None:
    for row in each(len(legal)):
        for index in range(legal[row, 0]):
            out[row, legal[row, 1 + index]] = True


def masks_of(legal: ActionLists, device: Device = PROCESSOR) -> Masks:
    masks: Masks = device.full((len(legal), legal.shape[1] - 1), 0, np.bool_)
    device.run(_fill_masks, len(legal), legal, masks)
    return masks


@kernel
def ascend_within(rows: Rows, size: int) -> bool:
    """A quick way to see that the usual list of rows has no repeat, and none outside the batch."""
    last = -1
    for index in range(len(rows)):
        if rows[index] <= last:
            return False
        last = rows[index]
    return last < size
