"""The seam between players: running any policy on a batch, and checking what it gives."""

import json
import math
import traceback
from typing import Any, NamedTuple

import numpy as np

from pm_env import Batch, InputError, Inputs
from pm_env.core import Game, random_fraction
from pm_env.envs import Policy
from pm_env.io import Json, one_line
from pm_env.jit import (
    PROCESSOR,
    ActionLists,
    Actions,
    Chances,
    Device,
    Generators,
    Logits,
    Rows,
    each,
    kernel,
)

__all__ = ["Answer", "BotFaultError", "Evaluator"]

_LARGEST_LOGIT = 1e30
_NO_GENERATORS: Generators = np.zeros((0, 1), np.uint64)


class BotFaultError(InputError):
    """A bot crashed, hung, moved illegally or gave logits that cannot be used."""

    def __init__(self, bot: str, reason: str, view: Json) -> None:
        super().__init__(bot, reason, view)
        self.bot, self.reason, self.view = bot, reason, view

    def __str__(self) -> str:
        return f"{self.bot} {self.reason}. Its view: {json.dumps(self.view)}"


class Answer(NamedTuple):
    """A policy's logits for some rows of a batch. Those of illegal actions may be anything."""

    rows: Rows
    legal: ActionLists
    logits: Logits
    device: Device = PROCESSOR

    def actions(self, rngs: Generators = _NO_GENERATORS, temperature: float = 0.0) -> Actions:
        """The best action in each row, or with a temperature, a sample drawn on `rngs[row]`."""
        rows, legal, logits, device = self
        actions: Actions = device.empty((len(rows),), np.int64)
        device.run(_sample, len(rows), logits, legal, rows, rngs, float(temperature), actions)
        return actions

    def chances(self, temperature: float = 1.0) -> Chances:
        chances = np.zeros(self.logits.shape)
        _softmax(self.logits, self.legal, float(temperature), chances)
        return chances


class Evaluator:
    """A policy, with the game as it expects to see it. Our networks are run like any other."""

    def __init__(self, name: str, policy: Policy, game: Game) -> None:
        self.name, self.policy, self.game = name, policy, game

    def ask(self, batch: Batch, rows: Rows) -> Answer:
        inputs, shape = batch.inputs(rows, game=self.game), (len(rows), self.game.action_count)
        if not len(rows):
            return Answer(rows, inputs.action_lists, np.zeros(shape, np.float32))
        try:
            given = self.policy(inputs)
        except Exception as error:
            raise BotFaultError(self.name, f"crashed: {_cause(error)}", inputs.view(0)) from error
        logits = self._as_floats(given)
        if logits is None or logits.shape != shape:
            found = f"a {type(given).__name__}" if logits is None else f"shape {(*logits.shape,)}"
            reason = (
                f"gave {found}, not logits of shape {shape}: a row a position, a column an action"
            )
            raise BotFaultError(self.name, reason, inputs.view(0))
        row, action = self._first_nan(logits, inputs)
        if row >= 0:
            reason = f"gave NaN for the legal action {action}"
            raise BotFaultError(self.name, reason, inputs.view(row))
        return Answer(rows, inputs.action_lists, logits, inputs.device)

    def _as_floats(self, given: Any) -> Logits | None:
        return _as_floats(given)

    def _first_nan(self, logits: Logits, inputs: Inputs) -> tuple[int, int]:
        """The row and the legal action, or -1 twice."""
        return _first_nan(logits, inputs.action_lists)


def _as_floats(given: Any) -> Logits | None:
    if type(given) is np.ndarray and given.dtype == np.float32 and given.flags.carray:
        return given
    if hasattr(given, "detach"):
        given = given.detach().float().cpu()
    if not (hasattr(given, "__array__") or isinstance(given, list)):
        return None
    try:
        # A JAX array is read-only, and would have our kernels compiled a second time.
        floats: Logits = np.require(np.asarray(given), np.float32, ["C", "W"])
    except (TypeError, ValueError):
        return None
    return floats


def _cause(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    words = one_line(f"{type(error).__name__}: {error}")
    advice = ". To get the observation alone, name the parameter `observation`"
    return f"{words} ({place.filename}, line {place.lineno}){advice * ('Inputs' in words)}"


@kernel
def _first_nan(logits: Logits, legal: ActionLists) -> tuple[int, int]:
    for row in range(len(legal)):
        for action in legal[row, 1 : 1 + legal[row, 0]]:
            if math.isnan(logits[row, action]):
                return row, int(np.int64(action))
    return -1, -1


@kernel
def _softmax(logits: Logits, legal: ActionLists, temperature: float, out: Chances) -> None:
    for row in range(len(legal)):
        listed, chances, largest, total = (
            legal[row, 1 : 1 + legal[row, 0]],
            out[row],
            -math.inf,
            0.0,
        )
        for action in listed:
            chances[action] = min(max(float(logits[row, action]), -_LARGEST_LOGIT), _LARGEST_LOGIT)
            largest = max(largest, chances[action])
        for action in listed:
            chances[action] = math.exp((chances[action] - largest) / temperature)
            total += chances[action]
        for action in listed:
            chances[action] /= total


@kernel
def _sample(
    logits: Logits,
    legal: ActionLists,
    rows: Rows,
    rngs: Generators,
    temperature: float,
    out: Actions,
) -> None:
    """The action with the largest logit, after Gumbel noise if there is a temperature."""
    for place in each(len(rows)):
        row, count, best_value = rows[place], legal[place, 0], -math.inf
        out[place] = legal[place, 1] if count else 0
        for action in legal[place, 1 : 1 + count * (count > 1)]:
            value = float(logits[place, action])
            if temperature > 0:
                value -= temperature * math.log(-math.log(random_fraction(rngs[row])))
            if value > best_value:
                out[place], best_value = action, value
