"""Bot files: a network's weights and JSON metadata in one safetensors file. Nothing is pickled."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field

from pm_agents.network import Architecture, Network
from pm_env.compiler import Array
from pm_env.errors import InputError, brief
from pm_env.files import MAX_BYTES, PathLike, decode, parse_json, read_bytes, write_atomic
from pm_env.registry import make_game
from pm_env.schema import Json, Schema, Whole, readable_up_to, require

FORMAT_VERSION = 1
FILE_NAME = "bot.safetensors"
METADATA_KEY = "pm_env"
MAX_FILE_BYTES = 64 << 20

_LENGTH_BYTES = 8


class _Metadata(Schema):
    format: Literal["pm-env bot"]
    format_version: Annotated[int, readable_up_to(FORMAT_VERSION)]
    game: str
    players: Whole
    rules: Json
    observation_version: Whole
    architecture: Architecture
    recipe: Json = Field(default_factory=dict)
    strength: Json = Field(default_factory=dict)


@dataclass(frozen=True)
class BotFile:
    """A network, how it was made, and how strong it was measured to be."""

    network: Network
    recipe: Json = field(default_factory=dict)
    strength: Json = field(default_factory=dict)

    @property
    def metadata(self) -> Json:
        game = self.network.game
        return {
            "format": "pm-env bot",
            "format_version": FORMAT_VERSION,
            "game": game.name,
            "players": game.players,
            "rules": game.rules_json,
            "observation_version": game.version,
            "architecture": self.network.architecture.model_dump(),
            "recipe": self.recipe,
            "strength": self.strength,
        }

    def to_bytes(self) -> bytes:
        metadata = {METADATA_KEY: json.dumps(self.metadata, allow_nan=False)}
        return safetensors.numpy.save(self.network.tensors, metadata)

    def save(self, path: PathLike) -> None:
        write_atomic(path, self.to_bytes())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a bot file, or the one in a run folder."""
        file = Path(path, FILE_NAME) if Path(path).is_dir() else path
        data = read_bytes(file, MAX_FILE_BYTES)
        try:
            return cls.from_bytes(data)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        metadata = _Metadata.parse(read_metadata(data))
        game = make_game(metadata.game, metadata.players, metadata.rules)
        require(
            metadata.observation_version == game.version,
            "observation_version",
            f"this pm-env has version {game.version} of {game.name}: upgrade pm-env",
        )
        tensors = _read_tensors(data, metadata.architecture)
        network = Network(game, metadata.architecture, tensors)
        return cls(network, metadata.recipe, metadata.strength)


def read_metadata(data: bytes) -> object:
    """Our JSON in a safetensors file's header."""
    length = int.from_bytes(data[:_LENGTH_BYTES], "little")
    header = data[_LENGTH_BYTES : _LENGTH_BYTES + length]
    if length > MAX_BYTES or len(header) < length or not header.startswith(b"{"):
        raise InputError(f"this is not a bot file, or it is damaged: use a run's {FILE_NAME}")
    notes = parse_json(decode(header, "its header"), "its header").get("__metadata__")
    if not isinstance(notes, dict) or not isinstance(notes.get(METADATA_KEY), str):
        raise InputError(f"these weights are not a pm-env bot's: use a run's {FILE_NAME}")
    return parse_json(notes[METADATA_KEY], "its metadata")


def _read_tensors(data: bytes, architecture: Architecture) -> dict[str, Array]:
    try:
        stored = dict(safetensors.deserialize(data))  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        raise InputError(f"the file is damaged ({brief(str(error), 100)}): copy it again") from None
    tensors = {}
    for name, shape in architecture.shapes().items():
        found = stored.get(name)
        if found is None or (found["dtype"], tuple(found["shape"])) != ("F32", shape):
            raise InputError(f"{name}: the architecture needs a float32 tensor of shape {shape}")
        tensors[name] = np.frombuffer(found["data"], "<f4").reshape(shape)
        require(np.isfinite(tensors[name]).all(), name, "it holds numbers that are not finite")
    return tensors
