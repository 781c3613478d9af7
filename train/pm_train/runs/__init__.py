"""Run folders, and the work that fills them: training, best responses and sweeps."""

from pm_train.runs import sweep
from pm_train.runs.best_response import exploit
from pm_train.runs.training import train

__all__ = ["exploit", "sweep", "train"]
