"""Runs JavaScript against the libraries of `package.json`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
needs_node = pytest.mark.skipif(
    not (FOLDER / "node_modules").is_dir() and not os.environ.get("CONTRACTLINT_REQUIRE_NODE"),
    reason="needs `npm install` in tests/differential",
)


def run_node(script, data):
    """The script is CommonJS. It sees `data` as `input`, and what it returns comes back through JSON."""
    program = (
        'const input = JSON.parse(require("fs").readFileSync(0, "utf8"));\n'
        f"process.stdout.write(JSON.stringify((() => {{\n{script}\n}})()));"
    )
    done = subprocess.run(
        ["node", "-e", program], input=json.dumps(data), cwd=FOLDER, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
