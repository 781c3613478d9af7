"""What each LLVM intrinsic is worth: the work that uses it most, without it and with it."""

import argparse
from functools import partial

from trees import compare, timer

WORK = {
    "lowest_bit": ["batch: Plus & Minus, 2"],
    "scale_counts": ["batch: Plus & Minus, 2", "batch: Number Stacks, 2"],
    "join_stacks": ["batch: Number Stacks, 2"],
    "atomic_add": ["batch: Plus & Minus, 2"],
    "prefetch": ["large batch: Plus & Minus, 2", "large batch: Number Stacks, 2"],
    "add_tile": ["arena: classic, one worker"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=list(WORK), help=", ".join(WORK))
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    print("| intrinsic and work | plain | with it | ratio |\n|---|---|---|---|")
    with timer() as fast:
        for intrinsic in options.only:
            with timer(PM_ENV_PLAIN=intrinsic) as plain:
                for name in WORK[intrinsic]:
                    label = f"`{intrinsic}`, {name}"
                    compare(label, partial(plain, name), partial(fast, name), options.rounds)


if __name__ == "__main__":
    main()
