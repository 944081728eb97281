"""The keywords that test a value without describing its shape, as conditions on a shape."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property

from contractlint.core.errors import Unreadable
from contractlint.core.findings import Code
from contractlint.core.source import Span
from contractlint.documents.nodes import Json, Node
from contractlint.notations.json_schema import keywords
from contractlint.notations.json_schema.bundling import bundle, with_names
from contractlint.notations.json_schema.library import Evaluator
from contractlint.notations.json_schema.parts import ALTERNATIVES, BRANCHES, parts, properties, subschemas
from contractlint.notations.json_schema.pointers import Placed
from contractlint.notations.json_schema.scalars import count
from contractlint.project.checkout import Project
from contractlint.shapes.conditions import Clues, Condition, OverlapIndex
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Anything, Array, Intersection, Object, Shape, String, Tuple
from contractlint.shapes.normal import normalize
from contractlint.shapes.rewriting import Rename, renamed
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Verdict

ShapeOf = Callable[[Placed], Shape]
_IN_PLACE = (*keywords.GENERAL_TESTS, *keywords.DEPENDENCIES)
_SIZES = ("minProperties", "maxProperties", "minContains", "maxContains", "minItems", "maxItems")


class AtMostOne(Condition):
    """What `oneOf` adds to `anyOf`."""

    separates_alternatives = True

    def __init__(self, span: Span, members: tuple[Shape, ...]) -> None:
        super().__init__(span)
        self._members = members
        self._matches: dict[Hashable, tuple[int, Verdict | None]] = {}

    @cached_property
    def clues(self) -> Clues:
        return Clues(shapes=list(self._members))

    @cached_property
    def counterexamples(self) -> list[Shape]:
        containers = [
            (index, shape)
            for index, member in enumerate(self._members)
            for shape in (option.shape for option in normalize(member).open)
            if isinstance(shape, Object | Array | Tuple | Anything)
        ]
        overlaps = OverlapIndex([shape for _, shape in containers])
        return [
            Intersection(self.span, (shape, containers[other][1]))
            for place, (member, shape) in enumerate(containers)
            for other in overlaps.places(shape)
            if other > place and containers[other][0] != member
        ]

    @cached_property
    def _index(self) -> tuple[Counter[Hashable], list[Shape]]:
        """How many members list each value, and the members that must be asked."""
        plain = [member for member in self._members if normalize(member).is_enumeration]
        listed = Counter(key for member in plain for key in normalize(member).literals)
        return listed, [member for member in self._members if not normalize(member).is_enumeration]

    def _matches_of(self, value: Json) -> tuple[int, Verdict | None]:
        """How many members accept it, and the first that cannot tell."""
        listed, others = self._index
        verdicts = [judge(member, value) for member in others]
        matching = listed[value_key(value)] + sum(verdict.accepted for verdict in verdicts)
        return matching, next((verdict for verdict in verdicts if verdict.outcome == "undecided"), None)

    def refusal(self, value: Json) -> Code | None:
        # Each member of a wide union is tried with the same few values, and each try asks all the others.
        if (key := value_key(value)) not in self._matches:
            self._matches[key] = self._matches_of(value)
        matching, doubt = self._matches[key]
        if doubt and matching == 1:
            raise Unreadable(doubt.message or "this cannot be evaluated", doubt.span)
        return "value-drift" if matching > 1 else None

    def renamed(self, rename: Rename) -> Condition:
        return AtMostOne(self.span, tuple(renamed(member, rename) for member in self._members))


class KeywordTest(Condition):
    """Some keywords of one schema, which the jsonschema library evaluates."""

    def __init__(self, project: Project, placed: Placed, tested: tuple[str, ...], shape_of: ShapeOf) -> None:
        entries = placed.node.entries
        super().__init__(entries[tested[0]].key_span)
        self._project, self._placed, self._tested, self._shape_of = project, placed, tested, shape_of
        self._rename: Rename | None = None
        self._needs_all = tested[0] in keywords.UNEVALUATED
        self._schema = bundle(project, placed, keywords.KEYWORDS if self._needs_all else tested)
        if "additionalProperties" in tested:
            self._schema["properties"] = dict.fromkeys(properties(placed), True)
            self._schema.setdefault("patternProperties", dict.fromkeys(_patterns(placed.node), True))

    def renamed(self, rename: Rename) -> Condition:
        test = KeywordTest(
            self._project, self._placed, self._tested, lambda inner: renamed(self._shape_of(inner), rename)
        )
        test._schema, test._rename = with_names(self._schema, rename), rename
        return test

    @cached_property
    def fingerprint(self) -> Hashable:
        return json.dumps(self._schema, sort_keys=True)

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._schema)

    def refusal(self, value: Json) -> Code | None:
        # The other keywords only tell what is evaluated; the shape answers for them.
        under = (*self._tested, "else") if self._needs_all else None
        return self._evaluator.refusal(value, under)

    @cached_property
    def clues(self) -> Clues:
        clues = Clues()
        for keyword in self._tested:
            self._add_clues(clues, keyword)
        for part in self._evaluating_parts():
            clues.keys += [String(self.span, patterns=(pattern,)) for pattern in _patterns(part.node)]
            if self._needs_all:
                self._add_evaluated(clues, part)
        clues.names = list(map(self._rename or str, clues.names))
        return clues

    def _add_clues(self, clues: Clues, keyword: str) -> None:
        node = self._placed.node
        if keyword in keywords.DEPENDENCIES:
            for name, needs in node.entries[keyword].entries.items():
                clues.names += [name, *(str(other.content) for other in needs.items)]
        if keyword in _SIZES:
            clues.sizes.append(count(node, keyword) or 0)
        elif keyword in _IN_PLACE:
            clues.shapes += self._shapes(self._placed, keyword)
        elif keyword in ("contains", "unevaluatedItems"):
            clues.shapes += [Array(self.span, item) for item in self._shapes(self._placed, keyword)]
        elif keyword in ("patternProperties", "additionalProperties", "unevaluatedProperties"):
            clues.values += self._shapes(self._placed, keyword)
        elif keyword == "propertyNames":
            clues.keys += self._shapes(self._placed, keyword)

    def _evaluating_parts(self) -> Iterator[Placed]:
        if self._needs_all:
            yield from parts(self._project, self._placed, (*ALTERNATIVES, *BRANCHES, "if"))
        elif not {"patternProperties", "additionalProperties"}.isdisjoint(self._tested):
            yield self._placed

    def _add_evaluated(self, clues: Clues, part: Placed) -> None:
        """Which keys and items count as evaluated depends on the alternatives that a value passes."""
        for keyword in (*ALTERNATIVES, *_IN_PLACE):
            clues.shapes += self._shapes(part, keyword)
        clues.shapes += [Array(self.span, item) for item in self._shapes(part, "contains")]
        if prefix := self._shapes(part, "prefixItems"):
            clues.shapes.append(Tuple(self.span, tuple(prefix), 0))

    def _shapes(self, placed: Placed, keyword: str) -> list[Shape]:
        return [self._shape_of(inner) for inner in subschemas(placed, keyword)]


def _patterns(node: Node) -> list[str]:
    return list(keywords.mapped(node.entries.get("patternProperties")))


def tested_groups(node: Node) -> list[tuple[str, ...]]:
    """The keywords that no shape can express, grouped with those that they work with."""
    entries = node.entries
    groups = [("not",), ("minProperties",), ("maxProperties",), keywords.DEPENDENCIES]
    groups += [("if", "then", "else")] * ("if" in entries) + [keywords.ARRAY_TESTS] * ("contains" in entries)
    stated = (tuple(keyword for keyword in group if keyword in entries) for group in groups)
    return [group for group in stated if group]
