"""Every kind of speed, on an earlier commit and on this code, in turns. Above 1× is faster now."""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial

from startup import STARTS
from trees import RELEASE, ROOT, checked_out, compare, timer, variables_for
from workloads import COMPARED


def starts_a_second(tree, arguments, cached):
    with tempfile.TemporaryDirectory() as empty:
        variables = variables_for(tree, **({} if cached else {"NUMBA_CACHE_DIR": empty}))
        began = time.perf_counter()
        command = [sys.executable, *(part.format(bot="champion") for part in arguments)]
        subprocess.run(command, env=variables, cwd=empty, check=True, capture_output=True)
        return 1 / (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of rows' names, such as arena or start")
    parser.add_argument("--commit", default=RELEASE)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    def wanted(name):
        return not options.only or any(part in name for part in options.only)

    print(f"| work | {options.commit} | now | ratio |\n|---|---|---|---|")
    with checked_out(options.commit) as then:
        with timer(then) as old, timer() as new:
            for name in filter(wanted, COMPARED):
                rounds = 3 if name.startswith("training") else options.rounds
                compare(name, partial(old, name), partial(new, name), rounds)
        for name, arguments in list(STARTS.items())[1:]:
            for kind, cached in (("first start", False), ("later start", True)):
                if wanted(label := f"{kind}: {name}"):
                    old, new = (
                        partial(starts_a_second, t, arguments, cached) for t in (then, ROOT)
                    )
                    if cached:
                        old(), new()
                    compare(label, old, new, options.rounds if cached else 3)


if __name__ == "__main__":
    main()
