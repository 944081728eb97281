"""Spells rules as YAML, and adds them to a config whose other lines stay as they are."""

import json
import re
from collections.abc import Mapping
from typing import Any

from contractlint.config.options import SECTIONS
from contractlint.core.errors import UsageError
from contractlint.core.source import Source
from contractlint.documents.yaml_nodes import parse_yaml

HEADER = """\
# Written by `contractlint init`; `contractlint init --update` adds rules for what is not guarded yet.
# `contractlint check` runs it; `contractlint baseline` accepts today's findings, so that only new ones fail.
"""
_COMMENTS = {
    "calls": "Each call must have an endpoint, and agree with it on what is sent and what comes back.",
    "mirrors": "Declarations of one name on different sides must agree, also those that are written later.",
    "contracts": "Other declarations that must agree.",
    "boundaries": "What each part of the project may import.",
}
_WIDTH = 118
_RESERVED = ("true", "false", "null", "yes", "no", "on", "off")


def rule_lines(name: str, options: Mapping[str, Any], comment: str) -> list[str]:
    note = f"  # {''.join(char if char.isprintable() else ' ' for char in comment)}" if comment else ""
    if len(line := f"  {flow(name)}: {flow(options)}{note}") <= _WIDTH or not options:
        return [line]
    lines = [f"  {flow(name)}:{note}"]
    for key, value in options.items():
        lines += _wrapped(key, value) if isinstance(value, list) else [f"    {key}: {flow(value)}"]
    return lines


def _wrapped(key: str, values: list[Any]) -> list[str]:
    lines = [f"    {key}: ["]
    for item in map(flow, values):
        if len(lines[-1]) + len(item) >= _WIDTH and not lines[-1].endswith("["):
            lines.append(" " * 6)
        lines[-1] += f"{item}, "
    lines[-1] = lines[-1].removesuffix(", ") + "]"
    return [line.rstrip() for line in lines]


def flow(value: Any) -> str:
    """Text is bare where YAML reads that as the same text, even inside brackets."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    is_bare = isinstance(value, str) and re.fullmatch(
        r"(\./|[A-Za-z_])[\w./*-]*(#\w[\w./-]*)?", value, re.ASCII
    )
    if is_bare and value.lower() not in _RESERVED:
        return str(value)
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())


def with_rules(text: str, rules: Mapping[str, list[str]], path: str) -> str:
    """`rules` has the lines to add to each section. The text keeps its line ends and its byte order mark."""
    mark = "\ufeff" * text.startswith("\ufeff")
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.removeprefix(mark).replace("\r\n", "\n").removesuffix("\n").split("\n")
    for section in sorted(rules, key=[*_COMMENTS, *SECTIONS].index):
        lines = _with_section(lines, section, rules[section], path)
    return mark + newline.join(lines) + newline


def _with_section(lines: list[str], section: str, added: list[str], path: str) -> list[str]:
    """New rules come first in their section, where no comment or text of another rule can be cut."""
    document = parse_yaml(Source(path, "\n".join(lines)))
    node = document.entries.get(section)
    first = next(iter(document.entries.values()), None)
    if first and first.key_span.locate().column > 1:
        raise UsageError("rules can be added only to a config whose keys start their lines", first.key_span)
    if node is None:
        comment = [f"# {_COMMENTS[section]}"] if section in _COMMENTS else []
        end = lines.index("...") if "..." in lines else len(lines)
        return [*lines[:end], "", *comment, f"{section}:", *added, *lines[end:]]
    row = node.key_span.locate().line
    opening = re.fullmatch(r"([^:]*:)\s*?(?:\{\s*\}|~|null)?(\s+#.*|\s*)", lines[row - 1])
    if opening is None or (node.span.text.startswith("{") and node.entries):
        raise UsageError(
            f"rules can be added only if `{section}` has each on a line of its own", node.key_span
        )
    indent = next((rule.key_span.locate().column - 1 for rule in node.entries.values()), 2)
    added = [" " * indent + line[2:] for line in added]
    return [*lines[: row - 1], opening[1] + opening[2], *added, *lines[row:]]
