"""Workers give what one process gives, whether they are forked or spawned."""

import os
import time
from functools import partial

import pytest

from contractlint.imports.scanning import scan_files
from contractlint.project import parallel
from contractlint.project.reading import FileReader
from tests.support import write_files


def process_of(batch):
    return [(item, os.getpid()) for item in batch]


def process_after_meeting(folder, batch):
    """Waits for three processes, so that a quick one does not take all batches. Item 0 precedes the fork."""
    (folder / str(os.getpid())).touch()
    deadline = time.monotonic() + 60
    while batch[0] and len(os.listdir(folder)) < 3 and time.monotonic() < deadline:
        time.sleep(0.005)
    return process_of(batch)


def die_in_a_worker(parent, batch):
    if os.getpid() != parent and batch[0] > 20:
        os._exit(1)
    return list(batch)


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 3)


@pytest.fixture
def forking(monkeypatch):
    if not hasattr(os, "fork"):
        pytest.skip("this platform cannot fork")
    monkeypatch.setattr(parallel, "can_fork", lambda: True)


def test_large_inputs_go_to_workers_and_small_ones_do_not(forking, tmp_path):
    work = partial(process_after_meeting, tmp_path)
    items, processes = zip(*parallel.map_in_parallel(work, range(100), 8), strict=True)
    assert items == tuple(range(100))
    assert len({*processes, os.getpid()}) == 3
    assert {process for _, process in parallel.map_in_parallel(process_of, range(15), 8)} == {os.getpid()}


def test_the_work_of_a_dead_worker_is_still_done(forking):
    assert list(parallel.map_in_parallel(partial(die_in_a_worker, os.getpid()), range(99), 8)) == list(
        range(99)
    )


def test_spawned_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "can_fork", lambda: False)
    files = {f"{number}.py": f"import m{number}" for number in range(40)}
    write_files(tmp_path, files | {"pickle.py": "raise SystemExit"})
    monkeypatch.chdir(tmp_path)
    work = partial(scan_files, FileReader(f"{tmp_path}/"))
    expected = work(list(files))
    here = []
    monkeypatch.setattr(FileReader, "read", lambda _, path: here.append(path) or b"import m0")
    assert list(parallel.map_in_parallel(work, list(files), 4)) == expected
    assert here == ["0.py"]


def wait_for_the_last(flag, batch):
    """Item 1 ends only after item 39, so the other workers must get past it with their large results."""
    if 39 in batch:
        flag.touch()
    deadline = time.monotonic() + 20
    while 1 in batch and not flag.exists() and time.monotonic() < deadline:
        time.sleep(0.005)
    return [(item, flag.exists(), bytes(500_000)) for item in batch]


def test_a_slow_batch_holds_up_no_other(forking, tmp_path):
    results = list(parallel.map_in_parallel(partial(wait_for_the_last, tmp_path / "flag"), range(40), 4))
    assert [item for item, _, _ in results] == list(range(40))
    assert results[1][1]
