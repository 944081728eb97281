"""Statements that are put together at run time, and of which some parts are not known."""

import re

from contractlint.notations.databases.sql.idle import CHANGES_COLUMNS
from contractlint.notations.databases.sql.tokens import HOLE, Cursor

_KEY_KINDS = re.compile(
    r"""\b(?:contype|constraint_type)\s*(?:=|in\s*\()\s*'(?:[fpux]|foreign key|primary key|unique)'""", re.I
)
_CHECK_KIND = re.compile(r"'c'|'check'|\bcheck\s*\(", re.I)
_ON_CONSTRAINTS = re.compile(r"\b(?:add|drop|rename|alter)\s+constraint\b", re.I)
_OPEN_ACTION = re.compile(rf"""\Aalter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?\S+\s+{HOLE}""", re.I)


def has_hole(statement: Cursor) -> bool:
    """A default that is not known does not count: the column is then read as having some default."""
    tokens = statement.tokens
    return HOLE in statement.script.text and any(
        HOLE in token.text and tokens[index - 1].word != "DEFAULT" for index, token in enumerate(tokens)
    )


def may_change_columns(statement: Cursor) -> bool:
    """A constraint that is looked up among the keys is no `CHECK`, whatever its name is."""
    text, context = statement.text, statement.script.context
    if _KEY_KINDS.search(context) and not _CHECK_KIND.search(context):
        text = _ON_CONSTRAINTS.sub("", text)
    return bool(CHANGES_COLUMNS.search(text) or _OPEN_ACTION.match(statement.text))
