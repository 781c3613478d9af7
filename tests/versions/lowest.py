"""Prints the lowest version that pyproject.toml allows of each dependency, as pip's constraints."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
extras = (listed for name, listed in project["optional-dependencies"].items() if name != "dev")
for requirement in [*project["dependencies"], *(each for listed in extras for each in listed)]:
    if floor := re.match(r"([\w-]+)(?:\[.*])?>=([\d.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
