"""Everything that a model has learned, as named arrays and back."""

import torch

from pm_agents.network import Network
from pm_env.jit import Floats
from pm_train.ppo import SelfPlayPPO


def capture(model: SelfPlayPPO) -> dict[str, Floats]:
    """The weights, the optimiser's moments and the pool."""
    policy = model.policy
    tensors = {f"weights/{name}": weight for name, weight in policy.state_dict().items()}
    for name, parameter in policy.named_parameters():
        for key, moment in policy.optimizer.state.get(parameter, {}).items():
            tensors[f"optimizer/{name}/{key}"] = moment
    arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    for index, snapshot in enumerate(model.self_play.pool):
        arrays |= {f"pool/{index}/{name}": array for name, array in snapshot.tensors.items()}
    return arrays


def restore(model: SelfPlayPPO, arrays: dict[str, Floats]) -> None:
    policy = model.policy

    def under(prefix: str) -> dict[str, Floats]:
        return {n.removeprefix(prefix): a for n, a in arrays.items() if n.startswith(prefix)}

    def tensors(prefix: str) -> dict[str, torch.Tensor]:
        return {n: torch.tensor(a, device=policy.device) for n, a in under(prefix).items()}

    policy.load_state_dict(tensors("weights/"))
    for name, parameter in policy.named_parameters():
        policy.optimizer.state[parameter] = tensors(f"optimizer/{name}/")
    index = 0
    while snapshot := under(f"pool/{index}/"):
        model.self_play.add_snapshot(
            Network(model.self_play.game, policy.actor.architecture, snapshot)
        )
        index += 1
