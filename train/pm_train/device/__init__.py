"""Training and the arena with the games on torch's device: a GPU, or for tests the processor."""

from pm_train.device.algorithm import DevicePPO
from pm_train.device.arena import DeviceArena
from pm_train.device.players import plays_in_a_graph
from pm_train.device.self_play import DeviceSelfPlay
from pm_train.device.tensors import TorchDevice, check_device, within_memory

__all__ = [
    "DeviceArena",
    "DevicePPO",
    "DeviceSelfPlay",
    "TorchDevice",
    "check_device",
    "plays_in_a_graph",
    "within_memory",
]
