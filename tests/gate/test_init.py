"""`init` writes a short gate that passes today and fails on the next break."""

import shutil

import pytest
import yaml

from tests.gate.support import DRIFTED, contractlint, reported
from tests.support import REPOSITORY, write_files

NAMES = ("Invoice", "Refund", "Payout", "Voucher")
CONFIG = "contractlint.yaml"


def models(*names):
    fields = "class {0}(BaseModel):\n    {1}_id: str\n    {1}_note: str\n    cents: int\n"
    return "from pydantic import BaseModel\n" + "".join(fields.format(name, name.lower()) for name in names)


def interfaces(*names):
    fields = "export interface {0} {{ {1}_id: string; {1}_note: string; cents: number }}\n"
    return "".join(fields.format(name, name.lower()) for name in names)


MIRRORED = {"api/schemas/money.py": models(*NAMES), "web/types/money.ts": interfaces(*NAMES)}


def initialized(folder, files):
    assert contractlint(write_files(folder, files), "init").status == 0
    return yaml.safe_load((folder / CONFIG).read_text())


def test_a_mirror_guards_a_pair_that_is_written_later(tmp_path):
    config = initialized(tmp_path, MIRRORED)
    assert config["mirrors"] == {"api-and-web": {"sides": ["api/schemas/**", "web/types/**"]}}
    assert "contracts" not in config
    assert reported(tmp_path) == []
    later = {
        "api/schemas/fee.py": models("Fee"),
        "web/types/fee.ts": interfaces("Fee").replace("number", "string"),
    }
    assert [line.split()[0] for line in reported(write_files(tmp_path, later))] == ["type-drift"]


def test_namesakes_with_nothing_else_in_common_are_excepted(tmp_path):
    strangers = {
        "api/schemas/a.py": models("Theme"),
        "web/types/a.ts": "export interface Theme { dark: boolean }",
    }
    assert initialized(tmp_path, MIRRORED | strangers)["mirrors"]["api-and-web"]["except"] == ["Theme"]
    assert reported(tmp_path) == []


def test_a_loose_namesake_loosens_nothing_for_the_others(tmp_path):
    strict = interfaces("Fee").replace("cents: number", 'cents: number; kind: "flat" | "share"')
    files = {
        "one/a.ts": strict,
        "two/a.ts": strict,
        "three/a.ts": strict.replace('"flat" | "share"', "string"),
    }
    initialized(tmp_path, files)
    assert reported(tmp_path) == []
    write_files(tmp_path, {"two/a.ts": strict.replace('"flat"', '"flat" | "tiered"')})
    assert reported(tmp_path)[0].startswith("value-drift")


def test_boundaries_name_own_packages_and_no_library(tmp_path):
    files = {
        "app/package.json": '{"name": "app", "dependencies": {"left-pad": "1", "lodash": "1"}}',
        "app/a.ts": 'import "left-pad"; import "../kit/a";',
        "kit/package.json": '{"name": "kit"}',
        "kit/a.ts": "",
    }
    assert initialized(tmp_path, files)["boundaries"] == {
        "imports-of-kit": {"from": "kit/**", "deny": ["./app/**"]}
    }
    assert reported(write_files(tmp_path, {"app/b.ts": 'import "lodash";'})) == []
    assert "forbidden-import kit/b.ts:1" in reported(
        write_files(tmp_path, {"kit/b.ts": 'import "../app/b";'})
    )


def test_many_packages_are_layers(tmp_path):
    files = {f"libs/{name}/package.json": f'{{"name": "{name}"}}' for name in "abcdef"}
    files |= {f"libs/{name}/main.ts": 'import "../f/main";' for name in "abcde"} | {"libs/f/main.ts": ""}
    (rule,) = initialized(tmp_path, files)["boundaries"].values()
    assert rule == {"layers": ["libs/{a,b,c,d,e}", "libs/f"]}


