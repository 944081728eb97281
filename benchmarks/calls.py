"""Times the `calls` rule, the gate that `init` writes and the audit on a copy of an application.

python benchmarks/calls.py FOLDER --edit api/models.py --peer "api-ghost-hunter scan"
python benchmarks/calls.py FOLDER --edit api/models.py --edit web/api.ts --only rule
python benchmarks/calls.py FOLDER --edit api/models.py --only audit --audit-peer "OLDER audit --no-cache"
python benchmarks/calls.py    on a generated application; `scale.py calls` shows how its time grows

An edit puts an empty line at the top of a file, which moves all that the file declares. With
`--insert "class Order(" "    note{}: str = ''"` it also adds a line below the first that holds that
text, with a new number for `{}` each time. Only such an edit has to be parsed.
"""

import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from scale import generate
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
from workloads import application

COMMANDS = {
    "rule": ["check", "--config", "calls-only.yaml"],
    "gate": ["check", "--config", "gate.yaml"],
    "audit": ["audit"],
}
GENERATED_EDITS = ["api/area0/models.py", "api/area0/routes.py", "web/area0/screen0.ts"]
START_UP = 'python -c "import click"'
HEADER = [
    "Command",
    "Wall s",
    "CPU s",
    "Peak MB",
    "Speed beside cold",
    "Speed beside the peer",
    "Start-ups",
    "Runs",
]


def edit(file, insert):
    data = b"\n" + file.read_bytes()
    if insert:
        sign, line = insert
        end = data.index(b"\n", data.index(sign.encode())) + 1
        data = data[:end] + f"{line}\n".replace("{}", str(len(data))).encode() + data[end:]
    write_settled(file, data)


def runs_of(name, folder, edits):
    """The order matters: each leaves the cache that the next needs."""
    command = [CONTRACTLINT, *COMMANDS[name]]
    return [
        Run(f"{name}, no cache", [*command, "--no-cache"], folder),
        Run(f"{name}, filling the cache", command, folder, partial(drop_cache, folder)),
        *(Run(f"{name}, {path} edited", command, folder, make) for path, make in edits.items()),
        Run(f"{name}, nothing changed", command, folder),
    ]


def rows(stopwatch, name, folder, edits, peer):
    own = runs_of(name, folder, edits)
    peers = [Run(peer, shlex.split(peer), folder)] if peer else []
    start_up = Run(START_UP, [sys.executable, "-c", "import click"], folder)
    timings = stopwatch.take_turns([start_up, *peers, *own])
    for run in (*peers, *own):
        timing = timings[run.name]
        yield [
            run.name,
            *(seconds(timing), f"{timing.cpu:.2f}", f"{timing.megabytes:.0f}"),
            f"{timings[own[0].name].wall / timing.wall:.1f}x",
            f"{timings[peer].wall / timing.wall:.1f}x" if peers else "",
            f"{timing.wall / timings[START_UP].wall:.1f}",
            timing.runs,
        ]


def measure(stopwatch, folder, paths, given):
    names = given.only or COMMANDS
    with working_copy(folder) as copy:
        edits = {path: partial(edit, copy / path, given.insert) for path in paths}
        (copy / "contractlint.yaml").unlink(missing_ok=True)
        if "gate" in names:
            gate = subprocess.check_output([CONTRACTLINT, "init", "--output", "-"], cwd=copy)
            write_settled(copy / "gate.yaml", gate)
        write_settled(copy / "calls-only.yaml", b"calls:\n  wire: {}\n")
        peers = {"rule": given.peer, "audit": given.audit_peer}
        table = (row for name in names for row in rows(stopwatch, name, copy, edits, peers.get(name)))
        print_table(f"{folder.resolve().name}; a start-up is {START_UP}", HEADER, table)


if __name__ == "__main__":
    parser = argument_parser(__doc__, rounds=5)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--edit", metavar="PATH", action="append", default=[], help="a file to change")
    parser.add_argument("--insert", nargs=2, metavar=("BELOW", "LINE"), help="a line that each edit adds")
    parser.add_argument("--peer", help="a command to time beside the rule")
    parser.add_argument("--audit-peer", help="a command to time beside the audit, such as an older release")
    parser.add_argument("--only", choices=COMMANDS, action="append")
    parser.add_argument("--endpoints", type=int, default=500, help="of the generated application")
    given = parser.parse_args()
    stopwatch = Stopwatch(given)
    with tempfile.TemporaryDirectory() as scratch:
        generated = Path(scratch, "generated")
        if not given.folder:
            generate(application, given.endpoints, generated)
        edits = given.edit or ([] if given.folder else GENERATED_EDITS)
        measure(stopwatch, given.folder or generated, edits, given)
    stopwatch.finish()
