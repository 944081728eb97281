"""Prints the lowest version that pyproject.toml allows of each dependency, as constraints for pip."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"]:
    floor = re.match(r"([\w.-]+)[^;]*?>=\s*([\w.]+)", requirement)
    if floor is None:
        raise SystemExit(f"pyproject.toml: `{requirement}` states no lowest version")
    print(f"{floor[1]}=={floor[2]}")