def test_a_template_folder_breaks_nothing(tmp_path):
    files = {
        "kit/{{ slug }}/package.json": '{"name": "{{ slug }}"}',
        "kit/{{ slug }}/main.ts": "export const name = 1;",
        "kit/{{ slug }}/main.py": "from {{ slug }} import {% if x %}'",
        "app/package.json": '{"name": "app"}',
        "app/main.ts": "",
    }
    initialized(tmp_path, MIRRORED | files)
    assert reported(tmp_path) == []


def test_a_folder_is_not_left_out_for_its_name(tmp_path):
    initialized(tmp_path, {"src/scripts/a.ts": 'import "./b";', "src/scripts/b.ts": 'import "./a";'})
    assert reported(tmp_path) == ["import-cycle src/scripts/b.ts:1"]


def test_the_config_stays_short_and_says_what_it_left_out(tmp_path):
    files = {f"left{n}/a.ts": interfaces(f"Kind{n}") for n in range(120)}
    files |= {f"right{n}/a.py": models(f"Kind{n}") for n in range(120)}
    files |= {f"left{n}/package.json": "{}" for n in range(120)}
    outcome = contractlint(write_files(tmp_path, files), "init")
    assert len((tmp_path / CONFIG).read_text().splitlines()) < 100
    assert "Left out" in outcome.out


@pytest.mark.parametrize("system", ["llm-boundary", "model-selection"])
def test_the_gate_passes_where_all_agree(system, tmp_path):
    shutil.copytree(REPOSITORY / "fixtures" / system / "agreeing", tmp_path / "repo")
    initialized(tmp_path / "repo", {})
    assert contractlint(tmp_path / "repo", "check").status == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_update_adds_rules_and_changes_no_line(tmp_path, newline):
    own = "# Ours.\ncontracts:  # Keep.\n    # On roles.\n    roles:\n"
    own += "        declarations: [api.ts#Role, role.json]\n"
    pair = {"one/fee.py": models("Fee"), "two/fee.ts": interfaces("Fee"), "two/package.json": "{}"}
    write_files(tmp_path, DRIFTED | MIRRORED | pair | {CONFIG: own.replace("\n", newline)})
    assert "Added the rule `fee` (contracts)." in contractlint(tmp_path, "init", "--update").out
    text = (tmp_path / CONFIG).read_bytes().decode()
    remaining = iter(text.split(newline))
    assert all(line in remaining for line in own.splitlines())
    assert list(yaml.safe_load(text)["mirrors"]) == ["api-and-web"]
    assert reported(tmp_path)[0].startswith("value-drift")
    assert "nothing to add" in contractlint(tmp_path, "init", "--update").out
    assert (tmp_path / CONFIG).read_bytes().decode() == text


def test_update_refuses_a_section_that_it_cannot_add_to(tmp_path):
    own = "cycles: {packages: {level: package}}\n"
    outcome = contractlint(write_files(tmp_path, MIRRORED | {CONFIG: own}), "init", "--update")
    assert (outcome.status, (tmp_path / CONFIG).read_text()) == (2, own)


def test_only_force_overwrites_and_it_names_what_it_drops(tmp_path):
    write_files(tmp_path, DRIFTED | MIRRORED | {CONFIG: "patterns:\n  no-todo: {forbid: TODO}\n"})
    assert "--force" in contractlint(tmp_path, "init").err
    assert "Dropped the rule `no-todo` (patterns)." in contractlint(tmp_path, "init", "--force").out


def test_nothing_is_written_where_there_is_nothing_to_check(tmp_path):
    assert contractlint(tmp_path, "init").status == 2
    assert not (tmp_path / CONFIG).exists()


def test_baseline_names_what_it_accepts_and_drops(tmp_path):
    write_files(tmp_path, DRIFTED)
    assert '"system"' in contractlint(tmp_path, "baseline").out
    assert "accepted" not in contractlint(tmp_path, "baseline").out
    write_files(tmp_path, {"role.json": '{"enum": ["user", "tool", "system"]}'})
    assert "dropped value-drift roles" in contractlint(tmp_path, "baseline").out


