"""Bots' matches as arrays, for imitation and offline learning: recording, storing and reading."""

from pm_agents.datasets.npz_reader import Dataset, load_dataset
from pm_agents.datasets.plan import plan_recording
from pm_agents.datasets.recording import record, write_dataset

__all__ = ["Dataset", "load_dataset", "plan_recording", "record", "write_dataset"]
