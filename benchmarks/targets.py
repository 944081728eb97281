"""The speeds that the project aims at, each beside its peer in one run.

python benchmarks/targets.py --labs FOLDER --node-modules FOLDER --homeassistant FOLDER --tach PROGRAM

--node-modules holds rev-dep, dependency-cruiser and typescript. A repository that is not given is left out.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
from functools import partial
from itertools import chain
from pathlib import Path

from speed import FILE_CYCLES, check_runs
from timing import (
    CONTRACTLINT,
    REPOSITORY,
    Run,
    Stopwatch,
    argument_parser,
    drop_cache,
    print_table,
    seconds,
    working_copy,
    write_settled,
)

CONFIGS = Path(__file__).resolve().parent / "configs"
ORDINARY_FILE, CONTRACT_FILE = "packages/runner/src/cell.ts", "packages/llm/src/types.ts"
"""What is edited in labs. The rules read both, as they would not a test."""
HEADER = ["Work", "Seconds", "Peak MB", "Peer", "Its seconds", "Its MB", "Speed", "Target", "Runs"]


def race(stopwatch, work, peer, runs, targets):
    """A row for each run. `targets` gives, by a run's name, how many times as fast as the peer it must be."""
    timings = stopwatch.take_turns([peer, *runs])
    for run in runs:
        yield row(
            f"{work}, {run.name}", timings[run.name], peer.name, timings[peer.name], targets.get(run.name)
        )


def row(work, ours, peer, theirs, target):
    speed = theirs.wall / ours.wall
    verdict = f"{target:g}x, {'met' if speed >= target else 'missed'}" if target else ""
    outcome = ["", ""] if ours.fault or theirs.fault else [f"{speed:.2f}x", verdict]
    figures = [[seconds(timing), f"{timing.megabytes:.0f}"] for timing in (ours, theirs)]
    return [work, *figures[0], peer, *figures[1], *outcome, ours.runs]


def says(text):
    """Holds a run to having done its work, since a peer's exit status does not tell."""
    return lambda output: None if text in output else f"{text!r} is not in its output"


def labs_rows(stopwatch, source, node_modules):
    # The binary itself: npm's launcher would add the start of Node to the peer's time.
    binary = next(node_modules.glob("@rev-dep/*/bin/rev-dep*"))
    with working_copy(source) as labs:
        rev_dep = Run("rev-dep", [binary, "circular", "--algorithm", "SCC"], labs)
        write_settled(labs / "contractlint.yaml", FILE_CYCLES.encode())
        targets = {"no cache": 1, "one import added": 2, "one file changed": 3}
        yield from race(
            stopwatch, "labs, file cycles", rev_dep, check_runs(labs, edit=ORDINARY_FILE), targets
        )

        write_settled(labs / "contractlint.yaml", (CONFIGS / "labs.yaml").read_bytes())
        uncached = check_runs(labs, "--rule", "message-roles", "--rule", "cache-default")[0]
        contracts = [uncached._replace(verify=says("value-drift"))]
        yield from race(stopwatch, "labs, two contracts", rev_dep, contracts, {"no cache": 1})
        hook = check_runs(labs, edit=ORDINARY_FILE)[1:]
        hook.append(check_runs(labs, edit=CONTRACT_FILE)[3]._replace(name="a file of both contracts changed"))
        hook = [run._replace(verify=says("import-cycle")) for run in hook]
        targets = {"one file changed": 2, "nothing changed": 2}
        yield from race(stopwatch, "labs, the hook with four rules", rev_dep, hook, targets)

        (labs / "contractlint.yaml").unlink()
        yield from audit_rows(stopwatch, labs, node_modules)


def audit_rows(stopwatch, labs, node_modules):
    cruise = [node_modules / ".bin" / "depcruise", "--output-type", "text", "packages"]
    cruise += ["--config", CONFIGS / "dependency-cruiser.json"]
    runs = [
        Run("dependency-cruiser", cruise, labs, verify=says("packages/llm/src/types.ts")),
        Run("first", [CONTRACTLINT, "audit"], labs, partial(drop_cache, labs)),
        Run("second", [CONTRACTLINT, "audit"], labs),
    ]
    cruiser, first, second = stopwatch.take_turns(runs).values()
    yield row("labs, first `audit`", first, "dependency-cruiser", cruiser, 3)
    yield row("labs, second `audit`", second, "the first `audit`", first, 3)


