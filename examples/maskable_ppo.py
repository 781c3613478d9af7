"""Train a plain MaskablePPO, turn it into a bot file, and export it. Takes the number of steps."""

import subprocess
import sys

from sb3_contrib import MaskablePPO

import pm_agents
import pm_env
import pm_train

greedy = pm_agents.load("greedy", seed=0)
env = pm_env.make_single_seat("plus_minus", players=2, opponents=greedy)
model = MaskablePPO("MlpPolicy", env, gamma=1.0, ent_coef=0.02, n_steps=512, seed=0)
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
pm_train.import_sb3(model, env, "ppo.safetensors")

for command in (
    "evaluate ppo.safetensors greedy --deals 100",
    "export ppo.safetensors --format onnx --out ppo.onnx",
):
    subprocess.run([sys.executable, "-m", "pm_app", *command.split()], check=True)
