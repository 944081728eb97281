"""What cannot be read is never a pass, and nothing outside the checked folder is shown."""

import os

import pytest

from contractlint.checking import check
from contractlint.cli import run
from tests.support import write_files

SECRET = "hunter2"

SCRIPT = 'import "zod"; type A = 1; type B = 1;'


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("cycles: {rule: {}}", ["unreadable"]),
        ("cycles: {rule: {from: 'app/*/*.ts'}}", ["unreadable"]),
        ("patterns: {rule: {from: app/**, forbid: x}}", ["unreadable"]),
        ("contracts: {rule: {declarations: [app/shut/b.ts#B, app/a.ts#A]}}", ["unreadable"]),
        ("cycles: {rule: {from: 'app/*.ts'}}", []),
        ("cycles: {rule: {exclude: app/shut/**}}", []),
        ("exclude: ['**/shut']\ncycles: {rule: {}}", []),
    ],
)
def test_a_folder_that_cannot_be_listed(tmp_path, monkeypatch, rule, expected):
    files = {"contractlint.yaml": rule, "app/a.ts": SCRIPT, "app/shut/b.ts": SCRIPT}
    root, scandir = str(write_files(tmp_path, files)), os.scandir

    def refuse(path):  # Permissions would not stop the superuser.
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        for _ in range(2):
            findings = check(root).findings
            assert [finding.code for finding in findings] == expected
            assert all("app/shut cannot be read" in finding.message for finding in findings)
    assert not check(root).findings


@pytest.mark.parametrize("way", ["../out/", "link/", "link-", "app/../../out/", "{outside}/", "loop/"])
def test_no_reference_or_link_shows_a_file_from_outside(tmp_path, capsys, monkeypatch, way):
    secrets = {
        "s.json": f'{{"const": "{SECRET}"}}',
        "s.ts": f'import "{SECRET}"; export type S = "{SECRET}";',
    }
    outside = write_files(tmp_path / "out", secrets | {"s.yaml": f"{SECRET}: 1"})
    way = way.format(outside=outside)
    root = write_files(
        tmp_path / "in",
        {
            "app/own.json": '{"const": 1}',
            "ref.json": f'{{"$ref": "{way}s.json"}}',
            "ref.ts": f'export type {{ S }} from "./{way}s";',
            "tsconfig.json": f'{{"extends": "./{way}s.json"}}',
            "including.yaml": f"include: ['{way}s.yaml']",
            "contractlint.yaml": f"""
contracts:
  direct: {{declarations: [app/own.json, '{way}s.json']}}
  referred: {{declarations: [app/own.json, ref.json]}}
  imported: {{declarations: [app/own.json, 'ref.ts#S']}}
patterns:
  text: {{from: ['**', '{way}s.ts'], forbid: hunter.}}
boundaries:
  nothing: {{allow: [], transitive: true}}
""",
        },
    )
    (root / "link").symlink_to(outside)
    (root / "loop").symlink_to("loop")
    for name in ("s.json", "s.ts", "s.yaml"):
        (root / f"link-{name}").symlink_to(outside / name)
    monkeypatch.chdir(root)
    assert {"direct", "referred", "imported"} <= {finding.rule for finding in check(".").findings}
    commands = ["check", "check --config including.yaml", "graph", "audit", "show ref.json", "show ref.ts#S"]
    for command in [*commands, "show link/s.json", "compare link-s.json app/own.json"]:
        run(command.split())
        assert SECRET not in "".join(capsys.readouterr()), command
