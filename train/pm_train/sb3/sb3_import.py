"""Turning a plain MaskablePPO, trained on `pm_env.make_single_seat`, into a bot file."""

import os
import zipfile
from pathlib import Path
from typing import Any, Literal

import numpy as np
import stable_baselines3
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from pm_agents.network import Architecture, BotFile, Network
from pm_env import InputError, SingleSeatEnv
from pm_env.core import Game
from pm_env.io import PathLike, brief

_ACTIVATIONS: dict[type[nn.Module], Literal["relu", "tanh"]] = {nn.ReLU: "relu", nn.Tanh: "tanh"}
MAX_UNPACKED_BYTES = 1 << 30

# Only training needs these. Schedules are pickled code, which breaks across Python versions, and a
# seed would reset the global generators.
_NOT_LOADED = {
    "seed": None,
    "n_steps": 2,
    "learning_rate": 0.0,
    "lr_schedule": None,
    "clip_range": 0.0,
    "clip_range_vf": None,
}


def import_sb3(model: MaskablePPO | PathLike, env: Any, path: PathLike) -> None:
    """Save a MaskablePPO's policy as a bot file, which plays and exports without torch.

    Args:
        model: a MaskablePPO with an MlpPolicy, or the .zip that it saved. Opening a .zip unpickles
            it, so trust its source.
        env: the `pm_env.make_single_seat` environment that it trained on, which gives the rules.
        path: the bot file to write.
    """
    seat = env.get_attr("unwrapped")[0] if hasattr(env, "get_attr") else env
    seat = getattr(seat, "unwrapped", seat)
    if not isinstance(seat, SingleSeatEnv):
        raise InputError(f"env: give what pm_env.make_single_seat returned, not {brief(env)}")
    if isinstance(model, str | os.PathLike):
        bot_from_zip(model, seat.aec.game).save(path)
    else:
        bot_from_model(model, seat.aec.game).save(path)


def bot_from_zip(path: PathLike, game: Game) -> BotFile:
    """The bot in a file that `MaskablePPO.save` wrote. This unpickles the file."""
    try:
        return bot_from_model(_load(Path(path).expanduser()), game)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def bot_from_model(model: MaskablePPO, game: Game) -> BotFile:
    if not isinstance(model, MaskablePPO):
        raise InputError(f"only a MaskablePPO can become a bot, not a {type(model).__name__}")
    _check_spaces(model, game)
    layers, activation = _perceptron(model.policy)
    widths = [layers[0].in_features, *(layer.out_features for layer in layers)]
    architecture = Architecture.parse(
        {"observation": list(game.observation.slices), "trunk": widths, "activation": activation},
        "net_arch",
    )
    arrays = [p.detach().float().cpu().numpy() for layer in layers for p in layer.parameters()]
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError("its weights are not finite, so training diverged: use an earlier save")
    tensors = dict(zip(architecture.shapes(), arrays, strict=True))
    recipe = {
        "imported_from": "MaskablePPO",
        "stable_baselines3": stable_baselines3.__version__,
        "steps": int(model.num_timesteps),
    }
    return BotFile(Network(game, architecture, tensors), recipe)


def _load(file: Path) -> MaskablePPO:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks past the limit of {MAX_UNPACKED_BYTES:,} bytes")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except zipfile.BadZipFile:
        raise InputError("this is not a .zip, or it is damaged: use MaskablePPO.save") from None
    try:
        with torch.random.fork_rng(devices=[]):
            return MaskablePPO.load(
                file, device="cpu", custom_objects=_NOT_LOADED, force_reset=False
            )
    except Exception as error:  # Unpickling can raise anything.
        reason = brief(str(error) or type(error).__name__, 120)
        raise InputError(f"it does not load as a MaskablePPO ({reason})") from None


def _check_spaces(model: MaskablePPO, game: Game) -> None:
    space = game.observation.space()
    inputs, actions = model.observation_space.shape, getattr(model.action_space, "n", None)
    if (inputs, actions) != (space.shape, game.action_count):
        raise InputError(
            f"it has observations of shape {inputs} and {actions} actions, but {game} has "
            f"{space.shape} and {game.action_count}: give the game, players and rules that it "
            "trained on, with no wrapper that reshapes them"
        )
    # A saved model keeps no VecNormalize, but it does keep the last observation that it was shown.
    last = model._last_obs
    if model.observation_space != space or (
        isinstance(last, np.ndarray) and not all(space.contains(row) for row in last)
    ):
        raise InputError(
            "it trained on rescaled observations, which a bot file cannot hold: they already lie "
            "within -1 and 1, so train without that wrapper (VecNormalize: norm_obs=False)"
        )


def _perceptron(policy: nn.Module) -> tuple[list[nn.Linear], str]:
    """The linear layers from observation to logits, and the activation between them."""
    if type(policy) is not MaskableActorCriticPolicy:
        raise InputError(f"a bot file holds an MlpPolicy, not a {type(policy).__name__}")
    if type(policy.pi_features_extractor) is not FlattenExtractor:
        extractor = type(policy.pi_features_extractor).__name__
        raise InputError(f"a bot file cannot hold the features extractor {extractor}")
    if policy.activation_fn not in _ACTIVATIONS:
        name = getattr(policy.activation_fn, "__name__", brief(policy.activation_fn))
        raise InputError(f"a bot file holds Tanh or ReLU activations, not {name}")
    modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    layers = [module for module in modules if isinstance(module, nn.Linear)]
    return layers, _ACTIVATIONS[policy.activation_fn]
