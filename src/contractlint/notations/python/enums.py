"""The values of an enum's members."""

import re

import libcst as cst

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.modules import Definition
from contractlint.notations.python.classes import Class, class_of
from contractlint.notations.python.helpers import returned_by
from contractlint.shapes.model import Const, Shape, Unknown, unknown

_NOT_A_MEMBER = re.compile(r"__.*|_[^_].*_|_[^_]_")
_DESCRIPTORS = ("enum.nonmember", "builtins.property", "builtins.staticmethod", "builtins.classmethod")


def members_of(enum: Class) -> dict[str, Shape]:
    """By name, each a `Const` or an `Unknown`."""
    memory: dict[str, dict[str, Shape]] = enum.__dict__
    if "members" not in memory:
        # A member may be defined by an earlier one, so those found so far are visible.
        members = memory["members"] = {}
        try:
            for name, span, value in _listed_in_call(enum, enum.call) if enum.call else _assigned(enum):
                try:
                    members[name] = Const(span, _value(enum, name, value, members))
                except InputError as error:
                    members[name] = unknown(error, span)
        except InputError as error:
            members[""] = unknown(error, enum.definition.span)
    return memory["members"]


def member_value(definition: Definition) -> Const | None:
    """If the definition is a member of an enum."""
    owner = definition.scope.owner
    if owner is None or class_of(owner).family != "enum":
        return None
    found = members_of(class_of(owner)).get(definition.name)
    if isinstance(found, Unknown):
        raise Unreadable(found.reason, found.span)
    return found if isinstance(found, Const) else None


def _assigned(enum: Class) -> list[tuple[str, Span, Expression | None]]:
    scope = enum.definition.members
    scope.require_understood()
    ignored = scope.own("_ignore_")
    listed = (
        Expression(scope, ignored.value).constant()
        if isinstance(ignored, Definition) and ignored.value
        else ()
    )
    skipped = listed.replace(",", " ").split() if isinstance(listed, str) else listed
    found: list[tuple[str, Span, Expression | None]] = []
    for member in scope.definitions():
        if member.kind != "assignment" or _NOT_A_MEMBER.fullmatch(member.name) or member.name in skipped:
            continue
        if member.value is None:
            if member.annotation is None:
                raise Unreadable(f"the value of `{member.name}` is not spelled out", member.span)
            continue
        value = Expression(scope, member.value)
        if not isinstance(value.node, cst.Lambda) and value.called_name() not in _DESCRIPTORS:
            found.append((member.name, member.span, value))
    return found


def _listed_in_call(enum: Class, call: Expression) -> list[tuple[str, Span, Expression | None]]:
    names = call.keywords("value", "names").get("names")
    if names is None:
        raise call.unreadable("lists no members")
    match names.followed().node:
        case cst.Dict():
            return [(name, span, value) for name, (span, value) in names.keyed_entries().items()]
        case cst.List() | cst.Tuple():
            pairs = [
                e.elements() if isinstance(e.node, cst.Tuple | cst.List) else [e] for e in names.elements()
            ]
            return [(pair[0].text(), pair[0].span, pair[1] if pair[1:] else None) for pair in pairs if pair]
    return [(name, names.span, None) for name in names.text().replace(",", " ").split()]


def _value(enum: Class, name: str, value: Expression | None, earlier: dict[str, Shape]) -> Json:
    if enum.root("enum.Flag", "enum.IntFlag"):
        raise Unreadable("the members of a flag combine into further values", enum.definition.span)
    if value and value.called_name() == "enum.member":
        value = next(iter(value.positional()), value)
    if value is None or _is_auto(value):
        found = _automatic(enum, name, earlier)
    elif (
        isinstance(value.node, cst.Tuple)
        and value.node.elements
        and (place := _value_place(enum)) is not None
    ):
        return value.elements()[min(place, len(value.node.elements) - 1)].constant()
    else:
        found = value.constant()
    if enum.root("builtins.str") and isinstance(found, int | float):
        return str(found)
    return found


def _is_auto(value: Expression, depth: int = 0) -> bool:
    """`auto()`, or a function that only returns it."""
    if not isinstance(value.node, cst.Call) or depth > 3:
        return False
    if value.called_name() == "enum.auto":
        return True
    function = value.callee().target()
    returned = returned_by(function) if isinstance(function, Definition) else None
    return returned is not None and _is_auto(returned, depth + 1)


def _value_place(enum: Class) -> int | None:
    """Which item of a member's tuple becomes its value, where that is not the whole tuple."""
    if enum.root("django.TextChoices", "django.IntegerChoices"):
        return 0
    maker = enum.find("__new__") or enum.find("__init__")
    if maker is None or not isinstance(maker.node, cst.FunctionDef) or "_value_" not in maker.whole_span.text:
        return None
    parameters = [parameter.name.value for parameter in maker.node.params.params[1:]]
    assigned = re.findall(r"\._value_ *= *(.*)", maker.whole_span.text)
    if len(assigned) != 1 or assigned[0].strip() not in parameters:
        raise Unreadable("the value of a member is computed here", maker.span)
    return parameters.index(assigned[0].strip())


def _automatic(enum: Class, name: str, earlier: dict[str, Shape]) -> Json:
    values = [shape.value for shape in earlier.values() if isinstance(shape, Const)]
    start = enum.keywords["start"].constant() if enum.call and "start" in enum.keywords else 1
    if generator := enum.find("_generate_next_value_"):
        from contractlint.notations.python.bridge import result_of

        return result_of(generator, name, start, len(earlier), values)
    if enum.root("enum.StrEnum"):
        return name.lower()
    if enum.root("django.TextChoices"):
        return name
    if len(values) < len(earlier):
        raise Unreadable(f"`{name}` follows a member whose value is not known")
    if enum.root("builtins.str"):
        values = [
            int(value) for value in values if isinstance(value, str) and re.fullmatch("[0-9]{1,18}", value)
        ]
    return max((value + 1 for value in values if isinstance(value, int)), default=start)
