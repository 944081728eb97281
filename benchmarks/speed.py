"""Times contractlint beside other tools, as whole processes, on a copy of any folder.

python benchmarks/speed.py FOLDER --peer "rev-dep circular --algorithm SCC"
python benchmarks/speed.py FOLDER --config rules.yaml --peer "tach check" --peer "lint-imports --no-cache"

A peer runs in the copy, so its own config must be in FOLDER. Without --config, the rule is file cycles.
The commands take turns, so that a busy machine slows all of them alike.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from contractlint.imports.languages import CODE_SUFFIXES
from contractlint.project.checkout import Project
from contractlint.project.disk import CACHE_FOLDER

FILE_CYCLES = "cycles:\n  files: {level: file}\n"
SETTLING_SECONDS = 0.1
"""The cache does not trust the times of a file that was written this recently."""


def measure(command, folder):
    """Wall seconds, CPU seconds, the megabytes of the largest process, and the exit status."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return wall, usage.ru_utime + usage.ru_stime, megabytes, process.returncode


def compare(folder, peers, rounds):
    sources = [path for path in Project(str(folder)).files if path.endswith(CODE_SUFFIXES)]
    edited = folder / sources[len(sources) // 2]
    check = [shutil.which("contractlint"), "check"]

    new_import = b"\nimport os\n" if edited.suffix.startswith(".py") else b'\nimport "node:os";\n'

    def append(text):
        edited.write_bytes(edited.read_bytes() + text)
        time.sleep(SETTLING_SECONDS)

    runs = [
        *((peer, shlex.split(peer), None) for peer in peers),
        ("contractlint, no cache", [*check, "--no-cache"], None),
        ("contractlint, filling the cache", check, lambda: shutil.rmtree(folder / CACHE_FOLDER, True)),
        ("contractlint, one import added", check, lambda: append(new_import)),
        ("contractlint, one file changed", check, lambda: append(b"\n")),
        ("contractlint, nothing changed", check, None),
    ]
    samples = {name: [] for name, _, _ in runs}
    for _ in range(rounds + 1):
        for name, command, prepare in runs:
            if prepare:
                prepare()
            samples[name].append(measure(command, folder))
    print(f"{len(sources)} source files, {os.cpu_count()} cores, medians of {rounds} runs\n")
    print("| Command | Wall s | CPU s | Peak MB | Exit | Speed beside the first |\n|---|---|---|---|---|---|")
    reference = None
    for name, (_, *timed) in samples.items():
        wall, cpu, megabytes, status = map(median, zip(*timed, strict=True))
        reference = reference or wall
        print(
            f"| {name} | {wall:.3f} | {cpu:.3f} | {megabytes:.0f} | {status:.0f} | {reference / wall:.2f}x |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--rounds", type=int, default=9)
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed copy has its bytecode.
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        skipped = shutil.ignore_patterns(".git", "node_modules", CACHE_FOLDER)
        shutil.copytree(given.folder, copy, symlinks=True, ignore=skipped)
        (copy / "contractlint.yaml").write_text(given.config.read_text() if given.config else FILE_CYCLES)
        compare(copy, given.peer, given.rounds)
