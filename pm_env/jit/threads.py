"""Sharing one kernel call's rows among the cores.

Each thread claims blocks of rows until none is left. The caller never waits for a helper to wake,
only for a block already begun, so a busy machine does not stall it. Numba's own thread
pools do wait, and OpenMP's does not survive a fork.

Waking a thread takes as long as a whole step, so a helper stays awake for a moment after each call.
It waits in compiled code, and comes back for the GIL only once the next call has released it.
"""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

import numba
import numpy as np

from pm_env.jit.arrays import Counts
from pm_env.jit.atomics import atomic_add, plain_atomic_add
from pm_env.jit.compiler import compiled
from pm_env.jit.devices import Arguments

BLOCK = 32
# With fewer rows than this for each thread, waking another costs more than it saves.
_ROWS_PER_THREAD = 256
# About a fifth of a millisecond.
_LOOKS_BEFORE_SLEEP = 40_000

# How many shared calls have begun.
_calls = np.zeros(1, np.int64)
# The first arguments of a kernel that runs on one thread.
ALONE = (_calls, np.zeros(0, np.int64), 0, 1)

_jobs: SimpleQueue[tuple[Callable[..., None], tuple[Any, ...]]] = SimpleQueue()
_helpers: list[threading.Thread] = []


def share(
    work: Callable[[Counts, Counts, int, int, *Arguments], None], rows: int, *arguments: *Arguments
) -> None:
    """Call `work(calls, claims, worker, workers, *arguments)` on enough threads for these rows."""
    workers = most_workers(rows)
    if workers <= 1 or atomic_add is plain_atomic_add:
        work(*ALONE, *arguments)
        return
    while len(_helpers) < workers - 1:
        helper = threading.Thread(target=_help, name="pm-env batch", daemon=True)
        helper.start()
        _helpers.append(helper)
    # A count for each block, and then the number of blocks finished.
    claims = np.zeros(-(-rows // BLOCK) + 1, np.int64)
    # Helpers that have not yet taken their last job would be too late for this one as well.
    if _jobs.empty():
        for worker in range(1, workers):
            _jobs.put((work, (_calls, claims, worker, workers, *arguments)))
    work(_calls, claims, 0, workers, *arguments)


def share_from_main(
    work: Callable[[Counts, Counts, int, int, *Arguments], None], rows: int, *arguments: *Arguments
) -> None:
    """`share`, unless this is one of someone's worker threads, which fill the cores already."""
    if rows < 2 * _ROWS_PER_THREAD or threading.current_thread() is not threading.main_thread():
        work(*ALONE, *arguments)
    else:
        share(work, rows, *arguments)


def most_workers(rows: int) -> int:
    """How many threads may get these rows, for work in which each needs room of its own."""
    return int(max(1, min(numba.config.NUMBA_NUM_THREADS, rows // _ROWS_PER_THREAD)))


def _help() -> None:
    while True:
        work, arguments = _jobs.get()
        work(*arguments)
        del arguments


def _forget_helpers() -> None:
    global _jobs
    _jobs = SimpleQueue()
    _helpers.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_helpers)


@compiled
def attempts(rows: int) -> range:
    """A worker tries to claim every block."""
    return range(-(-rows // BLOCK))


@compiled
def claim(claims: Counts, worker: int, workers: int, attempt: int, rows: int) -> tuple[int, int]:
    """The rows of a worker's next block, which are none if another worker has claimed it."""
    blocks = -(-rows // BLOCK)
    # Neighbours work toward each other, so most rows stay in the same core's cache.
    if worker % 2 == 0:
        block = (blocks * worker // workers + attempt) % blocks
    else:
        block = (blocks * (worker + 1) // workers - 1 - attempt) % blocks
    if len(claims) and atomic_add(claims, block, 1) > 0:
        return 0, 0
    return block * BLOCK, min(rows, (block + 1) * BLOCK)


@compiled
def begin(calls: Counts, claims: Counts, worker: int) -> None:
    if len(claims) and worker == 0:
        atomic_add(calls, 0, 1)


@compiled
def finish(calls: Counts, claims: Counts, worker: int, blocks_done: int) -> None:
    """Report a worker's blocks. The caller then waits for all, and a helper for the next call."""
    if len(claims) == 0:
        return
    blocks, this_call = len(claims) - 1, atomic_add(calls, 0, 0)
    atomic_add(claims, blocks, blocks_done)
    if worker == 0:
        while atomic_add(claims, blocks, 0) < blocks:
            pass
    else:
        for _ in range(_LOOKS_BEFORE_SLEEP):
            if atomic_add(calls, 0, 0) != this_call:
                break
