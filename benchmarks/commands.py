"""Times every command, every format and the library on a copy of any folder, cold and then warm.

python benchmarks/commands.py                       on fixtures/model-selection, which has each kind of rule
python benchmarks/commands.py FOLDER [--config FILE]

Without --config the rules are those that `init` writes, with a pattern and a rule on a lockfile added.
Cold is with an empty cache, as in a fresh checkout.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import yaml
from timing import (
    CONTRACTLINT,
    REPOSITORY,
    Run,
    Stopwatch,
    argument_parser,
    drop_cache,
    print_table,
    seconds,
    working_copy,
    write_settled,
)

from contractlint.project.checkout import Project

FIXTURE = REPOSITORY / "fixtures" / "model-selection" / "drifted"
FIXTURE_RULES = REPOSITORY / "rules" / "model-selection.yaml"
SECTIONS = ["contracts", "boundaries", "cycles", "dependencies", "patterns"]
REPORT_FORMATS = ["concise", "json", "sarif", "github", "gitlab", "junit", "markdown"]
LOCKFILES = ["Cargo.lock", "pnpm-lock.yaml", "package-lock.json", "yarn.lock", "uv.lock", "deno.lock"]
SETUP_SECONDS = 120
HEADER = ["Command", "Cold s", "Warm s", "Cold MB", "Warm MB", "Runs"]
CHECK = "import contractlint; print(contractlint.format_report(contractlint.check()))"
COMPARE = "import contractlint, sys; print(contractlint.format_report(contractlint.compare(*sys.argv[1:])))"


def output_of(folder, *arguments):
    return subprocess.check_output([CONTRACTLINT, *arguments], cwd=folder, timeout=SETUP_SECONDS)


def rules_for(folder, config):
    """The given rules, or those of `init`, with one of each kind that they lack."""
    rules = yaml.safe_load(config.read_bytes() if config else output_of(folder, "init", "--output", "-"))
    added = {"cycles": {"no-file-cycles": {"level": "file"}}}
    added["patterns"] = {"no-eval": {"from": "**/*.{ts,tsx,js,py,rs,go}", "forbid": r"\beval\("}}
    if lockfiles := [name for name in LOCKFILES if (folder / name).exists()]:
        added["dependencies"] = {"one-copy": {"lockfile": lockfiles, "single": "*"}}
    return added | {section: value for section, value in (rules or {}).items() if value}


def two_references(rules):
    for contract in rules.get("contracts", {}).values():
        plain = [at for at in contract["declarations"] if isinstance(at, str) and "#" in at]
        if len(plain) > 1:
            return plain[:2]
    return None


def ends_of_a_chain(folder):
    """A file, and the farthest one that it reaches."""
    imports = {}
    for edge in json.loads(output_of(folder, "graph"))["edges"]:
        if edge["to"] and not edge["external"] and edge["kind"] != "dev":
            imports.setdefault(edge["from"], []).append(edge["to"])
    reached = [max(imports, key=lambda path: len(imports[path]))] if imports else []
    seen = set(reached)
    for path in reached:
        fresh = sorted(set(imports.get(path, ())) - seen)
        seen.update(fresh)
        reached.extend(fresh)
    return [reached[0], reached[-1]] if len(reached) > 1 else None


def commands(folder, rules):
    """Each row's name and its arguments."""
    yield "`check`, all rules", ["check"]
    for name in REPORT_FORMATS:
        yield f"`check --format {name}`", ["check", "--format", name]
    for section in filter(rules.get, SECTIONS):
        only = [f"--rule={name}" for name in rules[section]]
        yield f"`check`, {section} ({len(only)})", ["check", *only]
    if references := two_references(rules):
        yield "`compare`", ["compare", *references]
        yield "`show`", ["show", references[0]]
    for level, name in [("file", "json"), ("folder", "dot"), ("package", "mermaid")]:
        yield f"`graph --level {level} --format {name}`", ["graph", "--level", level, "--format", name]
    if ends := ends_of_a_chain(folder):
        yield "`why`", ["why", *ends]
    yield "`audit`", ["audit"]
    yield "`audit --format html`", ["audit", "--format", "html"]
    yield "`init`", ["init", "--output", "-"]
    yield "`explain`", ["explain", "value-drift"]
    yield "`baseline`", ["baseline"]


def rows(stopwatch, folder, rules, given):
    table = {name: [CONTRACTLINT, *arguments] for name, arguments in commands(folder, rules)}
    table["library, `check()`"] = [sys.executable, "-P", "-c", CHECK]
    if references := two_references(rules):
        table["library, `compare()`"] = [sys.executable, "-P", "-c", COMPARE, *references]
    for name, command in table.items():
        if not given.only or any(text in name for text in given.only):
            warm_only = given.warm_formats and command[2:3] == ["--format"]
            yield (warm_row if warm_only else row)(stopwatch, Run(name, command, folder))
            (folder / "contractlint-baseline.json").unlink(missing_ok=True)


def row(stopwatch, run):
    emptied = run._replace(name=f"{run.name}, cold", prepare=partial(drop_cache, run.folder))
    cold, warm = stopwatch.take_turns([emptied, run]).values()
    return [
        run.name,
        seconds(cold),
        seconds(warm),
        f"{cold.megabytes:.0f}",
        f"{warm.megabytes:.0f}",
        cold.runs,
    ]


def warm_row(stopwatch, run):
    subprocess.run(run.command, cwd=run.folder, capture_output=True, timeout=SETUP_SECONDS)
    (warm,) = stopwatch.take_turns([run]).values()
    return [run.name, "", seconds(warm), "", f"{warm.megabytes:.0f}", warm.runs]


if __name__ == "__main__":
    parser = argument_parser(__doc__, rounds=5)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--only", action="append", metavar="TEXT", help="only the rows whose name has this")
    parser.add_argument("--warm-formats", action="store_true", help="time each report format warm only")
    given = parser.parse_args()
    stopwatch = Stopwatch(given)
    with working_copy(given.folder or FIXTURE) as copy:
        rules = rules_for(copy, given.config or (None if given.folder else FIXTURE_RULES))
        write_settled(copy / "contractlint.yaml", yaml.safe_dump(rules, sort_keys=False).encode())
        name = given.folder.resolve().name if given.folder else "fixtures/model-selection"
        title = f"{name}, {len(Project(str(copy)).files):,} files"
        print_table(title, HEADER, rows(stopwatch, copy, rules, given))
    stopwatch.finish()
