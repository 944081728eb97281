"""The SQL in a migration that is written as code: the strings outside its down step."""

import re
from collections.abc import Iterator

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.origins.search import callee_name
from contractlint.ir import form
from contractlint.languages.table import open_module
from contractlint.notations.databases.sql.tokens import Script
from contractlint.project.checkout import Project

_DOWN = re.compile(r"(?:down|downgrade|undo|rollback|revert|reverse)(?:$|[A-Z_0-9])|Down|.*[a-z_]Down$")
_SCHEMA_SQL = re.compile(
    r"(?:^|;)\s*(?:--[^\n]*\n\s*)*"
    r"(?:(?:create(?:\s+\w+)?|alter|drop|rename)\s+(?:table|type|domain)\s|do\s+\$)",
    re.I,
)
_BUILDER = re.compile(
    r"(?:create|alter|batch_alter|drop|rename|change|add|remove|modify)_?"
    r"(?:table|columns?|field|model|check_?constraint|check|constraint|type|enum)(?:_?if_?(?:not_?)?exists)?"
    r"|table|automigrate",
    re.I,
)
"""The calls by which Alembic, Django, Knex, Kysely, Sequelize and TypeORM change a table without SQL."""


def scripts_in_code(project: Project, path: str) -> list[Script]:
    definitions = [entry for entry in open_module(project, path).outline() if not _DOWN.match(entry.name)]
    return [script for definition in definitions for script in _scripts(definition.form)]


def _scripts(root: form.Form) -> Iterator[Script]:
    pending = [root]
    while pending:
        node = pending.pop()
        if _is_down_step(node):
            continue
        if isinstance(node, form.Call) and _BUILDER.fullmatch(callee_name(node)):
            yield _unread(node.span)
        elif isinstance(node, form.Constant | form.Template):
            yield from _in_string(node)
        elif isinstance(node, form.Unsupported):
            if re.search(r"(?i)\b(?:create|alter|drop)\s+(?:table|type)\b", node.span.text):
                yield _unread(node.span)
        elif isinstance(node, form.ClassOf):
            pending += [entry.form for entry in reversed(node.definitions) if not _DOWN.match(entry.name)]
        else:
            pending += reversed(form.children(node))


def _is_down_step(node: form.Form) -> bool:
    match node:
        case (
            form.Function(name=name)
            | form.Property(key=form.Constant(value=str() as name))
            | form.Assign(target=form.Member(key=form.Constant(value=str() as name)))
        ):
            return _DOWN.match(name) is not None
    return False


def _in_string(node: form.Constant | form.Template) -> Iterator[Script]:
    parts = node.parts if isinstance(node, form.Template) else (node,)
    texts = [str(part.value) if isinstance(part, form.Constant) else "${}" for part in parts]
    text, span = "".join(texts), node.span
    if not _SCHEMA_SQL.search(text):
        return
    if "${}" in texts:
        yield _unread(span)
    else:
        start = span.start + max(span.text.find(text[:12]), 0)
        yield Script(text, Span(span.source, start, span.end))


def _unread(span: Span) -> Script:
    # The words of a call such as `addColumn` tell what it may do.
    text = f"{span.text} {re.sub(r'(?<=[a-z])(?=[A-Z])|_', ' ', span.text.partition('(')[0])} add drop"
    return Script(text, span, f"the migration step {excerpt(span)} is not plain SQL, and is not read")
