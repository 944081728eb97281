"""The patterns of Python's `match`, spelled out as tests that also bind what they capture."""

from functools import partial, reduce

import libcst as cst

from contractlint.ir import form
from contractlint.ir.form import Assign, Block, Constant, Form, Member, Name, Operation
from contractlint.languages.python.lowering_expressions import Expressions, all_of, builtin_call

_BUILT_IN_CLASSES = frozenset({"str", "int", "float", "bool", "list", "dict", "tuple", "set"})


class Patterns:
    def __init__(self, expressions: Expressions) -> None:
        self._span = expressions.span
        self._expression = expressions.expression

    def matches(self, pattern: cst.CSTNode, value: Form) -> Form:
        span = value.span
        match pattern:
            case cst.MatchValue() | cst.MatchSingleton():
                sign = "==" if isinstance(pattern, cst.MatchValue) else "is"
                return Operation(span, sign, (value, self._expression(pattern.value)))
            case cst.MatchOr():
                return reduce(
                    partial(form.Logical, span, "or"),
                    (self.matches(part.pattern, value) for part in pattern.patterns),
                )
            case cst.MatchAs():
                inner = [self.matches(pattern.pattern, value)] if pattern.pattern else []
                return all_of(span, [*inner, *self._captures(pattern.name, value)])
            case cst.MatchMapping():
                return self._matches_keys(pattern, value)
            case cst.MatchList() | cst.MatchTuple():
                return self._matches_items(pattern, value)
            case cst.MatchClass() if (
                not pattern.patterns or self._span(pattern.cls).text in _BUILT_IN_CLASSES
            ):
                inner = [self.matches(part.value, value) for part in pattern.patterns]
                inner += [
                    self.matches(element.pattern, Member(span, value, Constant(span, element.key.value)))
                    for element in pattern.kwds
                ]
                return all_of(
                    span, [builtin_call(span, "isinstance", value, self._expression(pattern.cls)), *inner]
                )
        names = [part for part in form.walk(value) if isinstance(part, Name)]
        return form.Unsupported(span, "this pattern is not understood", lambda: names)

    def _matches_keys(self, pattern: cst.MatchMapping, value: Form) -> Form:
        span = value.span
        keys = [self._expression(part.key) for part in pattern.elements]
        tests = [
            Operation(span, "is mapping", (value,)),
            *(Operation(span, "in", (key, value)) for key in keys),
        ]
        inner = [
            self.matches(element.pattern, Member(span, value, key, True))
            for element, key in zip(pattern.elements, keys, strict=True)
        ]
        return all_of(
            span,
            [*tests, *inner, *self._captures(pattern.rest, Operation(span, "omit", (value, *keys)))],
        )

    def _matches_items(self, pattern: cst.MatchList | cst.MatchTuple, value: Form) -> Form:
        span, count, shift = value.span, len(pattern.patterns), 0
        inner = []
        for index, part in enumerate(pattern.patterns):
            if isinstance(part, cst.MatchStar):
                bounds = Constant(span, index), Constant(span, index + 1 - count or None)
                inner += self._captures(part.name, Operation(span, "slice", (value, *bounds)))
                shift = count
            else:
                inner.append(
                    self.matches(part.value, Member(span, value, Constant(span, index - shift), True))
                )
        sized = Operation(
            span,
            ">=" if shift else "==",
            (builtin_call(span, "len", value), Constant(span, count - bool(shift))),
        )
        return all_of(span, [Operation(span, "is sequence", (value,)), sized, *inner])

    def _captures(self, name: cst.Name | None, value: Form) -> list[Form]:
        if name is None:
            return []
        return [
            Block(
                value.span,
                (
                    Assign(value.span, Name(value.span, name.value), value, "function"),
                    Constant(value.span, True),
                ),
            )
        ]
