"""Exports with small bots in them, and running the suites in `tests/js/` against those."""

import json
import re

from arena_tools import write_bot
from pm_agents.network.botfile import BotFile
from pm_app.web import bundle
from pm_app.web.exportable import Exportable
from pm_app.web.folder import write_folder
from settings import ROOT

SUITES = ROOT / "tests" / "js"


def stand_in_champion(folder):
    """Random networks for some of the games that the champions play."""
    settings = [{"players": 2}, {"players": 3}, {"variant": "factors", "players": 4}]
    paths = [write_bot(folder / f"{n}.safetensors", n, **it) for n, it in enumerate(settings)]
    return Exportable("champion", files=tuple(map(BotFile.load, paths)))


def write_package(folder, bot):
    write_folder(folder / "exported", bundle.package(bot))
    return folder / "exported"


def write_json(path, data):
    path.write_text(json.dumps(data))
    return path


def run_suite(node, name, *flags, **variables):
    """Run `tests/js/NAME.test.js`, which must pass some tests and skip none."""
    report = node(*flags, "--test-reporter=spec", SUITES / f"{name}.test.js", env=variables)
    counts = dict(re.findall(r"^\S+ (tests|pass) (\d+)$", report, re.MULTILINE))
    assert counts["pass"] == counts["tests"] != "0", report
