"""Between updates: keeping to the budget, filling the pool, measuring, and saving."""

import math
import time
from collections.abc import Callable
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from pm_agents import evaluate, load
from pm_agents.arena import play_rotated, shipped_or, strength_of
from pm_agents.bots import NetworkBot
from pm_agents.network import BotFile, Network
from pm_env.core import Game, win_shares
from pm_env.io import write_atomic
from pm_train.config import Config
from pm_train.ppo import SelfPlayPPO, calibrated
from pm_train.runs import checkpoint
from pm_train.runs.curve import draw_curve
from pm_train.runs.run_folder import Point, Progress, RunFolder

# Points on the curve, and snapshots for the pool, over a whole run.
MILESTONES = 20
CURVE_MATCHES = 240
# The curve is measured in the run's own time, and the stronger yardstick is slow to play.
STRONGER_POINTS = 4
FINAL_DEALS = 400

# Called with the share of the budget used, and the progress so far.
Watcher = Callable[[float, Progress], None]


class Supervisor(BaseCallback):
    """Nothing that depends on the clock touches the learning, unless the budget is in minutes."""

    model: SelfPlayPPO

    def __init__(self, config: Config, run: RunFolder, progress: Progress, watch: Watcher) -> None:
        super().__init__()
        self.progress, self._config, self._run, self._watch = progress, config, run, watch
        self._saved_at = -math.inf
        self._ticked_at: float | None = None
        self._milestone = int(self._used() * MILESTONES) if progress.curve else -1

    def _used(self) -> float:
        config, progress = self._config, self.progress
        if config.steps:
            return min(1.0, progress.steps / config.steps)
        return min(1.0, progress.seconds / (60 * (config.minutes or 1)))

    def _on_step(self) -> bool:
        return True

    def review(self) -> float:
        """Take stock before a rollout, and give the share of the budget that is used."""
        model, now = self.model, time.monotonic()
        if not all(weight.isfinite().all() for weight in model.policy.parameters()):
            raise FloatingPointError
        seconds = self.progress.seconds + now - (self._ticked_at or now)
        self._ticked_at = now
        self._update(steps=model.num_timesteps, seconds=seconds)
        used = self._used()
        # One whole update has shown that the recipe runs.
        if self._run.is_replacing and self.progress.steps:
            self.save()
        if int(used * MILESTONES) > self._milestone:
            self._pass_milestone(int(used * MILESTONES))
        self._watch(used, self.progress)
        return used

    def _on_rollout_end(self) -> None:
        # The weights have now played a whole rollout, so they are known to be sound.
        due = time.monotonic() - self._saved_at >= self._config.checkpoint_seconds
        if due and not self._run.is_replacing:
            self.save()

    def _update(self, **changes: Any) -> None:
        self.progress = Progress(**self.progress.model_dump(exclude={"format_version"}) | changes)

    def _pass_milestone(self, milestone: int) -> None:
        network, progress = self.model.policy.actor.to_network(), self.progress
        spacing = MILESTONES // STRONGER_POINTS
        both = milestone // spacing > max(self._milestone, 0) // spacing
        self._milestone = milestone
        opponents = _yardsticks(network) if both else ["greedy"]
        shares = {name: _win_share(network, name, self._config.seed) for name in opponents}
        point = Point(
            steps=progress.steps,
            seconds=round(progress.seconds, 2),
            win_share=shares["greedy"],
            stronger_share=shares.get(stronger_yardstick(network.game) or ""),
        )
        self._update(curve=[*progress.curve, point])
        for name, share in shares.items():
            self.logger.record(f"strength/win_share_against_{name}", share)
        self.logger.dump(progress.steps)
        if progress.steps:
            self.model.self_play.add_snapshot(network)
            if self._milestone % 2 == 0:
                self._bot_file().save(self._run.past_bot(progress.steps))

    def _bot_file(self, finished: bool = False) -> BotFile:
        network = self.model.policy.to_network()
        recipe = {"config": self._config.model_dump(mode="json"), "steps": self.progress.steps}
        if not finished:
            return BotFile(network, recipe)
        network = calibrated(network)
        result = evaluate(
            [NetworkBot("learner", network), *_yardsticks(network)],
            game=network.game, deals=FINAL_DEALS, gauntlet=True, workers=self._config.threads,
        )  # fmt: skip
        return BotFile(network, recipe, strength_of(result))

    def save(self, finished: bool = False) -> None:
        if self._run.is_replacing:
            self._bot_file().save(self._run.bot)
            self._run.take_over()
        self._run.write_checkpoint(self.progress, checkpoint.capture(self.model))
        self._bot_file(finished).save(self._run.bot)
        self._saved_at = time.monotonic()

    def save_curve(self) -> None:
        game = self.model.self_play.game
        picture = draw_curve(game, self.progress.curve, CURVE_MATCHES, stronger_yardstick(game))
        write_atomic(self._run.curve, picture)


def stronger_yardstick(game: Game) -> str | None:
    """`classic`, where it is shipped. `rollout` would take longer than the training."""
    return shipped_or("", game, "classic") or None


def _yardsticks(network: Network) -> list[str]:
    return ["greedy", *filter(None, [stronger_yardstick(network.game)])]


def _win_share(network: Network, opponent: str, seed: int) -> float:
    game = network.game
    bots, lineup = [NetworkBot("learner", network), load(opponent)], [0] + [1] * (game.players - 1)
    deals = range(CURVE_MATCHES // game.players)
    totals = play_rotated(game, bots, lineup, deals, seed, "learning curve").totals
    return float(win_shares(totals)[..., 0].mean())
