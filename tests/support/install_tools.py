"""Building the wheel, and running it as a user who has no home folder and cannot write to it."""

import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from settings import ROOT
from web_tools import missing

COMPILING = "compiling for this machine"


def build_wheel(folder):
    """By way of the source distribution, so that a file missing from either is missed."""
    build = [sys.executable, "-m", "hatchling", "build", "--directory", folder, "--target"]
    subprocess.run([*build, "sdist"], cwd=ROOT, check=True, capture_output=True)
    [archive] = folder.glob("*.tar.gz")
    shutil.unpack_archive(archive, folder / "source", filter="data")
    [source] = (folder / "source").iterdir()
    subprocess.run([*build, "wheel"], cwd=source, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    return wheel


@contextmanager
def read_only(folder):
    paths = [Path(parent) for parent, _, _ in os.walk(folder)]
    for path in paths:
        path.chmod(stat.S_IRUSR | stat.S_IXUSR)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(stat.S_IRWXU)


class Stranger:
    """Runs commands in `folder`, with a home that does not exist and cannot be made."""

    def __init__(self, folder, locked, **variables):
        self.folder, self.prefix = folder, []
        (folder / "tmp").mkdir()
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(locked / "no home"),
            "TMPDIR": str(folder / "tmp"),
            "PYTHONUTF8": "1",
            **{name: str(value) for name, value in variables.items()},
        }
        if not hasattr(os, "geteuid"):
            missing("POSIX file permissions")
        if os.geteuid() == 0:
            # Root ignores permissions until it gives up its capabilities.
            if shutil.which("setpriv") is None:
                missing("setpriv (util-linux), or a user other than root")
            self.prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        assert "Permission denied" in self.run("mkdir", locked / "probe", status=1).stderr

    def start(self, *command):
        return subprocess.Popen(
            [*self.prefix, *map(str, command)],
            cwd=self.folder,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *command, status=0):
        with self.start(*command) as process:
            out, errors = process.communicate()
        assert process.returncode == status, errors
        return subprocess.CompletedProcess(command, status, out, errors)
