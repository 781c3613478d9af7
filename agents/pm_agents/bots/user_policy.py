"""A user's own function or module as a bot."""

import contextlib
import inspect
import math
import numbers
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

from pm_agents.bots.bot import Bot
from pm_agents.bots.policy_bot import SinglePolicyBot
from pm_env import InputError, Inputs
from pm_env.envs import INPUT_NAMES
from pm_env.io import brief, require
from pm_env.registry import RulesSource, make_game


def from_policy(
    policy: Callable[..., Any],
    game: str | None = None,
    players: int = 2,
    name: str | None = None,
    *,
    temperature: float = 0.0,
    seed: int | None = None,
    rules: RulesSource = None,
    version: int = 0,
    **changes: Any,
) -> Bot:
    """A bot that plays a batched policy, and goes wherever ours do.

    Args:
        policy: a function from `batch.inputs()` to logits, as (rows, actions) in NumPy, torch or
            JAX. We apply the mask. If its parameters are named after inputs, as in
            `forward(self, observation, history)`, it gets those, and a torch module gets tensors.
        game, players, rules, version, changes: what it was trained on, as for `pm_env.make`.
        name: by default, the function's or the class's.
        temperature: 0 plays the best move, and more samples from the softmax of the logits over it.
        seed: makes that sampling repeatable.
    """
    if not callable(policy) or isinstance(policy, type | Bot):
        raise InputError(f"a policy is a function from inputs to logits, not {brief(policy)}")
    check_temperature(temperature)
    settled = make_game(game, players, rules, version=version, **changes)
    name = str(name or getattr(policy, "__name__", type(policy).__name__))
    return SinglePolicyBot(name, UserPolicy(policy), settled, temperature, seed)


def check_temperature(temperature: float) -> None:
    usable = isinstance(temperature, numbers.Real) and 0 <= temperature < math.inf
    require(usable, "temperature", f"give a number from 0 up, not {brief(temperature)}")


def named_inputs(policy: Callable[..., Any]) -> dict[str, str] | None:
    """The input for each parameter of a policy, or None if it takes them all as one argument."""
    # What `torch.compile` returns hides the signature of the module inside it.
    function = getattr(getattr(policy, "_orig_mod", policy), "forward", policy)
    if schema := getattr(function, "schema", None):
        names = [argument.name for argument in schema.arguments[1:]]
    else:
        try:
            parameters = inspect.signature(function).parameters.items()
        except (TypeError, ValueError):
            return None
        names = [n for n, each in parameters if n in INPUT_NAMES or each.default is each.empty]
    # Torch's own layers and its Sequential call theirs `input`.
    if names == ["input"] and hasattr(policy, "forward"):
        return {"input": "observation"}
    return {name: name for name in names} if names and set(names) <= set(INPUT_NAMES) else None


class UserPolicy:
    """Calls it one batch at a time, since it may keep state, and with no gradients or dropout."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self._names, self._lock = function, named_inputs(function), threading.Lock()
        self._last_reads: list[str | int] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return UserPolicy, (self.function,)

    @property
    def module(self) -> Any:
        """The torch module that it is, or is a method of, or else None."""
        # Torch is the user's to import: this package runs without it.
        torch, owner = sys.modules.get("torch"), getattr(self.function, "__self__", self.function)
        return owner if torch and isinstance(owner, torch.nn.Module) else None

    @property
    def takes_tensors(self) -> bool:
        return self._names is not None and self.module is not None

    def __call__(self, inputs: Inputs) -> Any:
        # Encoding needs no lock, so what it read last time is computed while other workers call it.
        inputs.compute(self._last_reads)
        logits = self._call(inputs)
        self._last_reads = inputs.reads()
        return logits

    def _call(self, inputs: Inputs) -> Any:
        torch, module = sys.modules.get("torch"), self.module
        with self._lock, torch.no_grad() if torch else nullcontext(), evaluating(module):
            if self._names is None:
                return self.function(inputs)
            arrays = {key: getattr(inputs, name) for key, name in self._names.items()}
            if torch and module is not None:
                like = next(module.parameters(), torch.zeros(0))
                tensors = ((key, torch.as_tensor(array)) for key, array in arrays.items())
                arrays = {
                    k: t.to(like if t.is_floating_point() else like.device) for k, t in tensors
                }
            return self.function(**arrays)


@contextlib.contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Hold a torch module, if there is one, in evaluation mode."""
    parts = [] if module is None else list(module.modules())
    # With nested tensors, a transformer gives other outputs at padding than it did in training.
    switches = ("training", "use_nested_tensor")
    on = [(part, switch) for part in parts for switch in switches if getattr(part, switch, False)]
    for part, switch in on:
        setattr(part, switch, False)
    try:
        yield
    finally:
        for part, switch in on:
            setattr(part, switch, True)