def test_neighbours_that_are_equal_by_chance_get_no_rule(tmp_path):
    files = {f"web/src/{folder}/a.ts": interfaces(*NAMES) for folder in ("hooks", "pages")}
    assert set(initialized(tmp_path, files | {"web/package.json": "{}", "web/b.ts": 'import "fs";'})) == {
        "cycles"
    }


def test_a_side_that_allows_more_is_still_held_to_the_other(tmp_path):
    source = (
        'from enum import Enum\nclass Tier(str, Enum):\n    A = "gold"\n    B = "silver"\n    C = "tin"\n'
    )
    files = {
        "api/tier.py": source,
        "api/main.py": "from .tier import Tier\nprint(Tier.A)\n",
        "web/tier.ts": 'type Tier = "gold" | "silver" | "tin" | "unknown";\nexport let tier: Tier;\n',
    }
    initialized(tmp_path, files)
    assert reported(tmp_path) == []
    write_files(tmp_path, {"api/tier.py": source + '    D = "lead"\n'})
    assert [line.split()[0] for line in reported(tmp_path)] == ["value-drift"]


@pytest.mark.parametrize("client", ["", 'fetch("/lamps");'])
@pytest.mark.parametrize("own", ["", "calls:\n  ours: {severity: warning}\n"])
def test_a_document_that_describes_the_code_is_held_to_it(tmp_path, client, own):
    server = 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/lamps")\ndef lamps(): ...\n'
    spec = "openapi: 3.1.0\npaths:\n  /lamps:\n    get: {responses: {}}\n"
    write_files(tmp_path, {"api/main.py": server, "web/a.ts": client, "openapi.yaml": spec, CONFIG: own})
    assert contractlint(tmp_path, "init", "--update").status == 0
    assert "nothing to add" in contractlint(tmp_path, "init", "--update").out
    assert contractlint(tmp_path, "check").status == 0
    write_files(tmp_path, {"openapi.yaml": spec + "  /desks:\n    get: {responses: {}}\n"})
    assert "missing-endpoint openapi.yaml:6" in reported(tmp_path)


def test_a_field_that_cannot_be_read_does_not_cost_the_whole_contract(tmp_path):
    tied = 'import { Odd } from "far";\n// Keep in sync with api/fee.py\n' + interfaces("Fee")
    files = {"api/fee.py": models("Fee"), "web/fee.ts": tied.replace("fee_note: string", "fee_note: Odd<1>")}
    assert initialized(tmp_path, files)["contracts"]["fee"]["ignore"] == ["fee_note"]
    assert reported(tmp_path) == []
    write_files(tmp_path, {"api/fee.py": models("Fee").replace("int", "str")})
    assert [line.split()[0] for line in reported(tmp_path)] == ["type-drift"]


def test_a_narrow_mirror_does_not_stand_in_for_a_wide_one(tmp_path):
    inner = ("Tax", "Toll", "Tip", "Duty", "Levy")
    files = {
        "api/pyproject.toml": "",
        "api/money.py": models(*NAMES),
        "api/fees/all.py": models(*inner),
        "web/types/all.ts": interfaces(*NAMES, *inner),
    }
    config = initialized(tmp_path, files)
    assert [rule["sides"] for rule in config["mirrors"].values()] == [["api/**", "web/types/**"]]
    assert "contracts" not in config


def test_two_that_are_each_held_to_a_third_need_no_rule_of_their_own(tmp_path):
    config = initialized(
        tmp_path, MIRRORED | {"app/types/money.ts": interfaces(*NAMES), "app/package.json": "{}"}
    )
    assert (len(config["mirrors"]), "contracts" in config) == (2, False)
    assert "nothing to add" in contractlint(tmp_path, "init", "--update").out


