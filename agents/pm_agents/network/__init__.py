"""Bot files, and running their networks without torch."""

from pm_agents.network import architecture, botfile
from pm_agents.network.architecture import HEADS, Architecture
from pm_agents.network.botfile import FILE_NAME, METADATA_KEY, BotFile, read_metadata
from pm_agents.network.format_1 import FORMAT_1_MOVE_FEATURES, FORMAT_1_OBSERVATIONS
from pm_agents.network.inference import Network
from pm_agents.network.perceptron import save_perceptron

__all__ = [
    "FILE_NAME",
    "FORMAT_1_MOVE_FEATURES",
    "FORMAT_1_OBSERVATIONS",
    "HEADS",
    "METADATA_KEY",
    "Architecture",
    "BotFile",
    "Network",
    "architecture",
    "botfile",
    "read_metadata",
    "save_perceptron",
]
