"""Runs statements against a schema. One that is not understood casts doubt on all that it may change."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from contractlint.core.errors import Unreadable
from contractlint.core.source import excerpt
from contractlint.notations.databases.sql import tables, types
from contractlint.notations.databases.sql.holes import has_hole, may_change_columns
from contractlint.notations.databases.sql.idle import CHANGES_COLUMNS, has_idle_verb, is_surely_idle
from contractlint.notations.databases.sql.parsed_files import ParsedFiles
from contractlint.notations.databases.sql.procedures import run_block
from contractlint.notations.databases.sql.schema import Schema, words_in
from contractlint.notations.databases.sql.scripts import forward_part, statements
from contractlint.notations.databases.sql.tokens import Cursor, DialectName, Script, Token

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
_RUN_STRINGS = ("SET", "PREPARE", "EXECUTE", "EXEC", "SELECT", "PERFORM", "CALL", "DECLARE")


def replay(dialect: DialectName, scripts: Sequence[Script], parsed: ParsedFiles) -> Schema:
    schema = Schema(dialect)
    for script in scripts:
        if script.dialect not in (None, schema.dialect):
            continue
        if script.why_unread:
            schema.doubt(Unreadable(script.why_unread, script.span), script.text)
            continue
        script = forward_part(script)
        if not is_surely_idle(script.text) or not words_in(script.text).isdisjoint(schema.routines):
            split = partial(statements, script, schema.dialect)
            try:
                for tokens in parsed.result(schema.dialect, script.text, list[list[Token]], split):
                    attempt(schema, Cursor(script, tokens, schema.dialect))
            except Unreadable as error:
                schema.doubt(error, script.text)
    return schema


def attempt(schema: Schema, statement: Cursor) -> None:
    try:
        _run(schema, statement)
    except Unreadable as error:
        schema.doubt(error, statement.text)


def _run(schema: Schema, statement: Cursor) -> None:
    verb = statement.take().word
    while statement.accept(*_MODIFIERS):
        continue
    handler = _HANDLERS.get((verb, statement.word))
    if handler and has_hole(statement):
        if may_change_columns(statement):
            reason = f"{excerpt(statement.span)} may change a table in a way that is not followed"
            raise Unreadable(reason, statement.span)
    elif handler:
        _require_one_statement(statement)
        statement.take()
        handler(schema, statement)
    elif verb == "DO" and any(token.is_string for token in statement.tokens):
        run_block(schema, statement, partial(attempt, schema))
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
    if not has_idle_verb(statement, verb) and verb not in ("DO", "PERFORM"):
        statement.fail()
    if verb in ("GRANT", "REVOKE", "COMMENT") or statement.word in ("PUBLICATION", "EVENT"):
        return
    runs_strings = schema.dialect != "sqlite" and verb in _RUN_STRINGS
    code = " ".join(token.text for token in statement.tokens if runs_strings or not token.is_string)
    reason = f"{excerpt(statement.span)} may change a table in a way that is not followed"
    if CHANGES_COLUMNS.search(code):
        raise Unreadable(reason, statement.span)
    for name in words_in(code) & schema.routines.keys() if verb in ("SELECT", "CALL", "PERFORM") else ():
        # Its arguments may name the table.
        schema.doubt(Unreadable(reason, statement.span), f"{statement.text} {schema.routines[name]}")


def _note_routine(schema: Schema, statement: Cursor) -> bool:
    header = statement.part(statement.position, statement.position + 8)
    header.until("FUNCTION", "PROCEDURE", "TRIGGER", "(")
    if not header.accept("FUNCTION", "PROCEDURE", "TRIGGER"):
        return False
    if CHANGES_COLUMNS.search(statement.text):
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
