"""Indexes the statements of a module or class body by the names they bind, without parsing them."""

import re
from bisect import bisect_right
from typing import Literal

from msgspec import Struct

from contractlint.languages.python.statements import Statement

BASES = "%bases"
"""The name under which a lowered method finds the bases of its class."""
_NAME = r"[^\W\d]\w*+"
_DEFINED = re.compile(rf"(?:async\s+)?(?:class|def)\s+({_NAME})")
_TYPE_ALIAS = re.compile(rf"type[ \t]+({_NAME})[ \t]*[=\[]")
_ANNOTATED = re.compile(rf"({_NAME})[ \t]*:")
_TARGETS = re.compile(rf"[(\[]?\s*+((?:{_NAME}\s*+,\s*+)*+(?:{_NAME})?)\s*+(?:[)\]][ \t]*)?=(?!=)[ \t]*+")
_CHANGED = re.compile(rf"(?:del[ \t]+)?({_NAME})[ \t]*+(?:[.\[]|(?:[-+*/|&^%@]|//|\*\*|<<|>>)=)")
_IMPORT = re.compile(r"(?:from(?=[\s.])[\s\\]*+([. ]*+)([\w.]*?)[\s\\]*)?\bimport\b(.*)", re.S)
_IMPORTED = re.compile(rf"#[^\n]*|([\w.]+|\*)(?:[\s\\]+as[\s\\]+({_NAME}))?")
_SAYS_YES = re.compile(
    r"(?:\w+\.)?TYPE_CHECKING|MYPY|True|sys\.version_info(?:\[[^\]]*\])? *>.*|\w*PYDANTIC_?V?2", re.S
)
_SAYS_NO = re.compile(
    r"False|sys\.version_info(?:\[[^\]]*\])? *<.*|\w*PYDANTIC_?V?1|__name__ *== *.__main__."
)


class Import(Struct, frozen=True):
    module: str
    level: int = 0
    member: str | None = None
    """None if the module itself is bound."""


class Binding(Struct, eq=False):
    name: str
    statement: Statement
    kind: Literal["class", "def", "type", "assignment", "import"]
    imported: Import | None = None
    condition: Statement | None = None
    """The block that it is in, if it cannot be told whether that runs."""
    is_fallback: bool = False
    """In an `except`, or a branch that is not taken: it counts only if nothing else binds the name."""


class Bindings:
    def __init__(self, text: str, body: list[Statement]) -> None:
        self._text = text
        self.in_order: list[Binding] = []
        self.by_name: dict[str, list[Binding]] = {}
        """Star imports are under `*`."""
        self.changes: dict[str, list[tuple[Statement, Statement | None]]] = {}
        """Statements such as `x += …`, `x[k] = …` and `x.f(…)`, each with its condition."""
        self.others: list[Statement] = []
        """Simple statements that bind nothing: docstrings, calls, and what is not Python."""
        self._add_block(body, None, is_fallback=False)

    def at(self, offset: int) -> Binding | None:
        """The binding whose statement holds a place in the text."""
        index = bisect_right(self.in_order, offset, key=lambda binding: binding.statement.start) - 1
        return (
            self.in_order[index] if index >= 0 and offset < self.in_order[index].statement.whole_end else None
        )

    def _add_block(self, body: list[Statement], condition: Statement | None, is_fallback: bool) -> None:
        taken: bool | None = False
        for statement in body:
            if statement.keyword in ("class", "def") or not (statement.keyword or statement.body):
                self._add(statement, condition, is_fallback)
                continue
            runs: bool | None = None
            match statement.keyword:
                case "if":
                    runs = taken = self._holds(statement)
                case "elif" | "else" if taken is not False:
                    runs = False if taken else None
                case "elif":
                    runs = taken = self._holds(statement)
                case "else" | "try" | "with" | "finally":
                    runs, taken = True, False
                case "except":
                    runs = False
                case _:
                    taken = None
            inner_condition = statement if runs is None else condition
            self._add_block(statement.body, inner_condition, is_fallback or runs is False)

    def _holds(self, statement: Statement) -> bool | None:
        return holds(self._text[statement.start + len(statement.keyword) : statement.end - 1].strip())

    def _add(self, statement: Statement, condition: Statement | None, is_fallback: bool) -> None:
        bindings = _bindings_of(self._text, statement)
        for binding in bindings:
            binding.condition, binding.is_fallback = condition, is_fallback
            self.in_order.append(binding)
            self.by_name.setdefault(binding.name, []).append(binding)
        if bindings or is_fallback:
            return
        self.others.append(statement)
        if changed := _CHANGED.match(self._text, statement.start, statement.end):
            self.changes.setdefault(changed[1], []).append((statement, condition))


def _bindings_of(text: str, statement: Statement) -> list[Binding]:
    start, end = statement.start, statement.end
    if statement.keyword:
        found = _DEFINED.match(text, start, end)
        return (
            [Binding(found[1], statement, "class" if statement.keyword == "class" else "def")]
            if found
            else []
        )
    if found := _ANNOTATED.match(text, start, end):
        return [Binding(found[1], statement, "assignment")]
    if found := _IMPORT.match(text, start, end):
        return [Binding(name, statement, "import", imported) for name, imported in _imports(found)]
    if found := _TYPE_ALIAS.match(text, start, end):
        return [Binding(found[1], statement, "type")]
    names: list[str] = []
    while found := _TARGETS.match(text, start, end):
        names += re.findall(_NAME, found[1])
        start = found.end()
    return [Binding(name, statement, "assignment") for name in names]


def _imports(found: re.Match[str]) -> list[tuple[str, Import]]:
    dots, module, listed = found.groups()
    imports = []
    for name, alias in _IMPORTED.findall(listed):
        if not name:
            continue
        if dots is not None:
            imports.append((alias or name, Import(module, dots.count("."), name)))
        else:
            root = name.partition(".")[0]
            imports.append((alias or root, Import(name if alias else root)))
    return imports


def holds(test: str) -> bool | None:
    """Whether a condition holds under the newest Python and Pydantic; None if that cannot be told."""
    is_negated = test.startswith("not ")
    test = test.removeprefix("not ").lstrip()
    if _SAYS_YES.fullmatch(test):
        return not is_negated
    return is_negated if _SAYS_NO.fullmatch(test) else None
