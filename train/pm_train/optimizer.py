"""One optimiser, as Stable-Baselines3 expects, made of two of torch's."""

from collections.abc import Iterable
from typing import Any

import torch

# Orthogonalising a matrix with a side this short, such as an output layer, does not help.
_NARROW = 8


class MuonAdam(torch.optim.Optimizer):
    """Muon for the weight matrices, which learns more from each sample, and Adam for the rest."""

    def __init__(self, parameters: Iterable[torch.Tensor], lr: float) -> None:
        matrices: list[torch.Tensor] = []
        rest: list[torch.Tensor] = []
        for parameter in parameters:
            wide = parameter.ndim == 2 and min(parameter.shape) > _NARROW
            (matrices if wide else rest).append(parameter)
        super().__init__(matrices + rest, {"lr": lr})
        adam = torch.optim.Adam(rest, eps=1e-6, fused=True)
        muon = torch.optim.Muon(
            [{"params": matrices}], weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        )
        self._parts: Iterable[tuple[torch.optim.Optimizer, float]] = ((muon, 1.0), (adam, 0.5))
        adam.state = muon.state = self.state

    def step(self, closure: Any = None) -> Any:
        for optimizer, share in self._parts:
            optimizer.param_groups[0]["lr"] = share * self.param_groups[0]["lr"]
            optimizer.step()
