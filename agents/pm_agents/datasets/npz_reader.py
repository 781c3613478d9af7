"""Reading an .npz dataset, whole or in chunks, without trusting it."""

import contextlib
import math
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pm_agents.datasets.contents import FORMAT, Arrays, Column, Metadata, columns_of
from pm_env import InputError
from pm_env.io import MAX_BYTES, Json, PathLike, bounded, choice, parse_json, unknown
from pm_env.registry import make_game

DEFAULT_MAX_BYTES = 4 << 30
# How many times its own size a file may unpack to. Deflate can reach 1,032.
MAX_PACKING = 400

_READ_BYTES = 1 << 20
_METADATA = "metadata"


def load_dataset(
    path: PathLike, *, max_bytes: int = DEFAULT_MAX_BYTES, verify: bool = True
) -> "Dataset":
    """Open an .npz file that `record` wrote. No array is held until it is asked for.

    Args:
        max_bytes: the most memory that one array, or one chunk of one, may take.
        verify: read the file through once, to find any damage now. Otherwise it is found when
            the damaged array has been read to its end.
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111
    dataset = Dataset(file, bounded("max_bytes", max_bytes, 1, 1 << 62))
    if verify:
        with _opened(file) as archive:
            for name in dataset:
                with _member(archive, name) as member:
                    while member.read(_READ_BYTES):
                        pass
    return dataset


class Dataset(Mapping[str, NDArray[Any]]):
    """Made by `load_dataset`. It maps names to arrays, which are read anew each time.

    `metadata` is the file's JSON. No file is held open, so it can be sent to another process.
    """

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._path, self._max_bytes = path.absolute(), max_bytes
        with _opened(path) as archive:
            self._described = described = Metadata.parse(_read_metadata(archive, path), path)
            self._columns = _columns_of(described, path)
            self._checksums = _checksums(archive)
            for name in self._columns:
                self._rows_of(archive, name).close()
        self.metadata: Json = described.model_dump()

    def __repr__(self) -> str:
        return f"<dataset of {self._described.moves:,} moves: {', '.join(self)}>"

    def __len__(self) -> int:
        return len(self._columns)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise KeyError(str(unknown("array", name, self)))
        with self._reopened() as archive, self._rows_of(archive, name) as member:
            return self._read(member, name, self._columns[name].shape(name, self._described)[0])

    def chunks(self, size: int = 16_384, names: Iterable[str] | None = None) -> Iterator[Arrays]:
        """The arrays with these `names`, by default all, `size` moves at a time and in order.

        A chunk's `move_features` go with its own `action_mask`, which comes along with them.
        """
        asked = self if names is None else [names] if isinstance(names, str) else names
        wanted = {choice("array", name, self) for name in asked}
        if "move_features" in wanted:
            wanted.add("action_mask")
        return self._chunks(bounded("size", size, 1, 1 << 62), [n for n in self if n in wanted])

    def _chunks(self, size: int, names: list[str]) -> Iterator[Arrays]:
        moves = self._described.moves
        with self._reopened() as archive, contextlib.ExitStack() as stack:
            members = {name: stack.enter_context(self._rows_of(archive, name)) for name in names}
            for start in range(0, moves, size):
                chunk: Arrays = {}
                for name, member in members.items():
                    count = min(size, moves - start)
                    if name == "move_features":
                        count = int(np.count_nonzero(chunk["action_mask"]))
                    chunk[name] = self._read(member, name, count)
                yield chunk

    @contextlib.contextmanager
    def _reopened(self) -> Iterator[zipfile.ZipFile]:
        with _opened(self._path) as archive:
            if _checksums(archive) != self._checksums:
                raise InputError(f"{self._path} has changed since it was opened: load it again")
            yield archive

    def _rows_of(self, archive: zipfile.ZipFile, name: str) -> IO[bytes]:
        """The member at its first row, once it is known to hold what the metadata says."""
        column, member = self._columns[name], _member(archive, name)
        shape = column.shape(name, self._described)
        if _header(member) != (shape, column.dtype):
            raise ValueError(f"{name} is not {column.dtype} of shape {shape}")
        size = member.tell() + math.prod(shape) * column.dtype.itemsize
        if archive.getinfo(f"{name}.npy").file_size != size:
            raise ValueError(f"{name} has the wrong length")
        return member

    def _read(self, member: IO[bytes], name: str, count: int) -> NDArray[Any]:
        dtype, row = self._columns[name]
        size = count * math.prod(row) * dtype.itemsize
        if size > self._max_bytes:
            raise InputError(
                f"{self._path}: {name} would take {size:,} bytes, over the limit of "
                f"{self._max_bytes:,}: read it in smaller chunks(), or raise max_bytes"
            )
        raw = np.empty(size, np.uint8)
        # In pieces, or the array would be in memory twice.
        for start in range(0, size, _READ_BYTES):
            piece = raw[start : start + _READ_BYTES]
            data = member.read(len(piece))
            if len(data) < len(piece):
                raise ValueError(f"{name} ends early")
            piece[:] = np.frombuffer(data, np.uint8)
        return raw.view(dtype).reshape(count, *row)


def is_dataset(path: Path) -> bool:
    """Whether the file says that it is ours."""
    with contextlib.suppress(InputError), _opened(path) as archive:
        return bool(_read_metadata(archive, path))
    return False


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """The archive. Whatever goes wrong in reading it becomes one line."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: give an .npz file, or use minari.load_dataset")
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    with file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        try:
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                if unpacked > MAX_PACKING * os.fstat(file.fileno()).st_size:
                    raise InputError(
                        f"{path} unpacks to {unpacked:,} bytes, over the limit of {MAX_PACKING} "
                        "times its size: it may be a zip bomb"
                    )
                yield archive
        except (InputError, MemoryError):
            raise
        # Between them, zipfile, zlib and NumPy's header parser raise a dozen kinds of error.
        except Exception as error:
            cause = " ".join(str(error).split())[:100] or type(error).__name__
            raise InputError(f"{path} is damaged ({cause}): copy or record it again") from None


