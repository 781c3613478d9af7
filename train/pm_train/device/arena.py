"""The arena's matches on a device. `pm_agents.evaluate` finds this by an entry point."""

import threading
from collections.abc import Sequence
from typing import Any

import torch

from pm_agents import Bot
from pm_env import Batch
from pm_env.core import Game
from pm_env.envs import LEARNER, DeviceBatch, Player
from pm_env.jit import Generators, Ints, Points
from pm_train.device.players import player_on
from pm_train.device.tensors import TorchDevice, within_memory

DEVICE = "cuda"
_ADVICE = "stop what else is using it, or use cpu"


class DeviceArena:
    def __init__(self, game: Game, bots: Sequence[Bot]) -> None:
        self._device, self._lock = TorchDevice(DEVICE), threading.Lock()
        with within_memory(_ADVICE):
            self.players = [player_on(self._device, bot, game) for bot in bots]

    def finish(
        self, batch: Batch, players: Sequence[Player], seats: Ints, rngs: Generators
    ) -> Points:
        device = self._device
        # One unit fills the GPU, so workers take turns.
        with self._lock, within_memory(_ADVICE):
            there: Any = DeviceBatch(batch, device)
            seated, choices = device.put(seats), device.put(rngs)
            while not there.finished.all():
                for number, player in enumerate(players, LEARNER + 1):
                    movers = seated.gather(1, there.to_move[:, None])[:, 0]
                    due: Any = torch.where((movers == number) & ~there.finished)[0]
                    if len(due):
                        there.play(player.choose(there, due, choices), due)
            return device.get(there.totals())
