"""Writing an export into a folder, without touching what an export did not put there."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from pm_env import InputError
from pm_env.io import Schema, read_json, readable_up_to, write_atomic

MANIFEST = "pm-env-export.json"
FORMAT_VERSION = 1

# No part starts with a dot, so a path cannot leave the folder.
_Relative = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]


class _Manifest(Schema):
    format: Literal["pm-env export"]
    format_version: Annotated[int, readable_up_to(FORMAT_VERSION)]
    files: list[_Relative] = Field(max_length=10_000)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Fill a new or empty folder, or replace an earlier export's files and leave the rest."""
    ours = _earlier_files(folder)
    for name in sorted(files.keys() | ours):
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} links outside the folder: give another --out")
        if name not in ours and path.exists():
            raise InputError(f"{path} is not from an export: move it, or give another --out")
    # Listed before they are written, so that an export cut short can be run again.
    _write_manifest(folder, files.keys() | ours)
    for name, data in files.items():
        write_atomic(folder / name, data)
    for name in ours - files.keys():
        _remove(folder, Path(name))
    _write_manifest(folder, files)


def _remove(folder: Path, name: Path) -> None:
    """Remove a file, and the folders within `folder` that this leaves empty."""
    (folder / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for parent in name.parents[:-1]:
            (folder / parent).rmdir()


def _earlier_files(folder: Path) -> set[str]:
    if (folder / MANIFEST).exists():
        return set(_Manifest.parse(read_json(folder / MANIFEST), folder / MANIFEST).files)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and this format is a folder: give another --out")
    # Hidden files, such as a checkout's .git, do not make a folder someone else's.
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} holds files that are not an export: give a new or empty folder")
    return set()


def _write_manifest(folder: Path, names: Iterable[str]) -> None:
    manifest = {"format": "pm-env export", "format_version": FORMAT_VERSION, "files": sorted(names)}
    write_atomic(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
