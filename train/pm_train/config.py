"""Training settings, from TOML files and flags."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from pm_env.errors import brief
from pm_env.files import PathLike, read_toml
from pm_env.game import AnyGame
from pm_env.registry import make_game
from pm_env.schema import Json, Schema, Whole, plain_keys, readable_up_to, require

DEFAULT_MINUTES = 5.0
MAX_ROLLOUT = 1 << 20

Share = Annotated[float, Field(ge=0, le=1)]
Widths = Annotated[list[Annotated[Whole, Field(ge=1, le=1024)]], Field(max_length=8)]


class Config(Schema):
    """A training recipe. Every key has a default; docs/training.md describes them."""

    format_version: Annotated[int, readable_up_to(1)] = 1
    game: str | None = None
    players: Whole = 2
    rules: str | Json | None = None

    minutes: Annotated[float, Field(gt=0, le=1e6)] | None = None
    steps: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    seed: Whole = Field(default=0, ge=0, lt=2**64)
    device: str = "cpu"
    threads: Annotated[Whole, Field(ge=1, le=256)] | None = None
    bfloat16: bool | None = None
    checkpoint_seconds: float = Field(default=10, ge=0)

    trunk: Widths = Field(default=[128])
    scorer: Widths = Field(default=[64, 64])
    critic: Widths = Field(default=[128, 128])
    critic_sees_hidden: bool = True
    start_from: str | None = None
    start_temperature: float = Field(default=1, ge=0.01)

    envs: Whole = Field(default=1024, ge=2, le=65536)
    rollout_steps: Whole = Field(default=8, ge=1, le=4096)
    minibatch: Whole = Field(default=2048, ge=2, le=65536)
    epochs: Whole = Field(default=1, ge=1, le=100)
    learning_rate: float = Field(default=0.02, gt=0, le=1e30)
    gamma: Share = 1.0
    gae_lambda: Share = 0.7
    clip_range: float = Field(default=0.2, gt=0, le=1)
    entropy: float = Field(default=0.06, ge=0, le=100)
    final_entropy: float = Field(default=0.02, ge=0, le=100)
    win_weight: Share = 0.25

    pool_size: Whole = Field(default=8, ge=1, le=64)
    pool_share: Share = 0.1
    opponents: list[str] = Field(default_factory=list, max_length=64)
    opponent_share: Share = 0.5

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.minutes is None or self.steps is None, "steps", "give it or minutes, not both")
        require(len(self.scorer) > 0, "scorer", "give at least one width")
        rollout = self.envs * self.rollout_steps
        require(rollout <= MAX_ROLLOUT, "envs", f"times rollout_steps it passes {MAX_ROLLOUT:,}")
        return self

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a TOML file. Paths in it may be relative to it."""
        config = cls.parse(read_toml(path), path)
        folder = Path(path).parent

        def beside(name: Any) -> Any:
            found = isinstance(name, str) and name and (folder / name).exists()
            return str(folder / name) if found else name

        paths = {key: beside(getattr(config, key)) for key in ("rules", "start_from")}
        paths["opponents"] = [beside(name) for name in config.opponents]
        return config.changed(**{key: value for key, value in paths.items() if value})

    def changed(self, /, **changes: Any) -> Self:
        """A copy with other values. `minutes` replaces `steps`, and the other way round."""
        keys, changes = self.model_dump(exclude_unset=True), plain_keys(changes)
        if changes.keys() & {"minutes", "steps"}:
            keys |= {"minutes": None, "steps": None}
        return self.parse(keys | changes)

    def make_game(self) -> AnyGame:
        return make_game(self.game, self.players, self.rules)

    def settled(self) -> Self:
        """The config with its rules spelled out, and the game's own defaults filled in."""
        game = self.make_game()
        budget = {} if self.minutes or self.steps else {"minutes": DEFAULT_MINUTES}
        keys = game.training_defaults | self.model_dump(exclude_unset=True) | budget
        return self.parse(keys | {"game": game.name, "rules": game.rules_json})


def read_settings(settings: list[str]) -> Json:
    """Keys from `KEY=VALUE` flags. A value is TOML, or else taken as a string."""
    keys = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        require(equals, "--set", f"write KEY=VALUE, not {brief(setting)}")
        try:
            keys[key] = tomllib.loads(f"value = {value}")["value"]
        except (ValueError, RecursionError):
            keys[key] = value.strip()
    return keys
