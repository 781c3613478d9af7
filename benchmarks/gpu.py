"""The batch beside Pgx on the same GPU, and a minute's training beside the processor's.

Needs the peers, and JAX for the GPU: `make gpu` installs them. `--device cpu` tries the script
itself on a machine with no GPU.
"""

import argparse
import tempfile
from pathlib import Path

import jax
from environment_speed import SETTINGS, Stepper, compare, pgx_batch

import pm_agents
import pm_env
import pm_train
from pm_train.runs.run_folder import RunFolder

SIZE = 65_536


def batch_on(device: str, game: str, players: int) -> Stepper:
    batch = pm_env.make_batch(game, size=SIZE, players=players, seed=0, device=device)
    batch.reset()

    def steps() -> int:
        for _ in range(50):
            batch.step(batch.random_actions())
        batch.check()  # This waits for the GPU.
        return 50 * SIZE

    return steps


def training_rate(config: pm_train.Config, out: Path) -> float:
    pm_train.train(config, out)
    progress = RunFolder(out).read_checkpoint()[0]
    return progress.steps / progress.seconds


def compare_training(device: str, minutes: float) -> None:
    """Both train the GPU's default network, which has the two-player champion's trunk."""
    config = pm_train.Config(device="cuda", minutes=minutes).settled()
    on_processor = config.changed(device="cpu", envs=2048, minibatch=4096)
    with tempfile.TemporaryDirectory() as folder:
        slow = training_rate(on_processor, Path(folder, "processor"))
        fast = training_rate(
            config.changed(device=device, games_on_device=True), Path(folder, "gpu")
        )
        [result] = pm_agents.evaluate([Path(folder, "gpu"), "classic"], deals=2000, seed=1).pairings
    print(f"training, games on the processor {slow:12,.0f} steps/s")
    print(f"training, games on {device:13} {fast:12,.0f} steps/s  {fast / slow:5.1f}×")
    print(f"the second wins {result.win_share.text('.1%')} against classic")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--minutes", type=float, default=1)
    options = parser.parse_args()
    ours = {f"{game}, {n} players": batch_on(options.device, game, n) for game, n in SETTINGS}
    peer = f"Pgx tic_tac_toe on {jax.default_backend()}"
    compare({peer: pgx_batch(SIZE)} | ours, options.rounds, seconds=0.5)
    compare_training(options.device, options.minutes)


if __name__ == "__main__":
    main()
