"""TorchRL's PPO in self-play on the AEC environment, with masks."""

import torch
from judge import GAME, report
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import pm_env

torch.manual_seed(0)
aec = pm_env.make(**GAME)
env = PettingZooWrapper(aec, use_mask=True, group_map={"seats": aec.possible_agents}, seed=0)
inputs = aec.observation_space("player_0")["observation"].shape[0]

# These read one seat's entries, so every seat shares them.
seen = ("observation", "observation")
logits = MLP(inputs, int(aec.action_space("player_0").n), num_cells=[128, 128])
actor = ProbabilisticActor(
    TensorDictModule(logits, [seen], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    default_interaction_type="random",
    return_log_prob=True,
)
critic = TensorDictModule(MLP(inputs, 1, num_cells=[128, 128]), [seen], ["state_value"])
advantage = GAE(gamma=1.0, lmbda=0.9, value_network=critic, time_dim=0, deactivate_vmap=True)
ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True)
optimiser = torch.optim.Adam(ppo.parameters(), lr=2e-3)


def play(step):
    actor(step["seats"])
    return step


for _ in range(10):
    with torch.no_grad():
        rollout = env.rollout(600, play, break_when_any_done=False, trust_policy=True)
        seats = advantage(rollout["seats"].set("next", rollout["next", "seats"]))
    # Every seat is given an action at every step. Only the mover's was played.
    moves = seats[seats["mask"]]
    for _ in range(10):
        loss = ppo(moves)
        optimiser.zero_grad()
        (loss["loss_objective"] + loss["loss_critic"] + loss["loss_entropy"]).backward()
        optimiser.step()


def act(observation, mask):
    return int(logits(torch.tensor(observation)).masked_fill(~torch.tensor(mask), -1e9).argmax())


report(act)
