"""`evaluate`: head to head, a gauntlet or a round robin."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import entry_points
from importlib.util import find_spec
from itertools import combinations, permutations
from typing import Any

from pm_agents.arena.cluster import on_cluster
from pm_agents.arena.entrants import settle_game
from pm_agents.arena.evaluation import Evaluation, Interrupted, UnfinishedError
from pm_agents.arena.scheduler import Scheduler, UnitPlayer, available_cores
from pm_agents.arena.summary import summarise
from pm_agents.arena.units import Contest, DeviceArena
from pm_agents.bots import DEFAULT_TIMEOUT, Bot, Entrant, OutsideBot, ProgramBot, load
from pm_env import InputError
from pm_env.core import Game, check_seed
from pm_env.io import bounded, require
from pm_env.jit import means_gpu
from pm_env.registry import RulesSource

DEFAULT_DEALS = 1000
MAX_DEALS = 10_000_000
MAX_BOTS = 64
MAX_WORKERS = 1024


def evaluate(
    bots: Sequence[Entrant] | Mapping[str, Entrant],
    *,
    game: str | Game | None = None,
    players: int | None = None,
    rules: RulesSource = None,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    gauntlet: bool = False,
    workers: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    ray: str | None = None,
    device: str = "cpu",
    progress: bool = False,
    **changes: Any,
) -> Evaluation:
    """Play bots against each other on shared deals, with the seats rotated.

    In each pairing one hero plays copies of an opponent. Of two bots the first is the hero, and
    more than two play a round robin.

    Args:
        bots: anything that `load` takes. A mapping gives them names.
        game, players, rules, changes: as for `pm_env.make`. What is left out comes from the first
            bot that has one game. `version=1` gives functions and programs views with `moves`.
        deals: for each pairing. A deal is played once for each seat.
        seed: settles the deals and the bots' random choices.
        gauntlet: play only the first bot against each of the others.
        workers: by default, one a core. The result does not depend on it.
        timeout: the seconds that a function or program may take over a move.
        ray: the address of a Ray cluster to play on.
        device: "cuda" plays networks, torch modules, `random` and `greedy` against each other on
            the GPU. Any other pairing stays on the processor.
        progress: show a progress bar on standard error.

    Raises:
        UnfinishedError: a bot crashed, hung or moved illegally. Its `result` holds what finished,
            as does that of a `KeyboardInterrupt`.
    """
    deals, seed = bounded("deals", deals, 1, MAX_DEALS), check_seed(seed)
    workers = None if workers is None else bounded("workers", workers, 1, MAX_WORKERS)
    on_gpu = means_gpu(device)
    require(not on_gpu or ray is None, "device", "a Ray cluster plays on processors: drop one")
    named = _load_named(bots, timeout)
    loaded = list(named.values())
    if isinstance(game, Game):
        changes = {"version": game.version} | changes
        players, rules, game = game.players, game.rules_json, game.name
    settled = settle_game(loaded, game, players, rules, **changes)
    arena = _gpu_arena(settled, loaded) if on_gpu else None
    contest = Contest(settled, loaded, list(named), seed, arena)
    pairs = _pairs(len(loaded), contest.game.players, gauntlet)
    scheduler = Scheduler(contest, pairs, deals)
    # A function in this process may share state with itself, so its matches are played in order.
    if any(isinstance(bot, OutsideBot) and not isinstance(bot, ProgramBot) for bot in loaded):
        if ray is not None:
            raise InputError('a function cannot be sent to Ray: give it as "module:function"')
        workers = 1

    def result(complete: bool) -> Evaluation:
        faults = [fault for _, fault in sorted(scheduler.faults.items())]
        return summarise(contest, scheduler.finished(), deals, complete, faults)

    with _place_to_play(contest, ray) as (player, cores):
        try:
            with progress_bar(len(pairs) * deals, progress) as advance:
                scheduler.run(player, workers or cores, advance)
        except KeyboardInterrupt:
            raise Interrupted(result(complete=False)) from None
        except InputError as error:
            raise UnfinishedError(str(error), result(complete=False)) from None
    return result(complete=True)


def _gpu_arena(game: Game, bots: Sequence[Bot]) -> DeviceArena:
    installed = find_spec("sb3_contrib") and find_spec("numba_cuda")
    require(installed, "device", 'the arena on a GPU needs two extras: pip install ".[train,cuda]"')
    arena: DeviceArena = entry_points(group="pm_env")["device_arena"].load()(game, bots)
    return arena


def _place_to_play(
    contest: Contest, ray: str | None
) -> AbstractContextManager[tuple[UnitPlayer, int]]:
    if ray is not None:
        return on_cluster(contest, ray)
    contest.warm_up()
    return nullcontext((contest.play, available_cores()))


def _load_named(bots: Sequence[Entrant] | Mapping[str, Entrant], timeout: float) -> dict[str, Bot]:
    """Each entrant as a bot with a name of its own."""
    if isinstance(bots, str | os.PathLike | Bot) or len(bots) < 2:
        raise InputError("give two bots or more, as in: champion greedy")
    if len(bots) > MAX_BOTS:
        raise InputError(f"the limit is {MAX_BOTS} bots, not {len(bots)}")
    entries = bots.items() if isinstance(bots, Mapping) else [(None, bot) for bot in bots]
    named: dict[str, Bot] = {}
    for given, entrant in entries:
        bot = load(entrant, timeout=timeout)
        wanted = bot.name if given is None else str(given)
        numbered = (f"{wanted} ({number})" for number in range(2, MAX_BOTS + 2))
        named[next(name for name in (wanted, *numbered) if name not in named)] = bot
    return named


def _pairs(bots: int, players: int, gauntlet: bool) -> list[tuple[int, int]]:
    if gauntlet or bots == 2:
        return [(0, opponent) for opponent in range(1, bots)]
    # With two seats, swapping hero and opponent gives the same matches.
    return list((combinations if players == 2 else permutations)(range(bots), 2))


@contextmanager
def progress_bar(deals: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """A function to call with each number of deals finished."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not (shown and console.is_terminal),
        speed_estimate_period=600,
    ) as bar:
        task = bar.add_task("deals", total=deals)
        yield lambda finished: bar.advance(task, finished)
