"""A progress bar on standard error, if that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(total: int, shown: bool, unit: str = "deals") -> Iterator[Callable[[int], None]]:
    """A function to call with each number that is finished."""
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
        task = bar.add_task(unit, total=total)
        yield lambda finished: bar.advance(task, finished)
