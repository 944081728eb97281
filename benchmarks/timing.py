"""Times whole processes and prints Markdown tables, for every benchmark in this folder.

Commands that are compared take turns, so that a busy machine slows all of them alike. The first round
measures memory, which disturbs the clock, so its times count only where there is no time for a second round.
"""

import argparse
import compileall
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from memory import watch_memory

import contractlint
from contractlint.project.disk import CACHE_FOLDER

REPOSITORY = Path(__file__).resolve().parent.parent
CONTRACTLINT = str(Path(sysconfig.get_path("scripts"), "contractlint"))
SETTLING_SECONDS = 0.1
"""The cache does not trust the times of a file that was written this recently."""


class Run(NamedTuple):
    name: str
    command: list[str]
    folder: Path
    prepare: Callable[[], object] | None = None
    verify: Callable[[str], str | None] | None = None
    """Says what is wrong with the command's output, if anything is."""


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    status: int
    fault: str | None
    runs: int = 1


class Stopwatch:
    def __init__(self, options):
        self.options = options
        self.faults = []
        # An installed copy has its bytecode.
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"):
            os.environ.pop(name, None)
        sys.pycache_prefix = None
        compileall.compile_dir(contractlint.__path__[0], quiet=2)

    def take_turns(self, runs):
        """The median timing of each run, by its name."""
        deadline = time.monotonic() + self.options.budget
        rounds = [[self._measure(run, watched=True) for run in runs]]
        while len(rounds) <= self.options.rounds and time.monotonic() < deadline:
            rounds.append([self._measure(run, watched=False) for run in runs])
        timings = {run.name: _summary(samples) for run, *samples in zip(runs, *rounds, strict=True)}
        self.faults += [f"{name}: {timing.fault}" for name, timing in timings.items() if timing.fault]
        return timings

    def finish(self):
        """Exits with status 1 if any command failed, since its time then means nothing."""
        sys.exit("\n".join(self.faults) or None)

    def _measure(self, run, watched):
        if run.prepare:
            run.prepare()
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started = time.perf_counter()
            process = subprocess.Popen(run.command, cwd=run.folder, stdout=output, stderr=errors)
            timer = threading.Timer(self.options.timeout, os.kill, [process.pid, signal.SIGKILL])
            timer.daemon = True
            timer.start()
            with watch_memory(process.pid, watched) as peak:
                _, status, usage = os.wait4(process.pid, 0)
                wall = time.perf_counter() - started
                timer.cancel()
            process.returncode = os.waitstatus_to_exitcode(status)
            if wall >= self.options.timeout:
                fault = f"stopped after {wall:.0f} s"
            else:
                fault = _fault(run, process.returncode, output, errors)
        return Timing(wall, usage.ru_utime + usage.ru_stime, peak(usage), process.returncode, fault)


def _summary(samples):
    timed = samples[1:] or samples
    return samples[0]._replace(
        wall=median(sample.wall for sample in timed),
        cpu=median(sample.cpu for sample in timed),
        fault=next((sample.fault for sample in samples if sample.fault), None),
        runs=len(timed),
    )


def _fault(run, status, output, errors):
    said = _text(errors)
    # A peer's exit status may be its number of findings.
    could_not_run = status < 0 or (status > 1 and run.command[0] == CONTRACTLINT)
    if could_not_run or "Traceback (most recent call last)" in said:
        return f"exit status {status}: {' '.join(said.split())[-200:]}"
    return run.verify(_text(output)) if run.verify else None


def _text(file):
    file.seek(0)
    return file.read().decode(errors="replace")


def argument_parser(description, rounds):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=rounds, help="the most timed runs of one command")
    parser.add_argument(
        "--budget", type=float, default=120, help="seconds after which a comparison starts no new round"
    )
    parser.add_argument("--timeout", type=float, default=120, help="seconds after which a run is stopped")
    return parser


@contextmanager
def working_copy(folder):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        skipped = shutil.ignore_patterns(".git", "node_modules", CACHE_FOLDER, "contractlint-baseline.json")
        shutil.copytree(folder, copy, symlinks=True, ignore=skipped)
        time.sleep(SETTLING_SECONDS)
        yield copy


def write_settled(file, content):
    file.write_bytes(content)
    time.sleep(SETTLING_SECONDS)


def drop_cache(folder):
    shutil.rmtree(folder / CACHE_FOLDER, ignore_errors=True)


def seconds(timing):
    return "failed" if timing.fault else f"{timing.wall:.{3 if timing.wall < 1 else 2}f}"


def print_table(title, header, rows):
    print(f"{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
