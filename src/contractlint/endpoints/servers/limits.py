"""Tests that hold one value to some words, which handlers spell much alike in each language."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from contractlint.evaluate.origins.flow import Flow, flow_of
from contractlint.evaluate.origins.queries import is_from, only, string
from contractlint.evaluate.origins.values import Frame, Literal, Origin, items_of
from contractlint.ir import form
from contractlint.ir.form import Form, Operation
from contractlint.shapes.model import Anything, Const, Field, String, union
from contractlint.shapes.normal import normalize

_GROWTH = (".append(", ".add(", ".extend(", ".update(", " +=", " |=", " = append(")


class Limit(Struct, eq=False):
    value: Form
    frame: Frame
    words: list[Const]

    @property
    def source(self) -> Form | None:
        """The value, past a local name. None if that is given several, as where old words become new ones."""
        return _source(self.value, flow_of(self.frame.code))


def _source(node: Form, flow: Flow) -> Form | None:
    match node:
        case form.Call(callee=form.Member(target=value, key=form.Constant(value="as_str"))):
            return _source(value, flow)
        case form.Logical(operator="or", left=value, right=form.Constant()):
            return _source(value, flow)
        case form.Name():
            match flow.read_by(node):
                case [form.Parameter()]:
                    return node
                case [form.Assign(value=value)] if node.name not in value.mentions:
                    return _source(value, flow)
    return node if isinstance(node, form.Call | form.Member) else None


def one_of(tests: Sequence[Form], frame: Frame) -> Limit | None:
    """The words to which these tests compare one value, if they do nothing else. Any one may hold."""
    subjects: dict[str, Form] = {}
    words: list[Const] = []
    pending = list(tests)
    while pending:
        match pending.pop(0):
            case form.Logical(operator="or", left=left, right=right):
                pending[:0] = left, right
                continue
            case Operation(operator="==" | "loosely ==" as operator, operands=[value, word]):
                spelled = word_of(traced := frame.trace(word))
                # Loosely, a number is equal to its text too.
                is_exact = isinstance(spelled, str) or (spelled is not None and operator == "==")
                found = [Const(traced.span, spelled)] if is_exact else []
            case Operation(operator="in", operands=[value, listed]):
                found = _listed(listed, frame)
            case form.Call(arguments=[listed, value]) as call if _is_go_lookup(call, frame):
                found = _listed(listed, frame)
            case _:
                return None
        if not found:
            return None
        subjects[value.span.text] = value
        words += found
    return Limit(subjects.popitem()[1], frame, words) if len(subjects) == 1 and len(words) > 1 else None


def word_of(origin: Origin) -> str | int | None:
    """The one string or whole number that a value is."""
    found = only(origin)
    return found.value if isinstance(found, Literal) and type(found.value) is int else string(origin)


def chain_of(branch: form.If) -> list[form.If]:
    """The branch with each `else if` that follows it. A `switch` is lowered to such a chain."""
    chain = [branch]
    while isinstance(following := chain[-1].otherwise, form.If):
        chain.append(following)
    return chain


def denied(test: Form) -> Iterator[Form]:
    """The tests of which one holds where this fails: `a` and `b` for `!a && !b`."""
    match test:
        case form.Logical(operator="and"):
            yield from (*denied(test.left), *denied(test.right))
        case Operation(operator="not", operands=[inner]):
            yield inner
        case _:
            yield Operation(test.span, "not", (test,))


def limits_past(test: Form, frame: Frame) -> Iterator[Limit]:
    """What must hold for a test to be false."""
    match test:
        case form.Logical(operator="or"):
            yield from (*limits_past(test.left, frame), *limits_past(test.right, frame))
        case _ if limit := one_of(list(denied(test)), frame):
            yield limit
        case form.Logical(operator="and"):
            given = test.left.span.text.removesuffix(" is not None")
            yield from (limit for limit in limits_past(test.right, frame) if limit.value.span.text == given)


def limited(field: Field, words: Sequence[Const]) -> Field:
    """With only these words, if it would take any text."""
    normal = normalize(field.shape) if words else None
    if normal is None or normal.unchecked or len(normal.open) != 1:
        return field
    if not isinstance(normal.open[0].shape, String | Anything):
        return field
    # A handler mostly takes a blank for a key that is left out.
    span = words[0].span
    blanks = [Const(span, None)] * bool(normal.shapes(Anything) or "null" in normal.kinds)
    return replace(field, shape=union(span, *words, *blanks, *[Const(span, "")] * field.optional))


def _is_go_lookup(call: form.Call, frame: Frame) -> bool:
    return call.callee.span.text.endswith(".Contains") and is_from(
        frame.trace(call.callee), "slices.Contains"
    )


def _listed(node: Form, frame: Frame) -> list[Const]:
    """Nothing for a list that code adds to."""
    grows = any(node.span.text + change in node.span.source.text for change in _GROWTH)
    words = [] if grows else list(map(word_of, items_of(frame.trace(node))))
    return [] if None in words else [Const(node.span, word) for word in words]
