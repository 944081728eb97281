"""The values in a PL/pgSQL block, as far as they are constants: strings, lists, and the rows of a loop."""

import re
from typing import TypeAlias

from contractlint.core.errors import Unreadable
from contractlint.notations.databases.sql.tokens import HOLE, Cursor

Variables: TypeAlias = dict[str, str | list[str]]
"""By their names in lower case, such as `kind` or `row.kind`. One that is not known is absent."""
_PLACEHOLDER = re.compile(r"%(?:([0-9]{1,3})\$)?([ILs%])")
_QUOTING = {"QUOTE_IDENT": "I", "QUOTE_LITERAL": "L"}
_CHOOSE_ROWS = ("WHERE", "JOIN", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT", "GROUP")


def value_of(expression: Cursor, variables: Variables) -> str | list[str]:
    listed = list_of(expression, variables)
    return text_of(expression, variables) if listed is None else listed


def text_of(expression: Cursor, variables: Variables) -> str:
    """With a `HOLE` for each part that is not known."""
    rest, parts = expression.part(0), []
    while not rest.is_done:
        parts.append(_operand(_without_cast(rest.until("||")), variables))
        rest.accept("||")
    return "".join(parts) if parts else HOLE


def list_of(expression: Cursor, variables: Variables) -> list[str] | None:
    rest = _without_cast(expression)
    if rest.accept("ARRAY") and rest.word == "[":
        rest.skip()
        return [text_of(item, variables) for item in rest.part(2, -1).items()] if rest.is_done else None
    known = variables.get(rest.text.lower())
    return known if isinstance(known, list) else None


def turns_of(header: Cursor, variables: Variables) -> list[Variables] | None:
    """What a loop binds in each turn; None unless it goes through a list that is spelled out."""
    source = header.part(0)
    if not source.accept("FOR", "FOREACH"):
        return None
    names = [item.text.lower() for item in source.until("IN").items()]
    source.expect("IN")
    if source.accept("ARRAY"):
        listed = list_of(source.part(source.position), variables)
        return None if listed is None else [{names[0]: value} for value in listed]
    try:
        columns, rows = _rows(source.part(source.position), variables)
    except Unreadable:
        return None
    # One variable holds a whole row, and several hold a value each.
    fields = [f"{names[0]}.{column}" for column in columns]
    return [dict([*zip(names, row, strict=False), *zip(fields, row, strict=False)]) for row in rows] or None


def _rows(query: Cursor, variables: Variables) -> tuple[list[str], list[list[str]]]:
    """Of a query that gives all of one `VALUES` or `unnest` unchanged, with the names of the columns."""
    if query.word == "(":
        inner = query.group()
        return _rows(inner, variables) if query.is_done else ([], [])
    if any(token.word in _CHOOSE_ROWS for token in query.tokens):
        return [], []
    selected = ["*"]
    if query.accept("SELECT") and query.word != "UNNEST":
        selected = [item.text.lower() for item in query.until("FROM").items()]
        query.accept("FROM")
    rows = _listed_rows(query, variables)
    query.accept("AS")
    columns = [] if query.is_done else [query.name().text.lower()]
    if query.word == "(":
        columns = [item.text.lower() for item in query.group().items()]
    return (columns, rows) if query.is_done and selected in (["*"], columns) else ([], [])


def _listed_rows(query: Cursor, variables: Variables) -> list[list[str]]:
    if query.accept("UNNEST"):
        return [[value] for value in list_of(query.group(), variables) or ()]
    listed = query.group() if query.word == "(" else query
    rows = listed.items() if listed.accept("VALUES") else ()
    return [[text_of(item, variables) for item in row.group().items()] for row in rows]


def _without_cast(expression: Cursor) -> Cursor:
    return expression.part(0).until("::")


def _operand(operand: Cursor, variables: Variables) -> str:
    # Strings that follow each other on several lines are one.
    if operand.tokens and all(token.is_string for token in operand.tokens):
        return "".join(token.text for token in operand.tokens)
    function = operand.word
    if operand.accept("FORMAT (", "QUOTE_IDENT (", "QUOTE_LITERAL ("):
        given = [text_of(item, variables) for item in operand.part(2, -1).items()] or [HOLE]
        return (
            _formatted(given[0], given[1:]) if function == "FORMAT" else _quoted(given[0], _QUOTING[function])
        )
    known = variables.get(operand.text.lower())
    return known if isinstance(known, str) else HOLE


def _formatted(template: str, values: list[str]) -> str:
    position = 0

    def filled(found: re.Match[str]) -> str:
        nonlocal position
        if found[2] == "%":
            return "%"
        position = int(found[1]) if found[1] else position + 1
        return _quoted(values[position - 1] if 0 < position <= len(values) else HOLE, found[2])

    return _PLACEHOLDER.sub(filled, template)


def _quoted(value: str, style: str) -> str:
    quote = {"I": '"', "L": "'"}.get(style)
    return f"{quote}{value.replace(quote, quote * 2)}{quote}" if quote else value