def homeassistant_rows(stopwatch, source, tach):
    with working_copy(source) as copy:
        shutil.copy(CONFIGS / "tach.toml", copy)
        write_settled(copy / "contractlint.yaml", (CONFIGS / "homeassistant.yaml").read_bytes())
        peer, targets = Run("tach", [tach, "check"], copy), {"no cache": 2.5, "one file changed": 9}
        yield from race(
            stopwatch, "homeassistant, a boundary and file cycles", peer, check_runs(copy), targets
        )


def go_rows(stopwatch, go):
    """The peer reads its installed source, for which it keeps an index. On a copy it is slower."""
    source = Path(subprocess.check_output([go, "env", "GOROOT"], text=True).strip(), "src")
    with working_copy(source) as copy:
        write_settled(copy / "contractlint.yaml", (CONFIGS / "go.yaml").read_bytes())
        peer = Run("`go list -e ./...`", [go, "list", "-e", "./..."], source, verify=says("net/http"))
        runs, targets = check_runs(copy, edit="net/http/server.go"), {"no cache": 1, "one file changed": 2}
        yield from race(stopwatch, "Go's standard library, two boundaries", peer, runs, targets)


def fixture_rows(stopwatch):
    with working_copy(REPOSITORY / "fixtures" / "llm-boundary" / "agreeing") as copy:
        write_settled(copy / "contractlint.yaml", (REPOSITORY / "rules" / "llm-boundary.yaml").read_bytes())
        subprocess.run([CONTRACTLINT, "check"], cwd=copy, check=True, capture_output=True)
        peer = Run('`python -c "import click"`', [sys.executable, "-c", "import click"], copy)
        warm = Run("nothing changed", [CONTRACTLINT, "check"], copy)
        yield from race(stopwatch, "fixtures/llm-boundary", peer, [warm], {warm.name: 0.5})


def setting(given):
    """The hardware, and the version of all that is timed."""
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.read_text().partition("model name")[2].partition("\n")[0] if cpuinfo.exists() else ""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    machine = (
        f"{model.partition(':')[2].strip() or platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB"
    )
    versions = [f"Python {platform.python_version()}", version_of(CONTRACTLINT)]
    if given.labs:
        versions.append(f"Node {version_of('node')}")
        for name in ("rev-dep", "dependency-cruiser", "typescript"):
            manifest = json.loads((given.node_modules / name / "package.json").read_bytes())
            versions.append(f"{name} {manifest['version']}")
    if given.homeassistant:
        versions.append(version_of(given.tach))
    if given.go:
        versions.append(subprocess.check_output([given.go, "env", "GOVERSION"], text=True).strip())
    return f"{machine}, {platform.system()}. {'; '.join(versions)}."


def version_of(program):
    return subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout.strip()


if __name__ == "__main__":
    parser = argument_parser(__doc__, rounds=9)
    parser.add_argument("--labs", type=Path, help="a checkout of commontoolsinc/labs at 0c0261d")
    parser.add_argument("--node-modules", type=lambda path: Path(path).resolve(), default="node_modules")
    parser.add_argument("--homeassistant", type=Path, help="the unpacked wheel of homeassistant 2026.2.3")
    parser.add_argument(
        "--tach", type=lambda name: os.path.abspath(shutil.which(name) or name), default="tach"
    )
    parser.add_argument("--go", metavar="PROGRAM", help="the `go` command, whose own source is checked")
    given = parser.parse_args()
    stopwatch = Stopwatch(given)
    rows = chain(
        labs_rows(stopwatch, given.labs, given.node_modules) if given.labs else (),
        homeassistant_rows(stopwatch, given.homeassistant, given.tach) if given.homeassistant else (),
        go_rows(stopwatch, given.go) if given.go else (),
        fixture_rows(stopwatch),
    )
    print_table(setting(given), HEADER, rows)
    stopwatch.finish()
