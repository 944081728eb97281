"""`ignore` and `ignore-values`: what is left out on purpose, and which entries no longer excuse anything."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import UNSET, Struct

from contractlint.config.options import ContractOptions, DeclarationOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts.pairs import Conflict
from contractlint.contracts.sides import Side
from contractlint.core.errors import Unresolved, UsageError
from contractlint.core.findings import Finding
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.paths import FieldPath, Values, Variant, parse_path
from contractlint.shapes.scalars import spell, value_key


class _Entry(Struct, eq=False):
    side: Side | None
    option: str
    value: Json
    span: Span
    path: FieldPath | None = None
    is_used: bool = False


class Exceptions:
    def __init__(self, rule: Rule[ContractOptions], sides: list[Side], outer: FieldPath) -> None:
        self._outer = outer
        self._entries = list(_entries(rule, rule.options, None))
        for side in sides:
            self._entries += _entries(rule, side.options, side, "declarations", side.index)

    def excuses(self, conflict: Conflict) -> bool:
        difference = conflict.difference
        sides = (conflict.writer, conflict.reader)
        is_value = difference.probe is not UNSET and difference.about == "probe"
        return self.covers(sides, difference.path, [difference.probe] * is_value)

    def ignores(self, sides: Sequence[Side], path: FieldPath) -> bool:
        """Unlike `covers`, this does not count as a use of the entry."""
        return any(entry.side in (None, *sides) and self._names(entry, path) for entry in self._entries)

    def _names(self, entry: _Entry, path: FieldPath) -> bool:
        pattern = entry.path
        return pattern is not None and (
            _is_within(path, pattern) or _is_within((*self._outer, *path), pattern)
        )

    def covers(self, sides: Iterable[Side], path: FieldPath, values: Iterable[Json] = ()) -> bool:
        owners, keys = {None, *sides}, set(map(value_key, values))
        fitting = [
            entry
            for entry in self._entries
            if entry.side in owners
            and (value_key(entry.value) in keys if entry.path is None else self._names(entry, path))
        ]
        for entry in fitting:
            entry.is_used = True
        return bool(fitting)

    def stale(self) -> Iterator[Finding]:
        for entry in self._entries:
            if not entry.is_used:
                yield Finding(
                    code="stale-exception",
                    message=f"`{entry.option}` lists {spell(entry.value)}, which excuses nothing",
                    locations=(entry.span.locate(),),
                    subject=(entry.option, entry.side.key if entry.side else "", spell(entry.value)),
                    help="Remove it, or mend its spelling.",
                )


def _entries(
    rule: Rule[ContractOptions],
    options: ContractOptions | DeclarationOptions,
    side: Side | None,
    *keys: str | int,
) -> Iterator[_Entry]:
    for index, text in enumerate(dict.fromkeys(listed(options.ignore))):
        span = rule.span(*keys, "ignore", index)
        try:
            path = parse_path(text)
        except Unresolved as error:
            raise UsageError(error.message, span) from None
        if not path:
            raise UsageError("an empty `ignore` entry would leave out everything", span)
        yield _Entry(side, "ignore", text, span, path)
    for index, value in enumerate(listed(options.ignore_values)):
        yield _Entry(side, "ignore-values", value, rule.span(*keys, "ignore-values", index))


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
