"""A closer look at the imports of a script whose kind its statement does not give away."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct

from contractlint.config.options import ImportKind
from contractlint.core.errors import Unreadable
from contractlint.languages.typescript.scanner.imports import IN_NAME, Script, script_bytes
from contractlint.languages.typescript.scanner.lexer import COMMENT
from contractlint.project.reading import FileReader

if TYPE_CHECKING:
    from contractlint.languages.typescript.scanner.tree import ScriptTree

_WORD = re.compile(rb"""%b|([\w$\\\x80-\xff]++|[*,{}]|"[^"]*+"|'[^']*+')""" % COMMENT, re.S)
_VALUE_BEFORE = tuple(
    word + b" " for word in b"new await return instanceof throw case == != && || ?? + - % <= +=".split()
)
_CALL_BEFORE = (b"= ", b" of ", b"(", b"!", b"> ", b"< ", b"? ", b": ", b"...", b"[", b"${")
_METHOD_CALLED = re.compile(rb"(?:\.[\w$]++)++\(").match
_CALLED = re.compile(rb"(?:\.[\w$]++)*+(?:<[\w$, \[\]]++>)?\(").match
# A method of the same name has typed parameters, a return type or a body.
_CALLED_AS_STATEMENT = re.compile(rb"\((?!\s*+(?:\.\.\.)?[\w$]++\??:)(?:[^()]++|\([^()]*+\))++\)[;,]").match
_ARGUMENT_BEFORE = re.compile(rb"(?:[\w$](?<!typeof)(?<!keyof)\(|, )\Z").search
_ARGUMENT_AFTER = re.compile(rb"(?:\.[\w$]++)*+(?:, [\w$.]++)*+\)[;,.)]").match
_SUBCLASS = re.compile(rb"\bclass [\w$]++(?:<[^<>]*+>)?\s++extends \Z").search
_IN_OBJECT = re.compile(rb"\{[^\[\](){}]*+\Z").search
_DECLARING = (b"const ", b"let ", b"var ", b"function ", b"class ", b"catch (")
_DECLARED_AFTER = re.compile(rb"\??:|[\w$,\s]*+(?:[}\])] ?+){0,2}+(?:=(?!=)|(?<=\}):)").match
_USES_TRIED = 2


class Question(Struct, frozen=True, array_like=True):
    indexes: tuple[int, ...]
    """The places of the imports in question, among those of the file."""
    metadata: bool = False
    """Whether `emitDecoratorMetadata` is on."""
    jsx_names: tuple[str, ...] = ()
    """The names that JSX uses without spelling them."""


class Answer(Struct, frozen=True, array_like=True):
    kind: ImportKind
    unless_types: tuple[str, ...] = ()
    """It is erased after all if the module it imports has only types of these names."""


_LOADS = Answer("load")


def answer_all(reader: FileReader, questions: Sequence[tuple[str, Question]]) -> list[list[Answer]]:
    """Workers run this, so it needs no `Project`."""
    return [answer_question(path, reader.read_if_there(path), question) for path, question in questions]


def answer_question(path: str, data: bytes, question: Question) -> list[Answer]:
    try:
        return _Uses(path, question, data).answers()
    except Unreadable:  # Past its last import the file is beyond the lexer, so nothing counts as erased.
        return [_LOADS] * len(question.indexes)


def bindings(clause: bytes) -> Iterator[tuple[bytes, bytes, bool]]:
    """For each binding: its name in the other module, its name here, and whether it is marked `type`."""
    words: list[bytes] = []
    in_braces = False
    for word in [*filter(None, _WORD.findall(clause)), b","]:
        if word not in b",{}":
            words.append(word)
            continue
        if words:
            is_type = words[0] == b"type" and len(words) in (2, 4)
            yield words[is_type] if in_braces or b"*" in words else b"default", words[-1], is_type
        words, in_braces = [], in_braces or word == b"{"


