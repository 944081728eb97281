"""Runs statements against a schema. One that is not understood casts doubt on all that it may change."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import excerpt
from contractlint.notations.databases.sql import tables, types
from contractlint.notations.databases.sql.parsed_files import ParsedFiles
from contractlint.notations.databases.sql.schema import Schema, words_in
from contractlint.notations.databases.sql.scripts import dialect_of, forward_part, statements
from contractlint.notations.databases.sql.tokens import Cursor, Script, Token

_HANDLERS: dict[tuple[str, str], Callable[[Schema, Cursor], None]] = {
    ("CREATE", "TABLE"): tables.create_table,
    ("ALTER", "TABLE"): tables.alter_table,
    ("DROP", "TABLE"): tables.drop_tables,
    ("RENAME", "TABLE"): tables.rename_tables,
    ("CREATE", "TYPE"): types.create_type,
    ("CREATE", "DOMAIN"): types.create_domain,
    ("ALTER", "TYPE"): types.alter_type,
    ("ALTER", "DOMAIN"): types.alter_type,
    ("DROP", "TYPE"): types.drop_types,
    ("DROP", "DOMAIN"): types.drop_types,
}
_MODIFIERS = ("OR REPLACE", "GLOBAL", "LOCAL", "TEMPORARY", "TEMP", "UNLOGGED", "FOREIGN", "IGNORE", "ONLINE")
_MAY_MATTER = re.compile(
    r"\b(?:table|type|domain|schema|sqlite_master|sqlite_schema|pg_enum)\b|^\\i", re.I | re.M
)
_CHANGES_COLUMNS = re.compile(
    r"\balter\s+table\b[^;]*?\b(?:add(?!\s+(?:constraint\s+\S+\s+)?(?:foreign|unique|index|key)\b)"
    r"|drop(?!\s+(?:foreign|index|key)\b)|alter|rename|modify|change)\b"
    r"|\b(?:alter|drop)\s+(?:type|domain)\b|\b(?:create|drop|rename)\s+table\b"
    r"|\b(?:update|into|delete\s+from)\s+(?:pg_catalog\.)?(?:sqlite_master|sqlite_schema|pg_enum)\b",
    re.I,
)
_UNKNOWN_TABLE = re.compile(r"""\balter\s+table\s+(?:if\s+exists\s+)?(?:\w+\.)?["`]?(?:%[Is]|'|\$\{)""", re.I)
_RUN_STRINGS = ("SET", "PREPARE", "EXECUTE", "EXEC", "FOR", "SELECT", "PERFORM", "CALL", "DECLARE")


def replay(path: str, scripts: Sequence[Script], parsed: ParsedFiles) -> Schema:
    schema = Schema(dialect_of(path, [script for script in scripts if not script.why_unread]))
    for script in scripts:
        if script.why_unread:
            _doubt(schema, Unreadable(script.why_unread, script.span), script.text)
            continue
        script = forward_part(script)
        if _MAY_MATTER.search(script.text) or not words_in(script.text).isdisjoint(schema.routines):
            split = partial(statements, script, schema.dialect)
            try:
                for tokens in parsed.result(schema.dialect, script.text, list[list[Token]], split):
                    _attempt(schema, Cursor(script, tokens, schema.dialect))
            except Unreadable as error:
                _doubt(schema, error, script.text)
    return schema


def _attempt(schema: Schema, statement: Cursor) -> None:
    try:
        _run(schema, statement)
    except Unreadable as error:
        _doubt(schema, error, statement.text)


def _doubt(schema: Schema, error: InputError, text: str) -> None:
    schema.doubt(error, text, list(schema.tables.values()) if _UNKNOWN_TABLE.search(text) else None)


def _run(schema: Schema, statement: Cursor) -> None:
    verb = statement.take().word
    while statement.accept(*_MODIFIERS):
        continue
    if handler := _HANDLERS.get((verb, statement.word)):
        _require_one_statement(statement)
        statement.take()
        handler(schema, statement)
    elif verb == "DO" or (
        verb == "EXECUTE" and [token.is_string for token in statement.tokens[1:]] == [True]
    ):
        _run_block(schema, statement)
    elif verb == "DROP" and statement.accept("SCHEMA"):
        _drop_schema(schema, statement)
    elif verb == "\\":
        reason = f"{excerpt(statement.span)} runs another file, which is not followed"
        schema.doubt(Unreadable(reason, statement.span), "create drop", list(schema.tables.values()))
    elif verb == "CREATE" and _note_routine(schema, statement):
        return
    else:
        _require_idle(schema, verb, statement)


