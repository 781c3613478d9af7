"""Run folders, and the work that fills them: training, best responses and sweeps."""

from pm_train.runs import sweep
from pm_train.runs.best_response import REPORT, exploit
from pm_train.runs.run_folder import RunFolder
from pm_train.runs.training import train

__all__ = ["REPORT", "RunFolder", "exploit", "sweep", "train"]
