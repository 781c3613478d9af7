"""The .npz format keeps opening, and a file that is not sound is refused in one line."""

import io
import json
import pickle
import shutil
import zipfile

import numpy as np
import pytest

import pm_agents
from pm_env import InputError
from settings import ROOT, SAMPLES

SAMPLE = SAMPLES / "dataset-v1.npz"


def test_the_sample_opens_with_numpy_alone_and_with_us():
    plain, dataset = np.load(SAMPLE, allow_pickle=False), pm_agents.load_dataset(SAMPLE)
    metadata = json.loads(plain["metadata"].item())
    assert (metadata["format"], metadata["format_version"]) == ("pm-env dataset", 1)
    assert metadata == dataset.metadata and set(plain) == {"metadata", *dataset}
    for name, array in pickle.loads(pickle.dumps(dataset)).items():
        assert np.array_equal(array, plain[name]) and array.dtype == plain[name].dtype
        assert array.flags.writeable
    for name, fields in metadata["fields"].items():
        edges = [0, *(field["stop"] for field in fields)]
        assert [field["start"] for field in fields] == edges[:-1]
        assert edges[-1] == plain[name].shape[-1]


def test_the_samples_options_still_give_the_sample(tmp_path):
    sample = pm_agents.load_dataset(SAMPLE)
    keys = ("bots", "matches", "game", "players", "rules", "version", "inputs", "reward", "seed")
    path = pm_agents.record(out=tmp_path / "a.npz", **{key: sample.metadata[key] for key in keys})
    again = pm_agents.load_dataset(path)
    assert again.metadata == sample.metadata
    assert all(np.allclose(again[name], sample[name]) for name in sample)


def test_the_manual_lists_every_array_and_key():
    page, sample = (ROOT / "docs/datasets.md").read_text("utf-8"), pm_agents.load_dataset(SAMPLE)
    rows = [line.split("|") for line in page.splitlines() if line.startswith("| `")]
    for name, array in sample.items():
        assert any(f"`{name}`" in row[1] and str(array.dtype) in row[3] for row in rows), name
    assert all(f"`{key}`" in page for key in sample.metadata)


def test_chunks_add_up_to_the_arrays():
    dataset = pm_agents.load_dataset(SAMPLE)
    chunks = list(dataset.chunks(5))
    assert len(chunks) > 2 and {len(chunk["action"]) for chunk in chunks[:-1]} == {5}
    for name, array in dataset.items():
        assert np.array_equal(np.concatenate([chunk[name] for chunk in chunks]), array)
    first = next(dataset.chunks(5, "move_features"))
    assert len(first) == 2 and len(first["move_features"]) == first["action_mask"].sum()
    with pytest.raises(InputError, match="did you mean 'action'"):
        dataset.chunks(names=["actions"])


def test_an_array_over_the_limit_is_read_only_in_chunks():
    dataset = pm_agents.load_dataset(SAMPLE, max_bytes=500)
    with pytest.raises(InputError, match=r"smaller chunks\(\), or raise max_bytes"):
        dataset["observation"]
    assert "observation" in dataset and len(list(dataset.chunks(2, ["observation"]))) > 2


def altered(path, keys=(), **arrays):
    held = dict(np.load(SAMPLE))
    held["metadata"] = json.dumps(json.loads(held["metadata"].item()) | dict(keys))
    np.savez_compressed(path, **{k: v for k, v in (held | arrays).items() if v is not None})


def repacked(path, method=zipfile.ZIP_STORED, change=lambda name, data: data):
    with zipfile.ZipFile(SAMPLE) as source, zipfile.ZipFile(path, "w", method) as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))


def bomb(path):
    """Sound in every other way."""
    moves = 30_000
    zeros = {
        name: np.zeros((moves, *array.shape[1:]), array.dtype)
        for name, array in pm_agents.load_dataset(SAMPLE).items()
    }
    altered(path, {"moves": moves, "legal_moves": moves}, **zeros)


FAULTS = {
    "missing": (lambda path: None, "cannot read"),
    "folder": (lambda path: path.mkdir(), "is a folder"),
    "text": (lambda path: path.write_text("a,b\n"), "not a pm-env dataset"),
    "foreign": (lambda path: np.savez(path, x=[1]), "not a pm-env dataset"),
    "other format": (lambda path: altered(path, {"format": "x"}), "not a pm-env dataset"),
    "pickle": (lambda path: altered(path, metadata={"a": 1}), "not a pm-env dataset"),
    "later": (lambda path: altered(path, {"format_version": 2, "new": 1}), "upgrade pm-env"),
    "bad rules": (lambda path: altered(path, {"players": 9}), "players must be"),
    "cut": (lambda path: path.write_bytes(SAMPLE.read_bytes()[:-99]), "damaged"),
    "no array": (lambda path: altered(path, action=None), "action is missing"),
    "objects": (lambda path: altered(path, action=np.array([{}])), "action is not int64"),
    "wrong count": (lambda path: altered(path, {"moves": 10**15}), "is not float32 of shape"),
    "short array": (
        lambda path: repacked(path, change=lambda n, data: data[: -1 if n == "bot.npy" else None]),
        "bot has the wrong length",
    ),
    "bzip2": (lambda path: repacked(path, zipfile.ZIP_BZIP2), "not packed as NumPy"),
    "bomb": (bomb, "zip bomb"),
    "long metadata": (
        lambda path: np.savez(path, metadata=" " * 300_000),
        "metadata is over the limit",
    ),
}


@pytest.mark.parametrize(("write", "words"), FAULTS.values(), ids=FAULTS)
def test_an_unsound_file_is_refused(tmp_path, write, words):
    write(path := tmp_path / "a.npz")
    with pytest.raises(InputError, match=words) as raised:
        pm_agents.load_dataset(path)
    assert str(path) in str(raised.value) and len(str(raised.value)) < len(str(path)) + 160


def test_damage_deep_in_an_array_is_found_on_loading_or_else_on_reading(tmp_path):
    path = pm_agents.record("random", tmp_path / "a.npz", matches=30, rules="mini")
    np.savez(stored := io.BytesIO(), **np.load(path))
    data = bytearray(stored.getvalue())
    data[data.index(b"observation.npy") + 20_000] ^= 1
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        pm_agents.load_dataset(path)
    unverified = pm_agents.load_dataset(path, verify=False)
    with pytest.raises(InputError, match="damaged"):
        list(unverified.chunks(7))


@pytest.mark.slow
def test_a_flipped_byte_is_refused_or_harmless(tmp_path):
    path, sound, refused = tmp_path / "a.npz", dict(pm_agents.load_dataset(SAMPLE)), 0
    for place in range(0, SAMPLE.stat().st_size, 53):
        data = bytearray(SAMPLE.read_bytes())
        data[place] ^= 0xFF
        path.write_bytes(data)
        try:
            dataset = pm_agents.load_dataset(path)
        except InputError:
            refused += 1
        else:
            assert all(np.array_equal(dataset[name], sound[name]) for name in sound)
    assert refused > 50


def test_a_file_that_was_recorded_over_is_not_mixed_with_the_old(tmp_path):
    dataset = pm_agents.load_dataset(path := shutil.copy(SAMPLE, tmp_path))
    pm_agents.record("random", path, matches=1, rules="mini")
    with pytest.raises(InputError, match="load it again"):
        dataset["action"]
