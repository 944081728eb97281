"""Times contractlint beside other tools, as whole processes, on a copy of any folder.

python benchmarks/speed.py FOLDER --peer "rev-dep circular --algorithm SCC"
python benchmarks/speed.py FOLDER --config rules.yaml --peer "tach check" --peer "lint-imports --no-cache"

A peer runs in the copy, so its own config must be in FOLDER. Without --config, the rule is file cycles.
"""

import re
import shlex
from functools import partial
from pathlib import Path
from statistics import median_low

from timing import (
    CONTRACTLINT,
    Run,
    Stopwatch,
    argument_parser,
    drop_cache,
    print_table,
    seconds,
    working_copy,
    write_settled,
)

from contractlint.languages.suffixes import CODE_SUFFIXES
from contractlint.project.checkout import Project

FILE_CYCLES = "cycles:\n  files: {level: file}\n"
HEADER = ["Command", "Wall s", "CPU s", "Peak MB", "Exit", "Speed beside the first", "Runs"]


def source_files(folder):
    return [path for path in Project(str(folder)).files if path.endswith(CODE_SUFFIXES)]


def check_runs(folder, *options, edit=None):
    """`check` in each state of the cache. The order matters: each leaves the cache that the next needs."""
    edited = folder / (edit or median_low(source_files(folder)))
    check = [CONTRACTLINT, "check", *options]

    def append(text):
        write_settled(edited, edited.read_bytes() + text)

    def add_import():
        if edited.suffix == ".go":  # Its imports must precede its declarations.
            write_settled(
                edited, re.sub(rb"(?m)^package .*", rb'\g<0>\nimport _ "io"', edited.read_bytes(), count=1)
            )
        else:
            append(b"\nimport os\n" if edited.suffix.startswith(".py") else b'\nimport "node:os";\n')

    return [
        Run("no cache", [*check, "--no-cache"], folder),
        Run("filling the cache", check, folder, partial(drop_cache, folder)),
        Run("one import added", check, folder, add_import),
        Run("one file changed", check, folder, partial(append, b"\n")),
        Run("nothing changed", check, folder),
    ]


def rows(stopwatch, folder, peers, edit):
    runs = [Run(peer, shlex.split(peer), folder) for peer in peers]
    runs += [run._replace(name=f"contractlint, {run.name}") for run in check_runs(folder, edit=edit)]
    timings = stopwatch.take_turns(runs)
    reference = timings[runs[0].name].wall
    for name, timing in timings.items():
        figures = seconds(timing), f"{timing.cpu:.3f}", f"{timing.megabytes:.0f}", timing.status
        yield [name, *figures, f"{reference / timing.wall:.2f}x", timing.runs]


if __name__ == "__main__":
    parser = argument_parser(__doc__, rounds=9)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--edit", metavar="PATH", help="the file to change; default: the middle one by name")
    given = parser.parse_args()
    stopwatch = Stopwatch(given)
    with working_copy(given.folder) as copy:
        config = given.config.read_bytes() if given.config else FILE_CYCLES.encode()
        write_settled(copy / "contractlint.yaml", config)
        title = f"{given.folder.resolve().name}, {len(source_files(copy)):,} source files"
        print_table(title, HEADER, rows(stopwatch, copy, given.peer, given.edit))
    stopwatch.finish()