class _Uses:
    def __init__(self, path: str, question: Question, data: bytes) -> None:
        self._question = question
        self._script = Script(path, script_bytes(data))
        self._data = self._script.data
        self._places: dict[bytes, list[int]] = {}
        self._open: list[tuple[int, bytes | None]] = []
        """The sites that only the parser can settle."""

    @cached_property
    def _tree(self) -> "ScriptTree":
        from contractlint.languages.typescript.scanner.tree import ScriptTree

        offsets = {at for at, clause in self._open if clause is None}
        for at, clause in self._open:
            if clause and not self._data.startswith(b"export", at):
                offsets.update(place for _, name, _ in bindings(clause) for place in self._occurrences(name))
        return ScriptTree(self._data, self._script.has_jsx, sorted(offsets))

    def answers(self) -> list[Answer]:
        sites = self._script.sites
        asked = [sites[index] if index < len(sites) else None for index in self._question.indexes]
        # Lexing up to one plain use of a value spares the parser most files.
        plain_uses = [self._plain_uses(site[1]) if site and site[1] else [] for site in asked]
        in_code = set(self._script.in_code(sorted({at for uses in plain_uses for at in uses})))
        self._open = [
            site for site, uses in zip(asked, plain_uses, strict=True) if site and in_code.isdisjoint(uses)
        ]
        answers = {site: self._answer(*site) for site in self._open}
        return [answers.get(site, _LOADS) if site else _LOADS for site in asked]

    def _answer(self, at: int, clause: bytes | None) -> Answer:
        if clause is None and self._data.startswith(b"import", at):
            return Answer("type" if self._tree.is_in_type(at) else "lazy")
        if clause is None:
            return Answer("lazy" if self._tree.is_deferred(at) else "load")
        passed_on = []
        for name, local, is_type in bindings(clause):
            use = None if is_type else self._use_of(local, at)
            if use == "value" or (use and name == b"*"):
                return _LOADS
            if use:
                passed_on.append(name.decode(errors="replace"))
        return Answer("load", tuple(passed_on)) if passed_on else Answer("type")

    def _use_of(self, name: bytes, statement: int) -> str | None:
        """The strongest use of an imported name: `value`, `either`, or None if it is only a type."""
        # A component's markup may use any name.
        if self._data.startswith(b"export", statement) or self._script.is_component:
            return "either"
        if self._script.has_jsx and (
            name.decode(errors="replace") in self._question.jsx_names
            or re.search(
                rb"@jsx(?:Frag)?\s+%b\b" % re.escape(name), self._data[: self._script.body_start + 200]
            )
        ):
            return "value"
        strongest = None
        for offset in self._occurrences(name):
            strongest = self._tree.use_at(offset, name, metadata=self._question.metadata) or strongest
            if strongest == "value":
                break
        return strongest

    def _occurrences(self, name: bytes) -> list[int]:
        if name not in self._places:
            data, at = self._data, self._script.body_start
            places = self._places[name] = []
            while (at := data.find(name, at + 1)) >= 0:
                after = at + len(name)
                if data[at - 1] not in IN_NAME and (after == len(data) or data[after] not in IN_NAME):
                    places.append(at)
        return self._places[name]

    def _plain_uses(self, clause: bytes) -> list[int]:
        for _, name, is_type in bindings(clause):
            places = [] if is_type else self._occurrences(name)
            uses = list(islice((at for at in places if self._is_plain_use(name, at)), _USES_TRIED))
            if uses and not any(self._may_declare(name, at) for at in places):
                return uses
        return []

    def _may_declare(self, name: bytes, at: int) -> bool:
        """A local of the same name would take the uses for itself."""
        return bool(self._data.endswith(_DECLARING, 0, at) or _DECLARED_AFTER(self._data, at + len(name)))

    def _is_plain_use(self, name: bytes, at: int) -> bool:
        """Whether the name stands where only a value can."""
        data = self._data
        before, after = data[max(0, at - 80) : at], at + len(name)
        return bool(
            self._is_called(before, after)
            or (before.endswith(_VALUE_BEFORE) and data[after : after + 1] in b"(.;,) \n")
            or (_ARGUMENT_AFTER(data, after) and _ARGUMENT_BEFORE(before[-8:]))
            or (before.endswith(b"...") and _IN_OBJECT(before))
            or (before.endswith(b"extends ") and _SUBCLASS(before))
        )

    def _is_called(self, before: bytes, after: int) -> bool:
        """Whether the name between the text `before` and the offset `after` starts a call."""
        data = self._data
        return bool(
            (_METHOD_CALLED(data, after) and not before.rstrip().endswith(b"."))
            or (before.rstrip().endswith((b"&&", b"||")) and _CALLED(data, after) and b"//" not in before)
            or (before.endswith(_CALL_BEFORE) and _CALLED(data, after))
            or (before.endswith((b"  ", b"\n", b"\t")) and _CALLED_AS_STATEMENT(data, after))
        )
