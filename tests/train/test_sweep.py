"""Planning a sweep. Running one needs Ray, and is tested in tests/cluster."""

import pytest

from pm_train import Config
from pm_train.runs.sweep import plan, read_grid


def test_the_grid_is_every_mix_of_values_and_seeds():
    grid = read_grid(["Learning-Rate=1e-3, 3e-3", "trunk=[8],[8, 8]", "device=cpu"])
    trials = plan(Config(seed=5), grid, seeds=2)
    assert len({trial.name for trial in trials}) == 8
    last = trials[-1].config
    assert (last.learning_rate, last.trunk, last.seed, last.threads) == (3e-3, [8, 8], 6, 1)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--try entropi=1,2", "did you mean 'entropy'"),
        ("--try entropy", "KEY=VALUE,VALUE"),
        ("--try entropy=0,-1", "entropy"),
        ("--try entropy=1,1", "listed twice"),
        ("--try players=2,3", "share one game"),
        ("--try entropy=0,1 --seeds 40", "the limit is 63"),
        ("--rules basic", "factors"),
        ("--resume", "--out"),
    ],
)
def test_a_bad_sweep_is_refused_before_ray_starts(command, arguments, advice):
    status, out, err = command("sweep", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and advice in err
