"""Stored data: what an earlier revision wrote must still load."""

import json
import pickle
import subprocess

import pytest

from contractlint.comparing import compare
from contractlint.core.errors import Unreadable
from contractlint.project.checkout import Project
from contractlint.project.revisions import at_revision
from tests.support import write_files

ROLES = {"enum": ["user", "tool"]}


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", root, *identity, *arguments], check=True, capture_output=True)


def event(required=("role",), **fields):
    fields = {"role": {"$ref": "role.json"}, **fields}
    return json.dumps({"type": "object", "required": required, "properties": fields})


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "repository"
    write_files(root, {"api/event.json": event(note={"type": "string"}), "api/role.json": json.dumps(ROLES)})
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "First")
    git(root, "tag", "v1")
    return root


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"api/event.json": event(note={"type": "string"}, size={"type": "integer"})}, []),
        ({"api/event.json": event()}, []),
        ({"api/role.json": '{"enum": ["user", "tool", "system"]}'}, []),
        ({"api/event.json": event(["role", "size"], size={})}, [("field-drift", {"role": "user"})]),
        ({"api/role.json": '{"enum": ["user"]}'}, [("value-drift", {"role": "tool"})]),
    ],
    ids=["optional field", "dropped field", "new member", "required field", "removed member"],
)
def test_only_changes_that_lose_old_data_fail(repository, files, expected):
    write_files(repository, files)
    findings = compare(str(repository / "api"), ["event.json"], against="v1").findings
    assert [(finding.code, finding.witness) for finding in findings] == expected


def test_each_side_shows_its_own_line(repository):
    write_files(repository, {"api/role.json": '\n{"enum": ["user"]}'})
    (finding,) = compare(str(repository), ["api/role.json"], against="v1").findings
    assert [(place.line, place.source) for place in finding.locations] == [
        (2, '{"enum": ["user"]}'),
        (1, json.dumps(ROLES)),
    ]


def test_a_shallow_clone_is_told_how_to_fetch(repository, tmp_path):
    git(repository, "commit", "--allow-empty", "-m", "Second")
    git(tmp_path, "clone", "--depth", "1", repository.as_uri(), "shallow")
    (finding,) = compare(str(tmp_path / "shallow"), ["api/event.json"], against="v1").findings
    assert finding.code == "unresolved"
    assert "git fetch --unshallow" in finding.message


def test_a_file_that_was_not_there_yet(repository):
    write_files(repository, {"new.json": event(role=ROLES)})
    (finding,) = compare(str(repository), ["new.json"], against="v1").findings
    assert (finding.code, finding.message) == ("unresolved", "there is no file new.json (at `v1`)")


def test_one_process_reads_every_file_and_survives_a_refusal(repository, monkeypatch):
    past = at_revision(Project(str(repository)), "v1")
    assert past.files == ["api/event.json", "api/role.json"]
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **more: started.append(1) or start(*given, **more)
    )
    for path in past.files * 2:
        assert past.read_bytes(path) == (repository / path).read_bytes()
    assert len(started) == 1
    monkeypatch.setattr("contractlint.project.revisions.MAX_FILE_BYTES", 50)
    with pytest.raises(Unreadable, match="too large"):
        past.read_bytes("api/event.json")
    assert json.loads(past.read_bytes("api/role.json")) == ROLES


def test_a_worker_reads_the_past_too(repository):
    write_files(repository, {"api/role.json": "{}", "new.json": "{}"})
    reader = pickle.loads(pickle.dumps(at_revision(Project(str(repository)), "v1").reader))
    assert json.loads(reader.read("api/role.json")) == ROLES
    assert reader.read_if_there("new.json") == b""
