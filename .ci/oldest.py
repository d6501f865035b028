"""Prints the oldest release of each dependency that pyproject.toml allows, as constraints for pip."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))[
    "project"
]
for requirement in project["dependencies"]:
    name, floor = re.split(">=|,", requirement)[:2]
    print(f"{name}=={floor}")
