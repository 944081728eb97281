"""The examples of the manual do what it says, its references are whole, and its links lead somewhere.

In a page, a block under a line that is only `path` is a file, and a `console` block is commands with their
output, where `...` stands for any text.
"""

import json
import re
import shlex
import shutil
import sys
from types import ModuleType

import click
import pytest

from contractlint.checking import check
from contractlint.cli import COMMANDS
from contractlint.cli import contractlint as command_group
from contractlint.explain.config_schema import DESCRIPTIONS
from contractlint.notations import table
from contractlint.reports import FORMATS
from tests.gate.support import DRIFTED, ROLES, contractlint
from tests.support import REPOSITORY, assert_findings, findings_of, write_files

PAGES = {
    path.relative_to(REPOSITORY).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])
}
BLOCK = re.compile(r"(?:^`(?P<path>[^`\n]+)`\n\n)?^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.M | re.S)
SETUP = "python3 -m venv .venv && .venv/bin/pip install -q -e . && .venv/bin/"


def blocks(page, language):
    return [block["body"] for block in BLOCK.finditer(PAGES[page]) if block["language"] == language]


def run_session(folder, session):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        program, *arguments = shlex.split(command.removeprefix(SETUP))
        if program == "cd":
            folder /= arguments[0]
            continue
        assert program == "contractlint"
        _, out, err = contractlint(folder, *arguments)
        pattern = re.escape(shown).replace("\\.\\.\\.\\\n", "(?:.*\n)+?").replace(r"\.\.\.", ".*")
        assert re.fullmatch(pattern, out + err), f"{command} printed:\n{out}{err}"


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md", "docs/commands.md"])
def test_commands_print_what_is_shown(page, tmp_path):
    assert blocks(page, "console")
    for bundled in ("fixtures", "rules"):
        if any(f" {bundled}/" in session for session in blocks(page, "console")):
            shutil.copytree(REPOSITORY / bundled, tmp_path / bundled)
    for block in BLOCK.finditer(PAGES[page]):
        if block["path"]:
            write_files(tmp_path, {block["path"]: block["body"]})
        elif block["language"] == "console":
            run_session(tmp_path, block["body"])


def test_ci_runs_the_test_command_of_the_readme():
    command = blocks("README.md", "sh")[0].strip()
    assert f'"{command}"' in (REPOSITORY / ".ci/run").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "config",
    blocks("docs/config.md", "yaml") + blocks("docs/boundaries.md", "yaml"),
    ids=lambda text: text.split()[1],
)
def test_configs_pass_on_the_fixtures(config, tmp_path):
    system = "llm-boundary" if "packages/" in config else "model-selection"
    write_files(tmp_path, {"rules.yaml": config})
    folder = REPOSITORY / "fixtures" / system / "agreeing"
    assert_findings(check(str(folder), str(tmp_path / "rules.yaml"), cache=False).findings, [])


def test_the_library_example(tmp_path, monkeypatch):
    example = {}
    exec(*blocks("docs/ci.md", "python"), example)
    monkeypatch.chdir(tmp_path)
    for test in (example["test_contracts"], example["test_roles"]):
        write_files(tmp_path, ROLES)
        test()
        write_files(tmp_path, DRIFTED)
        with pytest.raises(AssertionError):
            test()


def test_the_example_reader(tmp_path, monkeypatch):
    reader = ModuleType("contractlint.notations.properties")
    exec(*blocks("docs/architecture.md", "python"), vars(reader))
    monkeypatch.setitem(sys.modules, reader.__name__, reader)
    monkeypatch.setattr(table, "ROWS", [table.Row("properties", suffixes=(".properties",)), *table.ROWS])
    files = {
        "contractlint.yaml": "contracts:\n  settings:\n    declarations: [names.json, app.properties]\n",
        "names.json": '["HOST"]',
        "app.properties": "HOST=a\nPORT=1\n",
    }
    assert_findings(findings_of(tmp_path, files), ["value-drift app.properties:2 PORT"])


def test_the_architecture_names_every_package_and_no_missing_file():
    source = REPOSITORY / "src/contractlint"
    named = set(re.findall(r"`([a-z_/]+(?:/|\.py))`", PAGES["docs/architecture.md"]))
    assert {f"{path.parent.name}/" for path in source.glob("*/__init__.py")} <= named
    assert [name for name in named if not ((source / name).exists() or (REPOSITORY / name).exists())] == []


def test_every_key_of_the_config_is_described():
    keys = {name.rpartition(".")[2] for name in DESCRIPTIONS}
    assert [
        key for key in keys if f"`{key}`" not in PAGES["docs/config.md"] + PAGES["docs/boundaries.md"]
    ] == []


def test_every_suffix_has_its_notation():
    assert [
        suffix
        for suffix in sum(table.READERS.values(), ())
        if f"`{suffix}`" not in PAGES["docs/notations.md"]
    ] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_described(name):
    page = PAGES["docs/commands.md"]
    command = command_group.get_command(click.Context(command_group), name)
    flags = {option.opts[0] for option in command.params if isinstance(option, click.Option)}
    row = re.search(rf"^\| `{name}\b.*", page, re.M)[0]
    assert set(re.findall(r"`(--[\w-]+)`", row)) == flags
    assert flags <= set(re.findall(r"^\| `(--[\w-]+)", page, re.M))


def test_every_format_and_json_key_is_described(tmp_path):
    write_files(tmp_path, DRIFTED | {"main.ts": 'import "./api";\n'})
    words = set(FORMATS)
    for arguments in (["check"], ["audit"], ["graph"], ["why", "main.ts", "api.ts"]):
        out = contractlint(tmp_path, *arguments, "--format", "json").out
        printed = json.loads(out)
        words.update(printed)
        for items in (value for value in printed.values() if isinstance(value, list)):
            words.update(*items)
    assert [word for word in words if f"`{word}`" not in PAGES["docs/commands.md"]] == []


def anchors(markdown):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", markdown), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    here = REPOSITORY / page
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", PAGES[page])):
        path, _, anchor = link.partition("#")
        target = here.parent / path if path else here
        if not target.exists() or (anchor and anchor not in anchors(target.read_text(encoding="utf-8"))):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README.md" and f"]({page})" not in PAGES["README.md"]] == []
