"""Writes a contractlint.yaml from an audit."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from contractlint.audit.quieting import quiet_contract
from contractlint.audit.results import Audit, Group
from contractlint.audit.scope import LEFT_OUT, is_left_out
from contractlint.audit.workers import Progress, run_job
from contractlint.config.options import ContractOptions, DeclarationOptions, listed
from contractlint.endpoints.scope import Scope
from contractlint.imports.graph import ImportGraph
from contractlint.imports.levels import ALL_BUT_DEV, Nodes
from contractlint.imports.packages import Packages
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.globs import glob_matcher
from contractlint.rules.calls import DEFAULT_NAME

_WIDTH = 110
_GROUPS_PER_WORKER = 16
_HEADER = """\
# Written by `contractlint init`. Read it once, and delete what is no contract of yours.
# `contractlint check` runs it; `contractlint baseline` accepts today's findings, so that only new ones fail.
"""
_COMMENTS = {
    "calls": "Each call must have an endpoint, and agree with it on what is sent and what comes back.",
    "contracts": "Declarations that must agree. The other keys accept differences that looked deliberate;\n"
    "# remove one to see what it hides.",
    "boundaries": "What each package imports today. Anything new must be added here first.",
    "cycles": "No import cycles.",
}


def write_config(project: Project, audit: Audit, progress: Progress) -> tuple[str, dict[str, int]]:
    """The text, and how many rules each section has. Without rules there is no text."""
    groups = [each for each in audit.groups if (each.is_confident or each.reported) and not each.is_partial]
    options = run_job(project, quiet_contract, groups, _GROUPS_PER_WORKER, progress, "Writing contracts")
    has_calls = "calls" in audit.summary
    left_out = _left_out(project)
    # A folder such as `scripts` may hold calls or routes, so only the import rules leave it out.
    product = [glob for glob in left_out if has_calls and _names_product(project, glob)]
    left_out = [glob for glob in left_out if glob not in product]
    sections = {
        "calls": [f"  {DEFAULT_NAME}: {{}}\n"] * has_calls,
        "contracts": [_contract(group, each) for group, each in zip(groups, options, strict=True) if each],
        **_import_rules(project, product),
    }
    parts = [_HEADER]
    if sections["cycles"]:
        parts += (
            [f"# Tests, examples, scripts and vendored code.\n{_list('exclude', left_out, '')}"]
            if left_out
            else []
        )
    parts += [f"# {_COMMENTS[name]}\n{name}:\n{''.join(rules)}" for name, rules in sections.items() if rules]
    counts = {name: len(rules) for name, rules in sections.items() if rules}
    return "\n".join(parts) if counts else "", counts


def _left_out(project: Project) -> list[str]:
    """Those of the audit's globs that name something here."""
    found = []
    for glob in LEFT_OUT:
        head, choices, tail = re.split(r"[{}]", glob)
        candidates = list(filter(glob_matcher([glob]), project.files))
        singles = (head + each + tail for each in choices.split(","))
        found += [each for each in singles if any(map(glob_matcher([each]), candidates))]
    return found


def _names_product(project: Project, glob: str) -> bool:
    return any(map(project.service(Scope).is_product, project.files_matching(glob)))


def _contract(group: Group, options: ContractOptions) -> str:
    why = "".join(char if char.isprintable() else " " for char in group.why.partition("; ")[0])
    lines = [f"  {_scalar(group.name)}:  # {why}\n", "    declarations:\n"]
    declarations: list[str | DeclarationOptions] = listed(options.declarations)
    accepted: dict[str, Any] = {
        "skip": options.skip,
        "ignore": options.ignore,
        "ignore-values": options.ignore_values,
    }
    lines += (f"      - {_declaration(each)}\n" for each in declarations)
    lines += (_list(key, listed(values)) for key, values in accepted.items() if values)
    return "".join(lines)


def _declaration(options: str | DeclarationOptions) -> str:
    stated = {key: value for key, value in msgspec.to_builtins(options).items() if value}
    if len(stated) == 1:
        return _scalar(stated["at"])
    return "{" + ", ".join(f"{key}: {_scalar(value)}" for key, value in stated.items()) + "}"


def _import_rules(project: Project, exclude: list[str]) -> dict[str, list[str]]:
    graph, nodes = project.service(ImportGraph), Nodes(project, "package")
    imports = graph.imports_of(sorted(path for path in graph.files if not is_left_out(path)))
    allowed: dict[str, set[str]] = {}
    for path, file in imports.items():
        if (package := nodes.of_file(path)) is not None:
            edges = [edge for edge in file.edges if edge.kind in ALL_BUT_DEV]
            allowed.setdefault(package, set()).update(
                _entry(project, package, edge.target) or "" for edge in edges
            )
    graph.save()
    levels = ["package"] * (len(allowed) > 1) + ["file"] * any(not path.endswith(".toml") for path in imports)
    return {
        "boundaries": list(_boundaries(allowed, exclude)),
        "cycles": [_cycle_rule(level, exclude) for level in levels],
    }


def _cycle_rule(level: str, exclude: list[str]) -> str:
    if exclude:
        return f"  no-{level}-cycles:\n    level: {level}\n{_list('exclude', exclude)}"
    return f"  no-{level}-cycles: {{level: {level}}}\n"


def _entry(project: Project, package: str, target: Target) -> str | None:
    """How `allow` names what an import leads to; None for the package's own files."""
    if target.external:
        return "stdlib" if target.kind == "stdlib" else target.package
    other = project.service(Packages).of_target(target)
    if other and (other.folder or ".") == package:
        return None
    if other and other.folder:
        return other.names[0] if other.names else f"./{other.folder}/**"
    return f"./{target.path}" if target.path and not target.path.startswith("../") else None


def _boundaries(allowed: dict[str, set[str]], exclude: list[str]) -> Iterator[str]:
    for package, entries in sorted(allowed.items()):
        prefix = "" if package == "." else f"{package}/"
        inner = [other for other in sorted(allowed) if other != package and other.startswith(prefix)]
        outermost = [each for each in inner if not any(each.startswith(f"{other}/") for other in inner)]
        excluded = [*(f"{folder}/**" for folder in outermost), *exclude]
        yield (
            f"  {_scalar(f'imports-of-{package}'.replace('/', '-') if prefix else 'imports-of-the-root')}:\n"
            f"    from: {_scalar(prefix + '**')}\n"
            + (_list("exclude", excluded) if excluded else "")
            + _list("allow", sorted(entries - {""}))
        )


def _list(key: str, values: Iterable[str], indent: str = "    ") -> str:
    lines = [f"{indent}{key}: ["]
    for item in map(_scalar, values):
        if len(lines[-1]) + len(item) >= _WIDTH - 2:
            lines.append(f"{indent}  ")
        lines[-1] += f"{item}, "
    return "\n".join(line.rstrip() for line in lines).removesuffix(",") + "]\n"


def _scalar(value: object) -> str:
    """Bare where YAML reads that as the same text, even inside brackets."""
    is_bare = isinstance(value, str) and re.fullmatch(r"[A-Za-z_][\w./*-]*(#\w[\w./-]*)?", value, re.ASCII)
    return (
        str(value)
        if is_bare and str(value).lower() not in ("true", "false", "null")
        else json.dumps(value, ensure_ascii=False)
    )
