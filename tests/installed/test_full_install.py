"""Real installs into a fresh virtual environment. `make installed` runs these, in minutes.

The git URL installs the last commit, and the wheel is built from the files as they are.
"""

import json
import re
import subprocess
import venv
from urllib.request import ProxyHandler, build_opener

import pytest

from install_tools import COMPILING, Stranger, build_wheel, read_only
from onnx_tools import ask, real_views
from settings import ROOT


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "virtual envé"
    venv.create(folder, with_pip=True)
    return folder


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    wheel = build_wheel(tmp_path_factory.mktemp("build"))
    # The pip that comes with Python 3.11 refuses a git URL with no host.
    return {
        "wheel": wheel.as_uri(),
        "git": ROOT.as_uri().replace("file://", "git+file://localhost"),
    }


def install(home, requirement):
    pip = [home / "bin" / "python", "-m", "pip", "--quiet"]
    subprocess.run([*pip, "uninstall", "--yes", "pm-env"], check=True)
    pinned = ["--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, "install", *pinned, requirement], cwd=home, check=True)


def evaluates_exports_and_serves(user, command, bot):
    result = json.loads(user.run(command, "evaluate", bot, "random", "--json").stdout)
    assert result["pairings"][0]["win_share"]["low"] > 0.5
    report = [command, "evaluate", bot, "random", "--deals", "20", "--out", "report.html"]
    user.run(*report)
    assert COMPILING not in user.run(*report).stderr
    assert "<svg" in (user.folder / "report.html").read_text(encoding="utf-8")

    for kind, entry in (("js", "index.js"), ("site", "index.html")):
        user.run(command, "export", bot, "--format", kind, "--out", kind)
        assert (user.folder / kind / entry).stat().st_size > 0

    with user.start(command, "play", "--web", bot, "--port", "0", "--no-browser") as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            page = build_opener(ProxyHandler({})).open(url, timeout=30).read()
        finally:
            server.terminate()
    exported = (user.folder / "site" / "index.html").read_bytes()
    start = rb'<link rel="modulepreload" href=("[^"]+") />\s+<script defer [^>]+>'
    plain = re.sub(
        start, rb'<script type="module" src=\1>', re.sub(rb"edition-\w+/", b"", exported)
    )
    assert page.replace(b" connect-src 'self';", b"") == plain


def test_the_base_install_plays_without_torch(home, sources, tmp_path):
    install(home, f"pm-env @ {sources['wheel']}")
    command = home / "bin" / "pm-env"
    with read_only(home):
        user = Stranger(tmp_path, home)
        error = user.run(home / "bin" / "python", "-c", "import torch", status=1).stderr
        assert "No module named 'torch'" in error
        evaluates_exports_and_serves(user, command, "champion")
        for extra, arguments in (
            ("train", "train"),
            ("onnx", "export champion --game plus_minus --players 2 --format onnx --out x.onnx"),
            ("ray", "evaluate greedy random --ray 127.0.0.1:0"),
        ):
            error = user.run(command, *arguments.split(), status=2).stderr
            assert f'pip install ".[{extra}]"' in error


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_trains_evaluates_exports_and_serves(source, home, sources, tmp_path):
    install(home, f"pm-env[train,onnx] @ {sources[source]}")
    command = home / "bin" / "pm-env"
    with read_only(home):
        user = Stranger(tmp_path, home)
        trained = user.run(command, "train", "--steps", "100000", "--out", "my run")
        assert COMPILING in trained.stderr
        evaluates_exports_and_serves(user, command, "my run")
        user.run(command, "export", "my run", "--format", "onnx", "--out", "bot.onnx")
    probabilities = ask(tmp_path / "bot.onnx", real_views({}, 10))["probabilities"]
    assert probabilities.sum(axis=1) == pytest.approx(1)