def _foreign(path: Path) -> InputError:
    return InputError(f"{path} is not a pm-env dataset: make one with `pm-env record`")


def _checksums(archive: zipfile.ZipFile) -> list[int]:
    return [member.CRC for member in archive.infolist()]


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    if f"{name}.npy" not in archive.namelist():
        raise ValueError(f"{name} is missing")
    entry = archive.getinfo(f"{name}.npy")
    # zipfile unpacks bzip2 and LZMA without any limit on the output.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not packed as NumPy packs it")
    return archive.open(entry)


def _header(member: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    if npy.read_magic(member) != (1, 0):
        raise ValueError("an array is not in version 1.0 of NumPy's format")
    shape, by_columns, dtype = npy.read_array_header_1_0(member)
    if by_columns:
        raise ValueError("an array is in Fortran order")
    return shape, dtype


def _read_metadata(archive: zipfile.ZipFile, path: Path) -> Json:
    if f"{_METADATA}.npy" not in archive.namelist():
        raise _foreign(path)
    with _member(archive, _METADATA) as member:
        shape, dtype = _header(member)
        if shape or dtype.kind != "U":
            raise _foreign(path)
        if dtype.itemsize > MAX_BYTES:
            raise InputError(f"{path}: its metadata is over the limit of {MAX_BYTES:,} bytes")
        text = member.read(dtype.itemsize).decode("utf-32-le")
    table = parse_json(text, f"the metadata of {path}")
    if not isinstance(table, dict) or table.get("format") != FORMAT:
        raise _foreign(path)
    return table


def _columns_of(described: Metadata, path: Path) -> dict[str, Column]:
    try:
        game = make_game(
            described.game, described.players, described.rules, version=described.version
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return columns_of(game, described.inputs)