def _require_one_statement(statement: Cursor) -> None:
    """Where a semicolon is missing, the next statement would pass for options of this one."""
    words = [token.word for token in statement.tokens[2:]]
    if any(pair in _HANDLERS for pair in pairwise(words) if pair[1] == "TABLE"):
        statement.fail()


def _require_idle(schema: Schema, verb: str, statement: Cursor) -> None:
    """Any other statement leaves columns alone, unless it holds or calls one that does not."""
    if verb in ("GRANT", "REVOKE", "COMMENT", "RAISE") or statement.word in ("PUBLICATION", "EVENT"):
        return
    runs_strings = schema.dialect != "sqlite" and (verb in _RUN_STRINGS or statement.word == ":=")
    code = " ".join(token.text for token in statement.tokens if runs_strings or not token.is_string)
    reason = f"{excerpt(statement.span)} may change a table in a way that is not followed"
    if _CHANGES_COLUMNS.search(code):
        raise Unreadable(reason, statement.span)
    for name in words_in(code) & schema.routines.keys() if verb in ("SELECT", "CALL", "PERFORM") else ():
        # Its arguments may name the table.
        schema.doubt(Unreadable(reason, statement.span), f"{statement.text} {schema.routines[name]}")


def _note_routine(schema: Schema, statement: Cursor) -> bool:
    header = statement.part(statement.position, statement.position + 8)
    header.until("FUNCTION", "PROCEDURE", "TRIGGER", "(")
    if not header.accept("FUNCTION", "PROCEDURE", "TRIGGER"):
        return False
    if _CHANGES_COLUMNS.search(statement.text):
        header.accept("IF NOT EXISTS")
        schema.routines[header.dotted_name()[-1].text.lower()] = statement.text
    return True


def _drop_schema(schema: Schema, statement: Cursor) -> None:
    statement.accept("IF EXISTS")
    for item in statement.items():
        name = item.name().text.lower()
        for known in (schema.tables, schema.types):
            for key in [key for key in known if (key.rpartition(".")[0] or "public") == name]:
                del known[key]


def _run_block(schema: Schema, block: Cursor) -> None:
    """A step under a test of the catalogue only makes a migration safe to run twice, so it counts as run."""
    body = next((token for token in block.tokens if token.is_string), None)
    if body is None:
        block.fail()
    start = max(block.script.text.find(body.text, body.start), body.start)
    inner = Script(body.text, block.script.place(start, start + len(body.text)))
    certain: list[bool] = []
    is_handler = False
    for tokens in statements(inner, block.dialect):
        statement = Cursor(inner, tokens, block.dialect)
        is_handler = _pass_control_words(statement, certain, is_handler)
        step = statement.part(statement.position)
        if not step.tokens:
            continue
        if all(certain) and not is_handler:
            _attempt(schema, step)
        elif _CHANGES_COLUMNS.search(step.text) and step.word != "RAISE":
            reason = f"it is not known whether {excerpt(step.span)} is run"
            _doubt(schema, Unreadable(reason, step.span), step.text)


def _pass_control_words(statement: Cursor, certain: list[bool], is_handler: bool) -> bool:
    """`certain` has an item for each open `IF`. The result tells whether an exception handler is open."""
    while True:
        if statement.accept("IF"):
            test = statement.until("THEN").text.lower()
            certain.append(re.search(r"information_schema|\bpg_\w+|to_reg\w+", test) is not None)
        elif statement.accept("ELSE", "ELSIF", "ELSEIF"):
            certain[-1:] = [False]
            if statement.tokens[statement.position - 1].word != "ELSE":
                statement.until("THEN")
        elif statement.accept("END IF"):
            del certain[-1:]
        elif statement.accept("EXCEPTION WHEN", "WHEN"):
            statement.until("THEN")
            is_handler = True
        elif statement.accept("END"):
            is_handler = False
        elif not statement.accept("BEGIN", "THEN"):
            return is_handler
