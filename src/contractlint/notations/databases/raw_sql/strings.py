"""The strings of a file that hold SQL, with a hole for each part that is filled in."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.languages.bundles import is_bundle_at
from contractlint.languages.table import language_of, open_module
from contractlint.project.checkout import Project
from contractlint.project.search import holds_name

FILLED = "\0"
_VERBS = ("select", "insert", "update", "delete", "with", "create", "alter", "pragma", "begin", "drop")
_START = re.compile(rf"(?:\s|--.*|/\*(?s:.)*?\*/)*+(?:{'|'.join(_VERBS)}|{'|'.join(_VERBS).upper()})\s")
"""A word with one capital starts a sentence."""
_SIGNS = ("select from", "insert into", "update set", "delete from", "create table", "alter table")
QUERY_WORDS = ("SELECT", "INSERT", "UPDATE", "DELETE FROM", "select ", "select\n", "insert into", "update ")
SCHEMA_WORDS = ("CREATE TABLE", "ALTER TABLE", "create table", "alter table")
FOR_OLD_DATA = re.compile(r"migrat|legacy|upgrad|backfill", re.I)
_LONGEST_PROBE = 3


class Written(Struct):
    text: str
    span: Span
    may_fail: bool = False
    """It is tried to see whether it works, or it is meant for an older database."""
    may_go_on: bool = False
    """It is not handed straight to a call, so code may add to its end."""


def sql_in(project: Project, path: str) -> Iterator[Written]:
    source = project.source(path)
    if path.endswith(".sql"):
        yield Written(source.text, source.span(0, len(source.text)))
    elif language_of(path) and _has_signs(source.text) and not is_bundle_at(project, path):
        for definition in open_module(project, path).outline():
            if _has_signs(definition.extent.text):
                yield from _strings(definition.form, bool(FOR_OLD_DATA.search(definition.name)))


def _has_signs(text: str) -> bool:
    """Only code that has the words of a statement is parsed."""
    return any(
        (start := text.find(verb + gap)) >= 0 and holds_name(text[start:], word)
        for verb, word in map(str.split, (*_SIGNS, *map(str.upper, _SIGNS)))
        for gap in " \r\n"
    )


def _strings(root: form.Form, may_fail: bool) -> Iterator[Written]:
    pending: list[tuple[form.Form, form.Form | None, bool]] = [(root, None, may_fail)]
    while pending:
        node, parent, may_fail = pending.pop()
        parts = form.children(node) if not isinstance(node, form.Function) else []
        match node:
            case form.Constant() | form.Template() | form.Operation(operator="+"):
                if _START.match(text := _text(node)) and _has_signs(text):
                    yield Written(text, node.span, may_fail, not isinstance(parent, form.Call))
                    continue
            case form.Function() if _has_signs(node.span.text):
                parts, may_fail = [node.body], may_fail or bool(FOR_OLD_DATA.search(node.name))
            case form.ClassOf():
                parts = [one.form for one in node.definitions if _has_signs(one.extent.text)]
            case form.Try():
                may_fail |= _is_probe(node)
        pending += ((part, node, may_fail) for part in reversed(parts))


def _text(node: form.Form) -> str:
    match node:
        case form.Constant(value=str() as text):
            return text
        case form.Template(parts=parts) | form.Operation(operator="+", operands=parts):
            return "".join(map(_text, parts))
    return FILLED


def _is_probe(attempt: form.Try) -> bool:
    """A handler has SQL to fall back on, or passes over the failure of a few steps in silence."""
    steps = attempt.body.steps if isinstance(attempt.body, form.Block) else ()
    return any(
        _has_signs(handler.span.text)
        or (len(steps) <= _LONGEST_PROBE and not any(map(_reacts, form.walk(handler.body))))
        for handler in attempt.handlers
    )


def _reacts(node: form.Form) -> bool:
    return isinstance(node, form.Call) or (isinstance(node, form.Leave) and node.label == "throw")
