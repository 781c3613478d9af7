"""The best attack on a bot that we have. One set of deals picks it, and another measures it."""

import math
from typing import NamedTuple

from pm_agents.arena.entrants import shipped_or
from pm_agents.arena.evaluation import Evaluation
from pm_agents.arena.statistics import Estimate
from pm_agents.arena.tournament import evaluate
from pm_agents.bots import Bot, Master, Stalker, can_be_modelled, load
from pm_env.core import Game, generators
from pm_env.io import Schema

RESPONSE = "response"
_BUDGET = 2000
# The share of its deals on which each attack is tried, before one is picked.
_TRIAL_SHARE = 0.4


class Attack(Schema):
    """How an attack did on the deals that picked the best."""

    attack: str
    deals: int
    win_share: Estimate


class _Attacker(NamedTuple):
    bot: Bot
    deals: int


def best_attack(
    target: Bot,
    response: Bot,
    game: Game,
    deals: int,
    search_deals: int,
    seed: int,
    progress: bool = False,
) -> tuple[list[Attack], Evaluation]:
    """Every attack's trial, and the best one's result on fresh deals. A search has fewer deals."""
    attackers = {RESPONSE: _Attacker(response, deals)}
    attackers |= {name: _Attacker(load(name), deals) for name in _shipped(game)}
    searches = _searches(target, response, game) if search_deals else {}
    attackers |= {name: _Attacker(bot, search_deals) for name, bot in searches.items()}

    def play(name: str, count: int, seed: int) -> Evaluation:
        bots = {name: attackers[name].bot, "target": target}
        return evaluate(bots, game=game, deals=count, seed=seed, progress=progress)

    trial_seed, trials = int(generators(seed, "picking an attack", 1)[0, 0]), []
    for name, attacker in attackers.items():
        [tried] = play(name, max(2, round(attacker.deals * _TRIAL_SHARE)), trial_seed).pairings
        trials.append(Attack(attack=name, deals=tried.deals, win_share=tried.win_share))
    best = max(trials, key=_likely_bound).attack
    return trials, play(best, attackers[best].deals, seed)


def _likely_bound(trial: Attack) -> float:
    """The lower bound to expect from all of its deals, which is further off for a search."""
    share = trial.win_share
    return share.value - (share.value - share.bounds[0]) * math.sqrt(_TRIAL_SHARE)


def _shipped(game: Game) -> list[str]:
    return [*(level for level in ("champion", "classic") if shipped_or("", game, level)), "greedy"]


def _searches(target: Bot, response: Bot, game: Game) -> dict[str, Bot]:
    has_champion = shipped_or("", game)
    guide = load("champion") if has_champion else response
    searches = {"rollout": load("rollout")} | ({"master": load("master")} if has_champion else {})
    if target.evaluator(game) and target.name != "champion":
        searches["search with the target's policy"] = Master("search", target, _BUDGET, None)
    if can_be_modelled(target, game):
        searches["search that models the target"] = Stalker("search", guide, target, _BUDGET)
    return searches
