"""Catching illegal actions on a GPU, without waiting for it at every step."""

from typing import Any, NamedTuple

import numpy as np

from pm_env.core import NO_ACTION
from pm_env.envs.action_lists import is_listed
from pm_env.jit import ActionLists, Actions, Counts, Device, Flags, Ints, Rows, each, kernel

# Looking for a fault waits for the GPU, so it is done once in this many steps.
STEPS_PER_LOOK = 64
# One kernel finds a fault and the next halts play, so that the first looks at all of its rows.
_FOUND, _HALTED, _STEPS_BEFORE = range(3)


class Fault(NamedTuple):
    row: int
    action: int
    steps_before: int


@kernel
def _find_illegal(
    legal: ActionLists,
    rows: Rows,
    actions: Ints,
    steps: int,
    status: Counts,
    wrong: Flags,
    tried: Actions,
) -> None:
    for place in each(len(rows)):
        row, action = rows[place], int(np.int64(actions[place]))
        if not status[_HALTED] and legal[row, 0] > 0 and not is_listed(legal[row], action):
            wrong[row], tried[row] = True, action
            status[_FOUND], status[_STEPS_BEFORE] = 1, steps


@kernel
def _halt_if_illegal(actions: Ints, status: Counts, out: Actions) -> None:
    for place in each(len(out)):
        out[place] = NO_ACTION if status[_FOUND] else np.int64(actions[place])
        if place == 0:
            status[_HALTED] = status[_FOUND]


class Watchdog:
    """From the first illegal action on it lets nobody move, so the report can come late."""

    def __init__(self, device: Device, size: int) -> None:
        self._device, self.unseen_steps = device, 0
        self._status, self._wrong = device.full((3,), 0, np.int64), device.full((size,), 0, bool)
        self._tried = device.empty((size,), np.int64)

    def passed(self, legal: ActionLists, rows: Rows, actions: Any, steps: int) -> Actions:
        """The actions as int64, or none at all once one was illegal."""
        device, count, status = self._device, len(rows), self._status
        # Another library may reuse the memory of actions that nobody holds, before we have read it.
        self._last_actions, self.unseen_steps = actions, self.unseen_steps + 1
        out: Actions = device.empty((count,), np.int64)
        device.run(
            _find_illegal, count, legal, rows, actions, steps, status, self._wrong, self._tried
        )
        device.run(_halt_if_illegal, count, actions, status, out)
        return out

    def fault(self) -> Fault | None:
        if not self.unseen_steps:
            return None
        get, self.unseen_steps = self._device.get, 0
        status = get(self._status)
        if not status[_FOUND]:
            return None
        row = int(get(self._wrong).argmax())
        return Fault(row, int(get(self._tried)[row]), int(status[_STEPS_BEFORE]))
