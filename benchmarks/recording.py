"""Peak memory and speed of recording, at one and ten times a length, in both formats (Linux)."""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def measure(bot: str, kind: str, matches: int, inputs: list[str]) -> str:
    import pm_agents

    with tempfile.TemporaryDirectory() as folder:
        os.environ["MINARI_DATASETS_PATH"] = folder
        out = Path(folder, "measured.npz") if kind == "npz" else "measured-v0"
        pm_agents.record(bot, out, matches=1, inputs=inputs, format=kind)
        start = time.perf_counter()
        path = pm_agents.record(bot, out, matches=matches, inputs=inputs, format=kind)
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        size = sum(file.stat().st_size for file in Path(folder).rglob("*"))
        moves = moves_in(path)
    return (
        f"| {kind} | {matches:,} | {moves:,} | {peak:,.0f} | {moves / seconds:,.0f} "
        f"| {size / moves:,.0f} |"
    )


def moves_in(path: Path) -> int:
    import pm_agents

    if path.is_file():
        return int(pm_agents.load_dataset(path, verify=False).metadata["moves"])
    import minari

    return int(minari.load_dataset(path.name).total_steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bot", default="champion")
    parser.add_argument("--matches", type=int, default=1000, help="in the shorter recording")
    parser.add_argument("--input", action="append", default=[], dest="inputs")
    options = parser.parse_args()
    # A process's peak never falls, so each recording has a process of its own.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        # Compiling takes memory too.
        pool.submit(measure, options.bot, "npz", 1, options.inputs).result()
        print("| format | matches | moves | peak MiB | moves a second | bytes a move |")
        print("|---|---|---|---|---|---|")
        for kind in ("npz", "minari"):
            for matches in (options.matches, 10 * options.matches):
                row = pool.submit(measure, options.bot, kind, matches, options.inputs).result()
                print(row, flush=True)


if __name__ == "__main__":
    main()
