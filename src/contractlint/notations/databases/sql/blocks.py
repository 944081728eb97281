"""The structure of a PL/pgSQL block: its branches, its loops and its plain steps."""

from typing import TypeAlias

from msgspec import Struct

from contractlint.notations.databases.sql.tokens import Cursor

_CLOSERS = ("END", "ELSE", "ELSIF", "ELSEIF", "EXCEPTION", "WHEN")


class Branches(Struct, eq=False):
    arms: "list[tuple[Cursor | None, list[Step]]]"
    """Each with its test. That of `ELSE` is None."""


class Loop(Struct, eq=False):
    header: Cursor
    steps: "list[Step]"


class Block(Struct, eq=False):
    declarations: list[Cursor]
    steps: "list[Step]"
    handlers: "list[Step]"
    """What is run after an error."""


Step: TypeAlias = Cursor | Branches | Loop | Block


def parse_block(body: Cursor) -> list[Step]:
    steps = _steps(body)
    body.expect_end()
    return steps


def _steps(body: Cursor) -> list[Step]:
    steps = []
    while not body.is_done and body.word not in _CLOSERS:
        if not body.accept(";"):
            steps.append(_step(body))
    return steps


def _step(body: Cursor) -> Step:
    if body.word in ("DECLARE", "BEGIN"):
        return _block(body)
    if body.accept("IF"):
        return _branches(body, "IF", "ELSIF", "ELSEIF")
    if body.accept("CASE"):
        body.until("WHEN")
        body.expect("WHEN")
        return _branches(body, "CASE", "WHEN")
    if body.word not in ("FOR", "FOREACH", "WHILE", "LOOP"):
        return body.until(";")
    header = body.until("LOOP")
    body.expect("LOOP")
    loop = Loop(header, _steps(body))
    body.expect("END LOOP")
    return loop


def _block(body: Cursor) -> Block:
    block = Block([], [], [])
    while not body.accept("BEGIN"):
        if not body.accept("DECLARE"):
            block.declarations.append(body.until(";"))
            body.expect(";")
    block.steps = _steps(body)
    while body.accept("EXCEPTION WHEN", "WHEN"):
        body.until("THEN")
        body.expect("THEN")
        block.handlers += _steps(body)
    body.expect("END")
    return block


def _branches(body: Cursor, opener: str, *more: str) -> Branches:
    branches = Branches([])
    while not branches.arms or body.accept(*more):
        test = body.until("THEN")
        body.expect("THEN")
        branches.arms.append((test, _steps(body)))
    if body.accept("ELSE"):
        branches.arms.append((None, _steps(body)))
    body.expect(f"END {opener}")
    return branches
