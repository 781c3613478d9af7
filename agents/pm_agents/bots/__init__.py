"""Every kind of bot, and finding one by name."""

from pm_agents.bots import champions
from pm_agents.bots.baselines import Baseline, deals_of_rollout
from pm_agents.bots.bot import Bot, read_turn
from pm_agents.bots.catalogue import NAMES, Entrant, is_zip, load, relocated
from pm_agents.bots.champions import LEVELS, champion_path
from pm_agents.bots.imported import ImportedBot
from pm_agents.bots.master import Master
from pm_agents.bots.outside import DEFAULT_TIMEOUT, OutsideBot, ProgramBot
from pm_agents.bots.policy_bot import NetworkBot, PolicyBot
from pm_agents.bots.protocol import serve
from pm_agents.bots.user_policy import from_policy

__all__ = [
    "DEFAULT_TIMEOUT",
    "LEVELS",
    "NAMES",
    "Baseline",
    "Bot",
    "Entrant",
    "ImportedBot",
    "Master",
    "NetworkBot",
    "OutsideBot",
    "PolicyBot",
    "ProgramBot",
    "champion_path",
    "champions",
    "deals_of_rollout",
    "from_policy",
    "is_zip",
    "load",
    "read_turn",
    "relocated",
    "serve",
]
