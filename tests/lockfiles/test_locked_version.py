import json

import pytest

from contractlint.lockfiles.loading import locked_version
from contractlint.project.checkout import Project
from tests.support import write_files

LOCKFILES = {
    "package-lock.json": json.dumps(
        {
            "lockfileVersion": 3,
            "packages": {
                "": {"dependencies": {"zod": "^3"}},
                "apps/a": {"dependencies": {"zod": "^4"}},
                "node_modules/zod": {"version": "3.25.0"},
                "apps/a/node_modules/zod": {"version": "4.1.0"},
            },
        }
    ),
    "pnpm-lock.yaml": (
        "lockfileVersion: '9.0'\nimporters:\n  .: {dependencies: {zod: {version: 3.25.0}}}\n"
        "  apps/a: {dependencies: {zod: {version: 4.1.0}}}\npackages:\n  zod@3.25.0: {}\n  zod@4.1.0: {}\n"
    ),
    "yarn.lock": 'zod@^3:\n  version "3.25.0"\nzod@^4:\n  version "4.1.0"\n',
    "bun.lock": json.dumps(
        {
            "lockfileVersion": 1,
            "workspaces": {
                "": {"dependencies": {"zod": "^3"}},
                "apps/a": {"name": "@s/a", "dependencies": {"zod": "^4"}},
            },
            "packages": {"zod": ["zod@3.25.0", "", {}, "x"], "@s/a/zod": ["zod@4.1.0", "", {}, "y"]},
        }
    ),
    "deno.lock": json.dumps(
        {
            "version": "4",
            "specifiers": {"npm:zod@3": "3.25.0", "npm:zod@4": "4.1.0"},
            "npm": {"zod@3.25.0": {}, "zod@4.1.0": {}},
            "workspace": {
                "dependencies": ["npm:zod@3"],
                "members": {"apps/a": {"dependencies": ["npm:zod@4"]}},
            },
        }
    ),
}
MANIFESTS = {
    "web/package.json": '{"dependencies": {"zod": "^3"}}',
    "web/apps/a/package.json": '{"dependencies": {"zod": "^4"}}',
}


@pytest.mark.parametrize("name", LOCKFILES)
def test_each_folder_gets_its_own_version(tmp_path, name):
    project = Project(str(write_files(tmp_path, MANIFESTS | {f"web/{name}": LOCKFILES[name]})))
    versions = [
        locked_version(project, folder, "zod") for folder in ("web/apps/a/src", "web/apps/b", "web", "")
    ]
    assert versions == ["4.1.0", "3.25.0", "3.25.0", None]


def test_a_package_outside_the_workspace_is_not_locked(tmp_path):
    files = {
        "pnpm-lock.yaml": LOCKFILES["pnpm-lock.yaml"],
        "demo/package.json": MANIFESTS["web/package.json"],
    }
    assert locked_version(Project(str(write_files(tmp_path, files))), "demo", "zod") is None
