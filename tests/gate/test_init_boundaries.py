"""`init` proposes the boundaries between folders that hold and look intended, and no others."""

from tests.gate.support import contractlint
from tests.gate.test_init import initialized
from tests.support import write_files

NAMES = ("cart", "search", "user")


def features(above="src/features"):
    files = {"src/main.ts": "".join(f'import "../{above}/{name}";\n' for name in NAMES)}
    for name in NAMES:
        files |= {f"{above}/{name}/index.ts": 'import "./view";', f"{above}/{name}/view.ts": ""}
    return files


def test_features_stay_apart_behind_their_entries(tmp_path):
    assert initialized(tmp_path, features())["boundaries"] == {
        "features-stay-apart": {"each": "src/features/*", "deny": "./src/features/*/**"},
        "features-have-one-entry": {"each": "src/features/*", "entry": "index.ts"},
    }
    assert contractlint(tmp_path, "check").status == 0
    write_files(tmp_path, {"src/features/cart/view.ts": 'import "../user";'})
    assert contractlint(tmp_path, "check").status == 1


def test_a_shared_folder_and_tests_are_excepted(tmp_path):
    files = features() | {
        "src/features/shared/money.ts": "",
        "src/features/cart/view.ts": 'import "../shared/money";',
        "src/features/cart/view.test.ts": 'import "../user/view";',
    }
    (rule,) = initialized(tmp_path, files)["boundaries"].values()
    assert rule["deny"] == ["./src/features/*/**", "!./src/features/shared"]
    assert contractlint(tmp_path, "check").status == 0


def test_what_is_broken_or_holds_by_chance_is_not_proposed(tmp_path):
    broken = features() | {"src/features/cart/view.ts": 'import "../user/view";'}
    assert "boundaries" not in initialized(tmp_path / "broken", broken)
    assert "boundaries" not in initialized(tmp_path / "chance", features("src/components"))


def test_layers_are_the_longest_chain_of_folders(tmp_path):
    files = {
        "go.mod": "module shop\n",
        "cmd/main.go": 'package main\nimport "shop/internal/web"\nimport "shop/internal/flags"\n',
        "internal/flags/a.go": "package flags\n",
        "internal/web/a.go": 'package web\nimport "shop/internal/store/sql"\n',
        "internal/store/sql/a.go": "package sql\n",
    }
    config = initialized(tmp_path, files)
    assert config == {"boundaries": {"layers": {"layers": ["cmd", "internal/web", "internal/store"]}}}


def test_a_workspace_keeps_its_manifests_true(tmp_path):
    files = {
        "package.json": '{"workspaces": ["libs/*"]}',
        "libs/a/package.json": '{"name": "a", "dependencies": {"zod": "4"}}',
        "libs/a/index.ts": 'import "zod";',
        "libs/b/package.json": '{"name": "b"}',
        "libs/b/index.ts": "",
    }
    assert (
        initialized(tmp_path / "true", files)["boundaries"]["libs-declare-their-imports"]["each"] == "libs/*"
    )
    hoisted = initialized(tmp_path / "hoisted", files | {"libs/b/index.ts": 'import "zod";'})
    assert "libs-declare-their-imports" not in hoisted["boundaries"]
