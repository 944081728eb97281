"""JSON Schema keywords that test a value without describing its shape, as validators."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.pointers import descendants
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Shape, Union
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.probing import landmarks
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Verdict

OBJECT_TESTS = ("minProperties", "maxProperties", "dependentRequired", "dependentSchemas", "dependencies")
ARRAY_TESTS = ("contains", "minContains", "maxContains")
GENERAL_TESTS = ("not", "if", "then", "else")
STRING_KEYWORDS = frozenset(("minLength", "maxLength", "pattern"))
NUMBER_KEYWORDS = frozenset(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"))
ARRAY_KEYWORDS = frozenset(("items", "prefixItems", "minItems", "maxItems", "uniqueItems", *ARRAY_TESTS))
OBJECT_KEYWORDS = frozenset(
    ("properties", "required", "additionalProperties", "patternProperties", "propertyNames", *OBJECT_TESTS)
)
COMBINING_KEYWORDS = frozenset(("$ref", "allOf", "anyOf", "oneOf", "enum", "const"))
KEYWORDS = frozenset(("type", "format", "unevaluatedProperties", "additionalItems", *GENERAL_TESTS)).union(
    STRING_KEYWORDS, NUMBER_KEYWORDS, ARRAY_KEYWORDS, OBJECT_KEYWORDS, COMBINING_KEYWORDS
)
ANNOTATIONS = frozenset(
    ("$schema", "$id", "$comment", "$defs", "title", "description", "default", "examples", "deprecated")
)


class _KeywordTest:
    def __init__(self, span: Span, mentioned: Sequence[Shape]) -> None:
        self._span = span
        self._mentioned = Union(span, tuple(mentioned))

    def hints(self, path: FieldPath) -> Hints:
        marks = landmarks(self._mentioned)
        return Hints(self._span, marks.values, marks.bounds, marks.lengths)

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        return Verdict("accepted", self._span) if isinstance(probe, Marker | Sized) else self._test(probe)

    def _test(self, value: Probe) -> Verdict:
        raise NotImplementedError


class AtMostOne(_KeywordTest):
    """What `oneOf` adds to `anyOf`."""

    @cached_property
    def _members(self) -> tuple[Counter[Hashable], list[Shape]]:
        """How many members list each value, and the members that must be asked."""
        members = self._mentioned.members
        plain = {each: normalize(each) for each in members if normalize(each).is_enumeration}
        listed = Counter(key for normal in plain.values() for key in normal.literals)
        return listed, [each for each in members if each not in plain]

    def _test(self, value: Probe) -> Verdict:
        listed, others = self._members
        matching = listed[value_key(value)] + sum(judge(member, value).accepted for member in others)
        return Verdict("refused" if matching > 1 else "accepted", self._span)


class LibraryTest(_KeywordTest):
    """Keywords that the jsonschema library evaluates."""

    def __init__(self, keywords: dict[str, Node], mentioned: Sequence[Shape]) -> None:
        super().__init__(next(iter(keywords.values())).key_span, mentioned)
        self._keywords = keywords

    @cached_property
    def _validator(self) -> Any:
        import jsonschema

        for node in (node for keyword in self._keywords.values() for node in descendants(keyword)):
            if "$ref" in node.entries or "$dynamicRef" in node.entries:
                raise Unreadable("a `$ref` under this keyword is not evaluated", node.span)
        schema = {name: node.plain() for name, node in self._keywords.items()}
        dialect = jsonschema.Draft7Validator if "dependencies" in schema else jsonschema.Draft202012Validator
        if problem := next(dialect(dialect.META_SCHEMA).iter_errors(schema), None):
            raise Unreadable(f"this is not a valid schema: {problem.message}", self._span)
        return dialect(schema)

    def _test(self, value: Probe) -> Verdict:
        try:
            return Verdict("accepted" if self._validator.is_valid(value) else "refused", self._span)
        except Unreadable as error:
            return Verdict("undecided", error.span or self._span, error.message)
