"""The members of an enum, whether a `class` statement or a call such as `Enum("A", "b c")` makes it."""

from functools import partial

from contractlint.evaluate.python.enums import WrittenMember, enum_class
from contractlint.ir.form import ListOf, RecordOf
from contractlint.notations.python.classes import Class
from contractlint.notations.python.evaluation import EVALUATION
from contractlint.notations.python.expressions import Expression
from contractlint.shapes.model import Shape


def members_of(declared: Class) -> dict[str, Shape]:
    """By name, each a `Const` or an `Unknown`."""
    enum = enum_class(declared.definition, EVALUATION)
    if declared.call is None:
        return enum.members()
    start = declared.keywords["start"].constant() if "start" in declared.keywords else 1
    return enum.members(partial(_listed_in_call, declared.call), start)


def _listed_in_call(call: Expression) -> list[WrittenMember]:
    names = call.keywords("value", "names").get("names")
    if names is None:
        raise call.unreadable("lists no members")
    match names.followed().node:
        case RecordOf():
            return [(name, span, value) for name, (span, value) in names.keyed_entries().items()]
        case ListOf(kind="list" | "tuple"):
            items = [
                item.elements() if isinstance(item.node, ListOf) else [item] for item in names.elements()
            ]
            return [(item[0].text(), item[0].span, item[1] if item[1:] else None) for item in items if item]
    return [(name, names.span, None) for name in names.text().replace(",", " ").split()]
