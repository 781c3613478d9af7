"""An ONNX file as a bot. It needs the `onnx` extra."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pm_agents.bots.onnx_file import MAX_ONNX_BYTES, open_onnx
from pm_agents.bots.policy_bot import SinglePolicyBot
from pm_agents.network import HEADS
from pm_env import Batch, InputError, Inputs
from pm_env.io import PathLike, brief, read_bytes, require
from pm_env.jit import Floats, Logits
from pm_env.registry import make_game

# A graph encodes every action of every row at once, so a large batch goes in parts.
_ROWS_AT_ONCE = 128


class OnnxPolicy:
    """The contents of an ONNX file, as a policy."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        about, self._session = open_onnx(data)
        self.game = make_game(
            about.game, about.players, about.rules, version=about.observation_version
        )
        self.temperature = about.temperature
        self._paddings = {each.name: each.padding or 0 for each in about.inputs}
        self._taken = {port.name for port in self._session.get_inputs()}
        self._heads = [port.name for port in self._session.get_outputs() if port.name in HEADS]

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxPolicy, (self._data,)

    def __call__(self, inputs: Inputs) -> Logits:
        chances = self.probabilities(inputs)
        if (~chances.any(axis=1) & (inputs.action_lists[:, 0] > 0)).any():
            raise InputError("the file gives no move in a position that has one")
        # The graph has divided by its temperature, and the bot will do so again.
        logits: Logits = np.log(chances.clip(np.finfo(np.float32).tiny)) * (self.temperature or 1)
        return logits

    def probabilities(self, inputs: Inputs) -> Floats:
        chances = self._run(["probabilities"], inputs)["probabilities"]
        shape = (len(inputs), self.game.action_count)
        require(chances.shape == shape, "probabilities", f"shape {chances.shape} is not {shape}")
        return chances

    def estimates(self, inputs: Inputs) -> dict[str, Floats]:
        return self._run(self._heads, inputs) if self._heads else {}

    def _run(self, outputs: list[str], inputs: Inputs) -> dict[str, Floats]:
        arrays = inputs.game.notation.arrays(
            inputs.information_states, self.game.rules_json, self._paddings
        )
        taken = {
            n: np.ascontiguousarray(a, np.int32) for n, a in arrays.items() if n in self._taken
        }
        parts = [
            self._session.run(
                outputs, {name: array[row : row + _ROWS_AT_ONCE] for name, array in taken.items()}
            )
            for row in range(0, max(len(inputs), 1), _ROWS_AT_ONCE)
        ]
        return {name: np.concatenate([p[at] for p in parts]) for at, name in enumerate(outputs)}


class OnnxBot(SinglePolicyBot):
    policy: OnnxPolicy

    @classmethod
    def load(cls, path: PathLike, seed: int | None = None) -> Self:
        data = read_bytes(path, MAX_ONNX_BYTES)
        try:
            policy = OnnxPolicy(data)
            _try_out(policy)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return cls(str(path), policy, policy.game, policy.temperature, seed)

    def estimates(self, batch: Batch, rows: ArrayLike | None = None) -> dict[str, Floats]:
        return self.policy.estimates(batch.inputs(rows, game=self.evaluator(batch.game).game))


def _try_out(policy: OnnxPolicy) -> None:
    """A graph that does not fit its description is refused now, and not in the middle of play."""
    batch = Batch(policy.game, 2)
    batch.reset(seed=0)
    try:
        policy(batch.inputs())
    except Exception as error:
        raise InputError(
            f"it cannot play {policy.game}, as its metadata says ({brief(str(error), 200)}): "
            "export it again"
        ) from None
