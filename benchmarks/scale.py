"""How time and peak memory grow when the input grows tenfold. Each run must report the planted faults.

python benchmarks/scale.py
python benchmarks/scale.py union ring --keep /tmp/generated    leaves the inputs there, to be profiled
"""

import json
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import (
    CONTRACTLINT,
    SETTLING_SECONDS,
    Run,
    Stopwatch,
    argument_parser,
    drop_cache,
    print_table,
    seconds,
)
from workloads import WORKLOADS

GROWTH = 10
SMALLEST = 10
HEADER = ["Input at 10x", "Command", "1x s", "10x s", "Growth", "1x MB", "10x MB", "Growth", "Runs"]


def generate(generator, size, folder):
    files, jobs = generator(size)
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    time.sleep(SETTLING_SECONDS)
    return [runs_of(job, folder) for job in jobs]


def runs_of(job, folder):
    name, command = job.arguments[0], [CONTRACTLINT, *job.arguments]

    def verify(output):
        found = job.read(json.loads(output))
        return None if found == job.expected else f"expected {job.expected}, found {found}"

    runs = {f"`{name}`": Run(f"{folder.name}, {name}", command, folder, partial(drop_cache, folder), verify)}
    if job.warm:
        runs[f"`{name}`, warm"] = Run(f"{folder.name}, {name}, warm", command, folder, None, verify)
    return runs


def rows(stopwatch, name, fraction, scratch):
    generator, full_size, unit = WORKLOADS[name]
    size = max(SMALLEST, round(full_size * fraction / GROWTH))
    jobs = [generate(generator, n, scratch / f"{name}-{n}") for n in (size, size * GROWTH)]
    for small_runs, large_runs in zip(*jobs, strict=True):
        timings = stopwatch.take_turns([*small_runs.values(), *large_runs.values()])
        for label in small_runs:
            small, large = timings[small_runs[label].name], timings[large_runs[label].name]
            yield [
                f"{size * GROWTH:,} {unit}",
                label,
                *(seconds(small), seconds(large), f"{large.wall / small.wall:.1f}x"),
                *(f"{small.megabytes:.0f}", f"{large.megabytes:.0f}"),
                f"{large.megabytes / (small.megabytes or 1):.1f}x",
                large.runs,
            ]


if __name__ == "__main__":
    parser = argument_parser(__doc__, rounds=3)
    parser.add_argument("workloads", nargs="*", help=f"default: {' '.join(WORKLOADS)}")
    parser.add_argument("--fraction", type=float, default=1, help="of the full sizes")
    parser.add_argument("--keep", type=Path, help="a folder to generate the inputs in")
    given = parser.parse_args()
    if unknown := set(given.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    stopwatch = Stopwatch(given)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = given.keep or Path(temporary)
        names = given.workloads or WORKLOADS
        table = (row for name in names for row in rows(stopwatch, name, given.fraction, scratch))
        print_table("Generated inputs, with an empty cache unless warm", HEADER, table)
    stopwatch.finish()
