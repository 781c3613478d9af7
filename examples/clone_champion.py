"""Record `champion`, clone it with a small torch network, and judge the clone in the arena."""

import argparse
import tempfile
from pathlib import Path

import torch
from torch import nn

import pm_agents


class Clone(nn.Module):
    """Scores each legal move from its features."""

    def __init__(self, features: int, width: int = 64) -> None:
        super().__init__()
        self.score = nn.Sequential(
            nn.Linear(features, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(),
            nn.Linear(width, 1),
        )  # fmt: skip

    def forward(self, action_mask: torch.Tensor, move_features: torch.Tensor) -> torch.Tensor:
        """`from_policy` passes the inputs that these names ask for, with a row for every action."""
        return self.logits(action_mask, move_features[action_mask])

    def logits(self, action_mask: torch.Tensor, legal_features: torch.Tensor) -> torch.Tensor:
        """A dataset has features for the legal moves alone, in the order of the mask."""
        illegal = torch.full(action_mask.shape, -1e9)
        return illegal.masked_scatter(action_mask, self.score(legal_features))


def imitate(dataset: pm_agents.Dataset, epochs: int, chunk: int = 256) -> Clone:
    clone = Clone(dataset.metadata["fields"]["move_features"][-1]["stop"])
    optimizer = torch.optim.Adam(clone.parameters())
    steps = epochs * -(-dataset.metadata["moves"] // chunk)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps)
    for epoch in range(1, epochs + 1):
        agreed = 0
        # Chunks stream from the file, so this works for a dataset of any size.
        for arrays in dataset.chunks(chunk, ["move_features", "probabilities", "action"]):
            moves = {name: torch.from_numpy(array) for name, array in arrays.items()}
            logits = clone.logits(moves["action_mask"], moves["move_features"])
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, moves["probabilities"]).backward()
            optimizer.step()
            schedule.step()
            agreed += int((logits.argmax(dim=1) == moves["action"]).sum())
        print(f"epoch {epoch}: agrees on {agreed / dataset.metadata['moves']:.1%} of moves")
    return clone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=2000, help="to record")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--deals", type=int, default=500, help="against each opponent")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)  # More only slow down a network this small.

    with tempfile.TemporaryDirectory() as folder:
        path = pm_agents.record(
            "champion", Path(folder, "champion.npz"),
            matches=options.matches, inputs=["move_features"], skip_forced=True, progress=True,
        )  # fmt: skip
        clone = imitate(pm_agents.load_dataset(path), options.epochs)

    bots = [pm_agents.from_policy(clone, "plus_minus", name="clone"), "greedy", "champion"]
    for pairing in pm_agents.evaluate(bots, deals=options.deals, gauntlet=True).pairings:
        share = pairing.win_share
        print(f"wins {share.value:.1%} against {pairing.opponent}, so it is {pairing.verdict}")


if __name__ == "__main__":
    main()
