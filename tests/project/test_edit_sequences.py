"""The cache never changes a result, where contracts share files and types in every language."""

import os
import random

import pytest

from contractlint import running
from contractlint.checking import check
from tests.support import write_files

CONFIG = """
calls:
  wire: {from: web/**, to: api/**}
mirrors:
  copies: {sides: [api/**, web/**, svc/**, core/**], except: Order, ignore: [User.age]}
contracts:
  order: {declarations: [web/order.ts#Order, api/order.py#Order]}
  user: {declarations: [web/user.ts#User, api/user.py#User]}
  user-schema: {declarations: [web/schemas.ts#User, api/user.py#User]}
  order-go: {declarations: [web/order.ts#Order, svc/order.go#Order]}
  user-go: {declarations: [svc/user.go#User, api/user.py#User]}
  order-rust: {declarations: [core/src/order.rs#Order, api/order.py#Order]}
  user-rust: {declarations: [core/src/user.rs#User, web/user.ts#User]}
  name: {declarations: [web/user.ts#User, api/user.py#User], field: name}
  tag: {declarations: [web/tag.ts#Tag, api/tag.py#Tag]}
  role: {declarations: [web/types/index.ts#Role, role.json]}
"""
PYDANTIC = "from pydantic import BaseModel\n"
SERDE = "#[derive(serde::Serialize, serde::Deserialize)]\n"
STALE = "contractlint: ignore[order] Not needed.\n"


def two(template, first, second):
    return [template.replace("?", first), template.replace("?", second)]


VERSIONS = {
    "contractlint.yaml": [CONFIG],
    "role.json": two('{"enum": ["a", "?"]}', "b", "c"),
    "web/package.json": ['{"dependencies": {"zod": "^3.23.0"}}'],
    "web/order.ts": two(
        'import type { Role } from "./types";\nexport type Order = { role: ? };', "Role", "1"
    ),
    "web/user.ts": two(
        'import type { Role } from "./types";\nexport interface User { name: string; role: ? }', "Role", "1"
    ),
    "web/tag.ts": two("export type Tag = { text: ? };", "string", "number"),
    "web/late.ts": two("export interface ? { id: string }", "Unpaired", "BaseDto"),
    "web/extra.ts": ["export {};", 'export {};\ndeclare module "./user" { interface User { age: number } }'],
    "web/schemas.ts": two(
        'import { z } from "zod";\nimport { ROLES } from "./types/roles";\n'
        "export const User = z.object({ name: z.string(), role: ? });",
        "z.enum(ROLES)",
        "z.string()",
    ),
    "web/types/index.ts": two('export * from "./other";\nexport * from "./?";', "role", "old"),
    "web/types/other.ts": ["export type Other = 1;", f"// {STALE}export type Other = 1;"],
    "web/types/old.ts": two('export type Role = "?";', "a", "z"),
    "web/types/role.ts": ['import { ROLES } from "./roles";\nexport type Role = (typeof ROLES)[number];'],
    "web/types/roles.ts": two('export const ROLES = ["a", "?"] as const;', "b", "c"),
    "api/__init__.py": [""],
    "api/base.py": two(PYDANTIC + "class Base(BaseModel):\n    ?\n", "pass", "id: int"),
    "api/order.py": two(
        "from api import base, shared\nclass Order(base.Base):\n    role: ?\n", "shared.Role", "int"
    ),
    "api/user.py": two(
        "from .base import Base\nfrom .shared import *\nclass User(Base):\n    name: str\n    role: ?\n",
        "Role",
        "int",
    ),
    "api/tag.py": two(PYDANTIC + "class Tag(BaseModel):\n    text: ?\n", "str", "int"),
    "api/shared/__init__.py": two("from .? import Role\n", "role", "old"),
    "api/shared/role.py": two('from typing import Literal\nRole = Literal["a", "?"]\n', "b", "c"),
    "api/shared/old.py": ["Role = str\n", f"# {STALE}Role = int\n"],
    "api/main.py": two(
        "from fastapi import FastAPI\nfrom .user import User\napp = FastAPI()\n"
        '@app.post("/?")\ndef add(user: User) -> User: ...\n',
        "users",
        "people",
    ),
    "web/http.ts": two(
        "export const send = (path: string, data: unknown) =>\n"
        '  fetch(path, { method: "?", body: JSON.stringify(data) });',
        "POST",
        "PUT",
    ),
    "web/page.ts": two(
        'import { send } from "./http";\nimport type { User } from "./user";\n'
        'export const add = (user: User) => send("/users", ?);',
        "user",
        "{}",
    ),
    "svc/go.mod": ["module example.test/svc\n"],
    "svc/order.go": two('package svc\ntype Order struct {\n\tRole ? `json:"role"`\n}\n', "Role", "int"),
    "svc/user.go": [
        'package svc\ntype User struct {\n\tName string `json:"name"`\n\tRole Role `json:"role"`\n}\n'
    ],
    "svc/role.go": two(
        'package svc\ntype Role string\nconst (\n\tA Role = "a"\n\tB Role = "?"\n)\n', "b", "c"
    ),
    "core/Cargo.toml": ['[package]\nname = "model"\n'],
    "core/src/lib.rs": ["mod order;\nmod role;\nmod user;\n"],
    "core/src/order.rs": two(SERDE + "pub struct Order { role: ? }\n", "crate::role::Role", "u8"),
    "core/src/user.rs": [SERDE + "pub struct User { name: String, role: crate::role::Role }\n"],
    "core/src/role.rs": two(SERDE + '#[serde(rename_all = "lowercase")]\npub enum Role { A, ? }\n', "B", "C"),
}
FIRST = {path: versions[0] for path, versions in VERSIONS.items()}
EDITED = [path for path, versions in VERSIONS.items() if len(versions) > 1]


