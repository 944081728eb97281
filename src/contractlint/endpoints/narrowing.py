"""What is left of a value's shape once the tests that lead to its use have passed."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from contractlint.endpoints.clients.parents import parent_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.operators import always_leaves
from contractlint.evaluate.origins.queries import closures, only
from contractlint.evaluate.origins.values import Frame, Literal, Site, items_of, layers
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.shapes.model import Anything, Const, Lazy, Object, Shape, Union
from contractlint.shapes.normal import normalize

_TYPE_GUARD = re.compile(r"\w is |Type(?:Guard|Is)\[")
_MAX_STEPS = 6


class _Fact(Struct):
    """A test has had this outcome by the time that `subject` is used."""

    test: Form
    outcome: bool
    frame: Frame
    subject: Form


def narrowed(shape: Shape, node: Form, frame: Frame) -> Shape:
    """`shape` is that of the expression `node`, wherever it may stand."""
    if not isinstance(node, form.Name | form.Member):
        return shape
    return Lazy(shape.span, partial(_narrowed, shape, _facts_on(node, frame, 0)))


def wraps_single(node: Form, frame: Frame) -> bool:
    """As in `if (!Array.isArray(tags)) tags = [tags]`, where what is put in the list is no list."""
    match node:
        case form.ListOf(items=[form.Name() | form.Member() as item]):
            return any(map(_tests_type, _facts_on(item, frame, 0)))
    return False


def filtered(items: Shape, site: Site) -> Shape:
    """The items that a call of `filter` keeps."""
    for callback in closures(site.argument(0)):
        match callback.form.parameters, flow_of(callback.form).returns:
            case [item, *_], [form.Leave(value=Form() as test)]:
                subject = form.Name(item.span, item.name)
                return _narrowed(items, iter([_Fact(test, True, callback.frame, subject)]))
    return items


def _narrowed(shape: Shape, facts: Iterator[_Fact]) -> Shape:
    normal = normalize(shape)
    if normal.unchecked or (len(normal.options) < 2 and not normal.literals):
        return shape
    known = list(facts)
    if len(normal.options) - (None in normal.literals) > 1 and any(map(_tests_type, known)):
        return Anything(shape.span)
    kept = [
        option.as_shape()
        for option in normal.options
        if all(_outcome(fact.test, option.shape, fact) in (None, fact.outcome) for fact in known)
    ]
    if len(kept) == len(normal.options):
        return shape
    # The code does run, so a value that no test lets through was only the one that it started with.
    return Union(normal.span, tuple(kept)) if kept else Anything(shape.span)


def _facts_on(node: Form, frame: Frame, steps: int) -> Iterator[_Fact]:
    """Those around the use, and around each earlier use that hands the value on to it."""
    place = node
    for outer in frame.outward():
        for test, outcome in tests_before(place, outer.code):
            if not _is_assigned_between(node, test, outer):
                yield _Fact(test, outcome, outer, node)
        place = outer.code
    if not isinstance(node, form.Name) or steps >= _MAX_STEPS:
        return
    match flow_of(frame.code).read_by(node), frame.arguments:
        case [form.Assign(value=form.Name() | form.Member() as source)], _:
            yield from _facts_on(source, frame, steps + 1)
        case [form.Parameter()], Site() as site:
            held = set(layers(frame.trace(node)))
            for given in site.form.arguments:
                if isinstance(given, form.Name | form.Member) and held >= {*layers(site.frame.trace(given))}:
                    yield from _facts_on(given, site.frame, steps + 1)


def _is_assigned_between(node: Form, test: Form, frame: Frame) -> bool:
    flow = flow_of(frame.code)
    writes: Sequence[Form] = [write for write in flow.writes if _path(write.target) == _path(node)]
    if isinstance(node, form.Name):
        writes = flow.binders.get(node.name, ())
    return any(test.span.end <= write.span.start and write.span.end <= node.span.start for write in writes)


def tests_before(node: Form, code: Form) -> Iterator[tuple[Form, bool]]:
    """Each with the outcome that it must have had for `node` to run."""
    while parent := parent_of(node, code):
        match parent:
            case form.If() if node is not parent.test:
                yield parent.test, node is parent.then
            case form.Logical(operator="and" | "or") if node is parent.right:
                yield parent.left, parent.operator == "and"
            case form.Block(steps=steps):
                for step in steps[: steps.index(node)]:
                    yield from _tests_passed(step)
        node = parent


def _tests_passed(step: Form | None) -> Iterator[tuple[Form, bool]]:
    """What holds after a statement, since it would else have returned or thrown."""
    if isinstance(step, form.If) and always_leaves(step.then):
        yield step.test, False
        yield from _tests_passed(step.otherwise)
    elif isinstance(step, form.If) and always_leaves(step.otherwise):
        yield step.test, True


def _path(node: Form) -> str:
    return node.name if isinstance(node, form.Name) else node.span.text.replace("?.", ".")


def _is_subject(node: Form, fact: _Fact) -> bool:
    return _path(node) == _path(fact.subject) or _path(_meaning(node, fact)) == _path(fact.subject)


def _meaning(node: Form, fact: _Fact) -> Form:
    """What a local stands for, as the one that holds the subject of a `switch` does."""
    match flow_of(fact.frame.code).read_by(node) if isinstance(node, form.Name) else ():
        case [form.Assign(value=value)]:
            return value
    return node


def _tests_type(fact: _Fact) -> bool:
    """Which members of a union pass such a test is not worked out."""
    for node in form.walk(fact.test):
        match node:
            case form.Operation(operator="typeof" | "instanceof", operands=[tested, *_]):
                if _is_subject(tested, fact):
                    return True
            case form.Call(callee=callee, arguments=[tested, *_]) if _is_subject(tested, fact):
                guards = closures(fact.frame.trace(callee))
                if _path(callee) in ("isinstance", "Array.isArray") or any(
                    _TYPE_GUARD.search(guard.form.returns) for guard in guards
                ):
                    return True
    return False


def _outcome(test: Form, option: Shape, fact: _Fact, steps: int = 0) -> bool | None:
    """Whether a test passes where the subject has this shape; None if it may go either way."""
    if _is_subject(test, fact):
        return bool(option.value) if isinstance(option, Const) else None
    match test:
        case form.Operation(operator="not", operands=[inner]):
            outcome = _outcome(inner, option, fact, steps)
            return None if outcome is None else not outcome
        case form.Logical(operator="and" | "or"):
            sides = {_outcome(side, option, fact, steps) for side in (test.left, test.right)}
            decisive = test.operator == "or"
            return decisive if decisive in sides else None if None in sides else not decisive
        case form.Operation(operator="==" | "is" | "loosely ==", operands=[tested, other]):
            return _is_among(tested, other, option, fact, is_list=False)
        case (
            form.Operation(operator="in", operands=[tested, other])
            | form.Call(
                callee=form.Member(target=other, key=form.Constant(value="includes")), arguments=[tested]
            )
        ):
            return _is_among(tested, other, option, fact, is_list=True)
        case form.Name() if steps < _MAX_STEPS and (meaning := _meaning(test, fact)) is not test:
            return _outcome(meaning, option, fact, steps + 1)
    return None


def _is_among(tested: Form, other: Form, option: Shape, fact: _Fact, *, is_list: bool) -> bool | None:
    """The subject itself is compared, or the tag that tells the members of its union apart."""
    match tested, option:
        case _, Const() if _is_subject(tested, fact):
            values = [option.value]
        case form.Member(target=owner, key=form.Constant(value=tag)), Object(fields=fields) if (
            _is_subject(owner, fact) and tag in fields and not normalize(fields[tag].shape).open
        ):
            values = [const.value for const in normalize(fields[tag].shape).shapes(Const)]
        case _:
            return None
    compared = fact.frame.trace(other)
    constants = [only(item) for item in (items_of(compared) if is_list else [compared])]
    known = [one.value for one in constants if isinstance(one, Literal)]
    if not known or len(known) < len(constants) or (None in values and UNDEFINED in known):
        return None
    outcomes = {value in known for value in values}
    return outcomes.pop() if len(outcomes) == 1 else None