def test_a_schema_that_is_spread_over_a_folder_is_one_side(tmp_path):
    message = 'syntax = "proto3";\nenum {0} {{ {1}_NEW = 0; {1}_OLD = 1; }}\n'
    files = {f"wire/{name}.proto": message.format(name, name.upper()) for name in NAMES}
    unions = (f'export type {name} = "{name.upper()}_NEW" | "{name.upper()}_OLD";\n' for name in NAMES)
    config = initialized(tmp_path, files | {"web/kinds.ts": "".join(unions)})
    assert [rule["sides"] for rule in config["mirrors"].values()] == [["web/**", "wire/**/*.proto"]]


def go_enum(name, *values):
    constants = "".join(f'\t{name}{value.title()} {name} = "{value}"\n' for value in values)
    return f"package store\ntype {name} string\nconst (\n{constants})\n"


def codes_after(folder, files, path, old, new):
    assert old in files[path]
    write_files(folder, files | {path: files[path].replace(old, new)})
    return {line.split()[0] for line in reported(folder)}


def test_a_mirror_spans_the_folders_of_a_package(tmp_path):
    files = {
        "api/go.mod": "module api\n",
        "api/app/tier.go": go_enum("Tier", "gold", "tin"),
        "api/internal/repo/phase.go": go_enum("Phase", "due", "done"),
        "api/pkg/term.go": go_enum("Term", "short", "long"),
        "web/tier.ts": 'type Tier = "gold" | "tin";',
        "web/types.ts": 'type Phase = "due" | "done";\ntype Term = "short" | "long";',
    }
    assert [rule["sides"] for rule in initialized(tmp_path, files)["mirrors"].values()] == [
        ["api/**", "web/**"]
    ]
    assert codes_after(tmp_path, files, "api/internal/repo/phase.go", '"due"', '"owed"') == {"value-drift"}


def test_records_that_differ_are_still_held_by_their_values_and_types(tmp_path):
    names = (*NAMES, "Fee")
    listed = 'cents: int\n    secret: str\n    state: Literal["due", "paid"]'
    files = {
        "api/money.py": "from typing import Literal\n" + models(*names).replace("cents: int", listed),
        "web/money.ts": interfaces(*names).replace("number", 'number; state: "due" | "paid"; shown: boolean'),
    }
    config = initialized(tmp_path, files)
    assert [rule["only"] for rule in config["mirrors"].values()] == [["values", "types"]]
    assert ("contracts" in config, reported(tmp_path)) == (False, [])
    assert "nothing to add" in contractlint(tmp_path, "init", "--update").out
    assert codes_after(tmp_path, files, "web/money.ts", '"paid"', '"settled"') == {"value-drift"}
    assert codes_after(tmp_path, files, "web/money.ts", "number", "string") == {"type-drift"}


def test_equal_lists_are_guarded_under_other_names_unless_they_may_be_so_by_chance(tmp_path):
    files = {
        "api/phase.go": go_enum("OrderPhase", "due", "sent", "done"),
        "api/sort.go": go_enum("Direction", "asc", "desc"),
        "web/cart.ts": 'interface Cart { phase?: "due" | "sent" | "done"; sort: "asc" | "desc" }',
    }
    assert len(initialized(tmp_path, files)["contracts"]) == 1
    assert reported(tmp_path) == []
    assert codes_after(tmp_path, files, "api/phase.go", '"sent"', '"shipped"') == {"value-drift"}
    assert codes_after(tmp_path, files, "web/cart.ts", '"sent"', '"shipped"') == {"value-drift"}


def test_update_adds_nothing_for_a_list_that_is_held_through_another(tmp_path):
    head = "from typing import Literal\n" + models()
    fields = '(BaseModel):\n    text: str\n    role: Literal["host", "guest", "bot"]\n'
    files = MIRRORED | {
        "api/schemas/a.py": f"{head}class Line{fields}",
        "api/schemas/b.py": f"{head}class LineData{fields}",
        "web/types/b.ts": 'export interface LineData { text: string; role: "host" | "guest" | "bot" }',
    }
    assert {"mirrors", "contracts"} <= set(initialized(tmp_path, files))
    assert "nothing to add" in contractlint(tmp_path, "init", "--update").out
