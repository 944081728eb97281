"""Runs the steps of a `DO` block.

A test of the catalogue that cannot be decided only makes a migration safe to run twice, so the step under it
counts as run. Under any other test, it is not known whether a step is run.
"""

import re
from collections.abc import Callable

from contractlint.core.errors import Unreadable
from contractlint.core.source import excerpt
from contractlint.notations.databases.sql.blocks import Block, Branches, Loop, Step, parse_block
from contractlint.notations.databases.sql.existence import decide
from contractlint.notations.databases.sql.idle import CHANGES_COLUMNS
from contractlint.notations.databases.sql.schema import Schema, words_in
from contractlint.notations.databases.sql.scripts import statements
from contractlint.notations.databases.sql.tokens import HOLE, Cursor, Script, tokenize
from contractlint.notations.databases.sql.variables import Variables, text_of, turns_of, value_of

_CATALOGUE = re.compile(r"information_schema|\bpg_\w+|to_reg\w+", re.I)
_IDLE_STEPS = ("RAISE", "NULL", "GET", "OPEN", "ASSERT")
_EXITS = ("RETURN", "CONTINUE", "EXIT")
_MAX_STEPS = 20_000


def run_block(schema: Schema, statement: Cursor, run: Callable[[Cursor], None]) -> None:
    """`run` takes one statement of plain SQL."""
    token = next(token for token in statement.tokens if token.is_string)
    start = max(statement.script.text.find(token.text, token.start), token.start)
    place = statement.script.place(start, start + len(token.text))
    script = Script(token.text, place, is_filled_in=statement.script.is_filled_in)
    body = Cursor(script, tokenize(script, statement.dialect), statement.dialect)
    try:
        steps = parse_block(body)
    except (Unreadable, RecursionError):
        if CHANGES_COLUMNS.search(script.text):
            body.fail()
    else:
        _Runner(schema, body, run).steps(steps, is_certain=True)


class _Runner:
    """Running some steps gives the word that leaves them early, if one does."""

    def __init__(self, schema: Schema, body: Cursor, run: Callable[[Cursor], None]) -> None:
        self._schema, self._body, self._run = schema, body, run
        self._variables: Variables = {}
        self._from_catalogue = {"found"} if _CATALOGUE.search(body.text) else set()
        self._may_have_left = False
        self._taken = self._changes = 0

    def steps(self, steps: list[Step], *, is_certain: bool) -> str:
        for step in steps:
            self._taken += 1
            if self._taken > _MAX_STEPS:
                self._body.fail()
            if leaving := self._step(step, is_certain and not self._may_have_left):
                return leaving
        return ""

    def _step(self, step: Step, is_certain: bool) -> str:
        match step:
            case Branches():
                return self._branches(step, is_certain)
            case Loop():
                return self._loop(step, is_certain)
            case Block():
                for declaration in step.declarations:
                    self._assign(declaration.part(0), is_certain=True)
                leaving = self.steps(step.steps, is_certain=is_certain)
                self.steps(step.handlers, is_certain=False)
                return leaving
        return self._plain(step.part(0), is_certain)

    def _branches(self, branches: Branches, is_certain: bool) -> str:
        is_decided = is_of_catalogue = True
        changes = self._changes
        for test, steps in branches.arms:
            truth = decide(self._schema, test, self._variables) if test else True
            if truth and is_decided:
                return self.steps(steps, is_certain=is_certain)
            if truth is False:
                continue
            is_decided = False
            is_of_catalogue &= test is None or self._asks_catalogue(test)
            counts_as_run = is_certain and is_of_catalogue and changes == self._changes
            if self.steps(steps, is_certain=counts_as_run) and not is_of_catalogue:
                self._may_have_left = True
            if truth:
                break
        return ""

    def _loop(self, loop: Loop, is_certain: bool) -> str:
        turns = turns_of(loop.header, self._variables)
        if turns is None:
            self._forget(loop.header.part(1).until("IN"), loop.header)
            is_certain = is_certain and self._asks_catalogue(loop.header)
        for bound in turns or [{}]:
            self._variables |= bound
            leaving = self.steps(loop.steps, is_certain=is_certain)
            if leaving in ("RETURN", "EXIT") and turns:
                return leaving if leaving == "RETURN" else ""
        return ""

    def _plain(self, step: Cursor, is_certain: bool) -> str:
        if step.word in _EXITS:
            step.until("WHEN")
            self._may_have_left |= not step.is_done and not self._asks_catalogue(step)
            return step.tokens[0].word if step.is_done else ""
        if step.peek(1) in (":=", "=", ".", "["):
            self._assign(step, is_certain=is_certain)
        elif step.word not in _IDLE_STEPS:
            for statement in self._statements(step):
                self._statement(statement, is_certain)
            step.until("INTO")
            if step.accept("INTO") and step.tokens[0].word != "INSERT":
                self._forget(step.until("FROM", "USING"), step)
        return ""

    def _statements(self, step: Cursor) -> list[Cursor]:
        if step.word != "EXECUTE":
            return [step.part(0)]
        text = text_of(step.part(1).until("INTO", "USING"), self._variables)
        # Where even the verb is not known, the strings of the block tell what it may be.
        if text.lstrip().startswith(HOLE):
            strings = " ".join(f"{token.text} {HOLE}" for token in self._body.tokens if token.is_string)
            if CHANGES_COLUMNS.search(strings):
                reason = f"{excerpt(step.span)} may change a table in a way that is not followed"
                self._schema.doubt(Unreadable(reason, step.span), strings)
            return []
        script = Script(text, step.span, is_filled_in=True, context=self._body.text)
        return [Cursor(script, tokens, step.dialect) for tokens in statements(script, step.dialect)]

    def _statement(self, statement: Cursor, is_certain: bool) -> None:
        changes_columns = CHANGES_COLUMNS.search(statement.text) is not None
        self._changes += changes_columns
        if is_certain or not changes_columns or HOLE in statement.text:
            self._run(statement)
        else:
            reason = f"it is not known whether {excerpt(statement.span)} is run"
            self._schema.doubt(Unreadable(reason, statement.span), statement.text)

    def _assign(self, step: Cursor, *, is_certain: bool) -> None:
        target = step.part(0, 1)
        step.until(":=", "=", "DEFAULT")
        value = value_of(step.part(step.position + 1), self._variables)
        self._forget(target, step)
        if is_certain and step.tokens[1:] and step.tokens[1].word not in (".", "["):
            self._variables[target.text.lower()] = value

    def _forget(self, targets: Cursor, source: Cursor) -> None:
        names = words_in(targets.text)
        self._variables = {
            key: value for key, value in self._variables.items() if key.split(".")[0] not in names
        }
        if self._asks_catalogue(source):
            self._from_catalogue |= names

    def _asks_catalogue(self, code: Cursor) -> bool:
        return bool(_CATALOGUE.search(code.text) or words_in(code.text) & self._from_catalogue)
