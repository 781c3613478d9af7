"""Self-play PPO with a recurrent network, in one file, and then out to the arena, search and ONNX.

python examples/recurrent_ppo.py --minutes 2 --out agent.onnx
"""

import argparse
import time
from itertools import pairwise

import numpy as np
import torch
from torch import nn

import pm_agents
import pm_env
import pm_train

ENVS, STEPS, MINIBATCH = 512, 8, 512
LEARNING_RATE, LAMBDA, CLIP, ENTROPY = 3e-3, 0.7, 0.2, 0.04


def layers(*widths):
    stack = [m for pair in pairwise(widths) for m in (nn.ReLU(), nn.Linear(*pair))]
    return nn.Sequential(*stack[1:])


class Agent(nn.Module):
    """A GRU reads this game's moves. Each action is scored from its features and that context."""

    def __init__(self, observed, turn, described):
        super().__init__()
        self.memory = nn.GRU(turn, 16, batch_first=True)
        self.trunk, self.describe = layers(observed + 16, 64, 64), layers(described, 64)
        self.score = nn.Sequential(nn.ReLU(), layers(64, 32, 1))

    def context(self, observation, history):
        made = history.amax(dim=2, keepdim=True)  # 0 for the turns to come.
        recalled = (self.memory(history)[0] * made).mean(dim=1)
        return self.trunk(torch.cat([observation, recalled], dim=1))

    def forward(self, observation, history, move_features):
        """Logits for every action. pm-env hands over the inputs that these parameters name."""
        context = self.context(observation, history)[:, None]
        return self.score(self.describe(move_features) + context)[..., 0]

    def distribution(self, x):
        """The same for training, where scoring only the legal moves is several times quicker."""
        rows, actions, features = map(torch.from_numpy, x.legal_moves())
        context = self.context(torch.from_numpy(x.observation), torch.from_numpy(x.history))
        scores = self.score(self.describe(features) + context.index_select(0, rows))[:, 0]
        logits = torch.full(x.action_mask.shape, -1e9).index_put((rows, actions), scores)
        return torch.distributions.Categorical(logits=logits, validate_args=False)


@torch.no_grad()
def roll_out(batch, agent, critic):
    """Both seats are the agent. They alternate, so the next position's value changes its sign."""
    kept, steps = [], []
    for _ in range(STEPS):
        kept.append(batch.take())
        policy, value = agent.distribution(batch.inputs()), critic(torch.from_numpy(batch.state()))
        action, mover = policy.sample(), batch.to_move
        reward = torch.from_numpy(batch.play(action)[np.arange(ENVS), mover]) / 50
        steps.append(
            (
                action,
                policy.log_prob(action),
                value[:, 0],
                reward,
                torch.from_numpy(~batch.game_over),
            )
        )
    actions, log_probs, values, rewards, goes_on = map(torch.stack, zip(*steps, strict=True))
    returns, future = torch.zeros_like(values), critic(torch.from_numpy(batch.state()))[:, 0]
    for step in reversed(range(STEPS)):
        returns[step] = rewards[step] - goes_on[step] * future
        future = LAMBDA * returns[step] + (1 - LAMBDA) * values[step]
    return kept[0].join(*kept[1:]), *(
        t.flatten() for t in (actions, log_probs, returns - values, returns)
    )


def train(minutes, steps):
    batch = pm_env.make_batch("plus_minus", size=ENVS, players=2, seed=0, reward="margin")
    batch.reset()
    x = batch.inputs()
    agent = Agent(x.observation.shape[1], x.history.shape[2], x.move_features.shape[2])
    critic = layers(batch.state().shape[1], 128, 64, 1)  # It sees both hands.
    weights = [*agent.parameters(), *critic.parameters()]
    optimizer, started, done = torch.optim.Adam(weights, fused=True), time.monotonic(), 0
    while (used := done / steps if steps else (time.monotonic() - started) / 60 / minutes) < 1:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - used)
        positions, actions, log_probs, advantages, returns = roll_out(batch, agent, critic)
        advantages = (advantages - advantages.mean()) / advantages.std()
        for rows in torch.randperm(len(actions)).split(MINIBATCH):
            policy = agent.distribution(positions.inputs(rows))
            values = critic(torch.from_numpy(positions.state(rows)))[:, 0]
            ratio, gain = (policy.log_prob(actions[rows]) - log_probs[rows]).exp(), advantages[rows]
            loss = -torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain).mean()
            loss += (values - returns[rows]).square().mean() / 2 - ENTROPY * policy.entropy().mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(weights, 0.5)
            optimizer.step()
        done += len(actions)
    print(f"Trained for {done:,} steps.")
    return agent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--steps", type=int, help="in place of --minutes")
    parser.add_argument("--deals", type=int, default=1000)
    parser.add_argument("--out", default="agent.onnx")
    options = parser.parse_args()
    torch.manual_seed(0)
    agent = train(options.minutes, options.steps)

    bot = pm_agents.from_policy(agent, game="plus_minus", players=2, name="recurrent")
    print(pm_agents.evaluate([bot, "greedy", "champion"], deals=options.deals, gauntlet=True))
    searcher = pm_agents.load("master", guide=bot, budget=1000)
    print(pm_agents.evaluate([searcher, bot], deals=max(1, options.deals // 50), games=1))
    pm_train.export_onnx(bot, options.out)
    print(f"Play it in a page: pm-env play --web {options.out}")