def edit(root, path, text, step):
    file = root / path
    file.unlink(missing_ok=True) if text is None else file.write_text(text)
    for touched in (file, file.parent):
        if touched.exists():
            os.utime(touched, ns=(step, step))  # The clock may not have moved since the last edit.


def test_a_mirror_notices_a_new_pair_and_a_change_behind_an_import(tmp_path, stamps):
    def drifted():
        report = check(str(tmp_path), only=["copies"])
        return {finding.subject[0] for finding in report.findings if finding.code.endswith("-drift")}

    write_files(tmp_path, FIRST)
    assert drifted() == {"role"}  # The old roles differ from the start.
    edit(tmp_path, "web/new.ts", "export interface Base { id: string }", 1)
    assert drifted() == {"role", "base"}
    edit(tmp_path, "api/base.py", VERSIONS["api/base.py"][1], 2)
    assert drifted() == {"role", "base", "user"}


def test_each_edit_is_noticed_and_so_is_its_undoing(tmp_path, stamps):
    before = check(str(write_files(tmp_path, FIRST)))
    assert not [finding for finding in before.findings if finding.code in ("unreadable", "unresolved")]
    for step, path in enumerate(EDITED, 1):
        edit(tmp_path, path, VERSIONS[path][1], 2 * step)
        assert check(str(tmp_path)) == check(str(tmp_path), cache=False), path
        edit(tmp_path, path, FIRST[path], 2 * step + 1)
        assert check(str(tmp_path)) == before, path


@pytest.mark.parametrize("seed", range(4))
def test_cached_runs_agree_after_any_sequence_of_edits(tmp_path, stamps, seed):
    rng = random.Random(seed)
    write_files(tmp_path, FIRST)
    for step in range(1, 31):
        for path in rng.sample(EDITED, rng.randint(1, 2)):
            edit(tmp_path, path, None if rng.random() < 0.05 else rng.choice(VERSIONS[path]), step)
        assert check(str(tmp_path)) == check(str(tmp_path), cache=False), step


@pytest.mark.parametrize(
    ("path", "rules"),
    [
        ("api/tag.py", ["tag"]),
        ("web/tag.ts", ["tag"]),
        ("web/schemas.ts", ["user-schema"]),
        ("api/order.py", ["order", "order-rust"]),
    ],
)
def test_an_edit_runs_only_the_contracts_that_reach_its_file(tmp_path, stamps, monkeypatch, path, rules):
    check(str(write_files(tmp_path, FIRST)))
    edit(tmp_path, path, FIRST[path] + "\n", 1)
    ran, run_rule = [], running.run_rule
    monkeypatch.setattr(
        running, "run_rule", lambda project, rule: ran.append(rule.name) or run_rule(project, rule)
    )
    check(str(tmp_path))
    assert [name for name in ran if name not in ("wire", "copies")] == rules
