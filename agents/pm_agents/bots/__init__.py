"""Every kind of bot, and finding one by name."""

from pm_agents.bots import champions
from pm_agents.bots.baselines import Baseline, deals_of_rollout
from pm_agents.bots.bot import Bot, Decisions, read_turn
from pm_agents.bots.catalogue import NAMES, Entrant, is_zip, load, relocated
from pm_agents.bots.champions import LEVELS, Champion, champion_path
from pm_agents.bots.imported import ImportedBot
from pm_agents.bots.master import Master
from pm_agents.bots.onnx_bot import OnnxBot, OnnxPolicy
from pm_agents.bots.onnx_file import MAX_ONNX_BYTES
from pm_agents.bots.outside import DEFAULT_TIMEOUT, OutsideBot, ProgramBot
from pm_agents.bots.policy_bot import NetworkBot, SinglePolicyBot
from pm_agents.bots.protocol import serve
from pm_agents.bots.stalker import Stalker, can_be_modelled
from pm_agents.bots.user_policy import (
    UserPolicy,
    check_temperature,
    evaluating,
    from_policy,
    named_inputs,
)

__all__ = [
    "DEFAULT_TIMEOUT",
    "LEVELS",
    "MAX_ONNX_BYTES",
    "NAMES",
    "Baseline",
    "Bot",
    "Champion",
    "Decisions",
    "Entrant",
    "ImportedBot",
    "Master",
    "NetworkBot",
    "OnnxBot",
    "OnnxPolicy",
    "OutsideBot",
    "ProgramBot",
    "SinglePolicyBot",
    "Stalker",
    "UserPolicy",
    "can_be_modelled",
    "champion_path",
    "champions",
    "check_temperature",
    "deals_of_rollout",
    "evaluating",
    "from_policy",
    "is_zip",
    "load",
    "named_inputs",
    "read_turn",
    "relocated",
    "serve",
]
