"""`ignore` and `ignore-values`: what is left out on purpose, and which entries no longer hide anything."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from msgspec import UNSET, Struct

from contractlint.config.options import listed
from contractlint.config.rule import Rule
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.sides import Side
from contractlint.core.errors import Unresolved, UsageError
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.paths import FieldPath, Values, Variant, parse_path
from contractlint.shapes.scalars import spell, value_key


class IgnoreOptions(Protocol):
    """The options of a rule, or of one of its sides."""

    @property
    def ignore(self) -> Any: ...

    @property
    def ignore_values(self) -> Any: ...


class _Ignored(Struct, eq=False):
    """One field path or value that the config lists."""

    option: str
    value: Json
    span: Span
    path: FieldPath | None
    """None for an entry of `ignore-values`."""
    side_index: int | None
    """None where it holds for all sides."""
    side_key: str
    is_used: bool = False


class Ignores:
    """The entries of one rule. One object may serve many comparisons, and remembers what each of them used.

    `outer` is the path to the compared field. An entry may start there or at the whole declaration.
    """

    def __init__(self, outer: FieldPath = ()) -> None:
        self._outer = outer
        self._entries: list[_Ignored] = []

    def add(
        self,
        rule: Rule[Any],
        options: IgnoreOptions,
        *keys: str | int,
        side_index: int | None = None,
        side_key: str = "",
    ) -> None:
        """Reads the options that stand under `keys` in the rule.

        With `side_index` they hold only for sides of that `index`, and `side_key` names those in an id.
        """
        for index, text in enumerate(dict.fromkeys(listed(options.ignore))):
            span = rule.span(*keys, "ignore", index)
            self._entries.append(_Ignored("ignore", text, span, _path(text, span), side_index, side_key))
        for index, value in enumerate(listed(options.ignore_values)):
            span = rule.span(*keys, "ignore-values", index)
            self._entries.append(_Ignored("ignore-values", value, span, None, side_index, side_key))

    def hides(self, conflict: Conflict) -> bool:
        difference = conflict.difference
        is_value = difference.probe is not UNSET and difference.about == "probe"
        values = [difference.probe] if is_value else []
        return self.covers((conflict.writer, conflict.reader), difference.path, values)

    def covers(self, sides: Iterable[Side], path: FieldPath, values: Iterable[Json] = ()) -> bool:
        """Whether the path or one of the values is ignored. The entries that say so count as used."""
        keys = set(map(value_key, values))
        fitting = [
            entry
            for entry in self._entries_for(sides)
            if (value_key(entry.value) in keys if entry.path is None else self._names(entry, path))
        ]
        for entry in fitting:
            entry.is_used = True
        return bool(fitting)

    def lists_path(self, sides: Iterable[Side], path: FieldPath) -> bool:
        """Unlike `covers`, this does not count as a use of the entry."""
        return any(self._names(entry, path) for entry in self._entries_for(sides))

    def stale(self) -> Iterator[Finding]:
        """A finding for each entry that no comparison has used."""
        for entry in self._entries:
            if not entry.is_used:
                yield Finding(
                    code="stale-exception",
                    message=f"`{entry.option}` lists {spell(entry.value)}, which hides nothing",
                    locations=(entry.span.locate(),),
                    subject=(entry.option, entry.side_key, spell(entry.value)),
                    help="Remove it, or mend its spelling.",
                )

    def _entries_for(self, sides: Iterable[Side]) -> list[_Ignored]:
        owners = {None, *(side.index for side in sides)}
        return [entry for entry in self._entries if entry.side_index in owners]

    def _names(self, entry: _Ignored, path: FieldPath) -> bool:
        if entry.path is None:
            return False
        return _is_within(path, entry.path) or _is_within((*self._outer, *path), entry.path)


def _path(text: str, span: Span) -> FieldPath:
    try:
        path = parse_path(text)
    except Unresolved as error:
        raise UsageError(error.message, span) from None
    if not path:
        raise UsageError("an empty `ignore` entry would leave out everything", span)
    return path


def _is_within(path: FieldPath, pattern: FieldPath) -> bool:
    """A pattern may leave out selectors, and its `*` stands for any field."""
    wanted = list(pattern)
    for step in path:
        if not wanted:
            break
        if step == wanted[0] or (wanted[0] == Values() and isinstance(step, str)):
            wanted.pop(0)
        elif not isinstance(step, Variant):
            return False
    return not wanted
