"""What validation tags mean for a field. They see the decoded value, in which absence and null are zero."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.notations.go.library import INTEGERS, MARSHALED, PLAIN, ZERO_IS_NEVER_MISSING
from contractlint.notations.go.rules import OMISSIONS, TAG_KEYS, Rule, Subject, not_null, not_zero
from contractlint.notations.go.structs import Member, Structs
from contractlint.notations.go.types import Type, Types
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Number, Shape

EMPTY: dict[Subject, Json] = {"string": "", "integer": 0, "float": 0, "bool": False, "list": [], "map": []}
_SUBJECTS: dict[str, Subject] = {
    **dict.fromkeys(INTEGERS, "integer"),
    **dict.fromkeys(("float32", "float64"), "float"),
    **dict.fromkeys(("slice", "array"), "list"),
    "string": "string",
    "bool": "bool",
    "map": "map",
}
_OTHER_MEDIA = (
    "db",
    "gorm",
    "bun",
    "bson",
    "yaml",
    "toml",
    "xml",
    "env",
    "envconfig",
    "mapstructure",
    "form",
)
_REGISTRATION = "RegisterStructValidation"
_SKIPS = ("-", "structonly", "nostructlevel")
_OTHER_VALIDATORS = re.compile(
    r"valid|validator|validation|vd|v|mod|conform|enums?|pattern|format|required|multipleOf|uniqueItems|"
    r"(exclusiveM|m)(in|ax)(imum|Length|Items|Properties)"
)
_LOOKS_LIKE_RULES = re.compile(
    r"(^|,)(required(,|$)|(min\w*|max\w*|len|gte?|lte?|oneof|enum|options|range)=)"
)


class Rules(Struct, frozen=True):
    """One tag's rules for a value, and after `dive`, those for its keys and elements."""

    own: tuple[Rule, ...] = ()
    keys: "Rules | None" = None
    elements: "Rules | None" = None

    @property
    def skips_fields(self) -> bool:
        return any(rule.text in _SKIPS for rule in self.own)


class Outcome(Struct):
    """What the rules for one value come to."""

    limits: list[Shape] = []
    unknown: list[Rule] = []
    takes_zero: bool = True
    """Whether the zero value passes, be that nil or not. If so, the field may be absent."""
    spares_empty: bool = False
    """An empty string, zero or the like passes, though the limits refuse it."""


def rules_of(member: Member) -> list[Rules]:
    """One for each tag that has some."""
    spelled = dict.fromkeys(member.tag.entries[key] for key in TAG_KEYS if member.tag.entries.get(key))
    return [_nested([Rule(part, _place(member, part)) for part in tag.split(",")]) for tag in spelled]


def foreign_rules(member: Member) -> Iterator[Rule]:
    """The tags of other validation libraries. Other tags are not read by anything that decodes JSON."""
    for key, value in member.tag.entries.items():
        # Most tags begin with a name, which may well be `required`.
        options = value.partition(",")[2] if key == "json" else value.removeprefix(member.wire_name)
        is_stated = _OTHER_VALIDATORS.fullmatch(key) and value not in ("-", "false", "optional")
        if key not in (*TAG_KEYS, *_OTHER_MEDIA) and (is_stated or _LOOKS_LIKE_RULES.search(options)):
            yield Rule(f'{key}:"{value}"', _place(member, f'{key}:"{value}"'))


class Validation:
    def __init__(self, project: Project, structs: Structs | None = None) -> None:
        self._types = project.service(Types)
        self._structs = structs or project.service(Structs)
        self._searched: dict[tuple[Type, str], bool] = {}

    def target(self, type_: Type) -> Type:
        """Rules look through pointers."""
        seen = set()
        while (inner := self._types.underlying(type_)).kind == "pointer" and type_ not in seen:
            seen.add(type_)
            type_ = inner.arguments[0]
        return type_

    def subject(self, type_: Type) -> Subject:
        inner = self._types.underlying(self.target(type_))
        if inner.name in PLAIN and inner.name != "encoding/json.Number":
            return "integer" if isinstance(PLAIN[inner.name](inner.span), Number) else "string"
        return _SUBJECTS.get(inner.name if inner.kind == "basic" else inner.kind, "other")

    def outcome(self, type_: Type, rules: Rules) -> Outcome:
        outcome = self._own_outcome(type_, rules)
        inner = self._types.underlying(type_)
        if inner.kind == "array" and rules.elements and inner.length != 0:
            outcome.takes_zero &= self.outcome(inner.arguments[0], rules.elements).takes_zero
        if inner.kind == "struct" and not rules.skips_fields and not _omits_first(rules):
            outcome.takes_zero &= not self._search(type_, "zero", self._zero_fails)
        return outcome

    def has_rules(self, struct: Type) -> bool:
        """Whether validating a struct can refuse anything."""
        return self._search(struct, "rules", self._states_rules)

    def registered(self, struct: Type) -> Iterator[Rule]:
        """The calls in its own package that give a type a validation function."""
        if symbol := struct.symbol:
            for file in self._types.packages.of(symbol.file).mentioning(_REGISTRATION, symbol.name):
                call = rf"{_REGISTRATION}(?=\w*\([^)]*\b{re.escape(symbol.name)}\{{)"
                for found in re.finditer(call, file.text):
                    yield Rule(_REGISTRATION, file.syntax.source.span(*found.span()))

    def _own_outcome(self, type_: Type, rules: Rules) -> Outcome:
        inner, subject = self._types.underlying(type_), self.subject(type_)
        is_pointer = inner.kind in ("pointer", "any", "interface")
        is_nilable = is_pointer or inner.kind in ("slice", "map")
        outcome, is_omitted = Outcome(), False
        for rule in rules.own:
            if rule.text in OMISSIONS:
                is_omitted |= is_nilable or rule.text != "omitnil"
                spares = rule.text == "omitzero" or (rule.text == "omitempty" and not is_nilable)
                outcome.spares_empty |= spares and subject in EMPTY and _take_empty(outcome.limits, subject)
            elif rule.text not in _SKIPS:
                refuses_zero = self._add(outcome, rule, type_, is_nilable)
                outcome.takes_zero &= is_omitted or not refuses_zero
        outcome.spares_empty = outcome.spares_empty and not _take_empty(outcome.limits, subject)
        if is_pointer:
            first = rules.own[0] if rules.own else None
            is_spared = first and (first.is_conditional or first.text in (*OMISSIONS, "isdefault", "-"))
            outcome.takes_zero = bool(is_spared or not (first or rules.elements))
            if first and inner.kind == "any" and not is_spared:
                outcome.limits.append(not_null(first.span))
        return outcome

    def _add(self, outcome: Outcome, rule: Rule, type_: Type, is_nilable: bool) -> bool:
        """Returns whether the rule is known to refuse the zero value."""
        subject, inner = self.subject(type_), self._types.underlying(type_)
        if rule.text == "required":
            if not is_nilable and (limit := not_zero(subject, rule.span)):
                outcome.limits.append(limit)
            # On a struct it does nothing, unless the validator was made with an option that few set.
            if inner.kind == "struct" or inner.name in ZERO_IS_NEVER_MISSING:
                return False
            if inner.kind == "array" or (
                subject == "other" and not is_nilable and inner.name not in MARSHALED
            ):
                outcome.unknown.append(rule)
            return True
        limit = rule.limit(subject)
        if limit is None or subject == "map":
            outcome.unknown.append(rule)
        else:
            outcome.limits.append(limit)
        if limit is None:
            return subject == "string" and rule.refuses_empty
        return inner.kind != "array" and not _take_empty([limit], subject)

    def _zero_fails(self, member: Member) -> bool | Type:
        every = rules_of(member)
        if "default" in member.tag.entries:
            return False
        if not all(self._own_outcome(member.type, rules).takes_zero for rules in every):
            return True
        return not any(rules.skips_fields or _omits_first(rules) for rules in every) and member.type

    def _states_rules(self, member: Member) -> bool | Type:
        return bool(rules_of(member)) or self.target(member.type)

    def _search(self, struct: Type, question: str, ask: Callable[[Member], bool | Type]) -> bool:
        """Whether some field answers yes. A field may answer with a type, whose fields are then asked."""
        if (struct, question) not in self._searched:
            pending, seen = [struct], {struct}
            for holder in pending:
                members = self._structs.members(self._types.underlying(holder))
                answers = [ask(member) for member in members if member.is_decoded]
                if True in answers or self._searched.get((holder, question)):
                    self._searched[struct, question] = True
                    return True
                inner = {
                    answer: None for answer in answers if isinstance(answer, Type) and answer not in seen
                }
                seen.update(inner)
                pending += (type_ for type_ in inner if self._searched.get((type_, question), True))
            self._searched.update({(holder, question): False for holder in pending})
        return self._searched[struct, question]


def _omits_first(rules: Rules) -> bool:
    return bool(rules.own) and rules.own[0].text in ("omitempty", "omitzero")


def _take_empty(limits: list[Shape], subject: Subject) -> bool:
    return not any(judge(limit, EMPTY[subject]).refused for limit in limits)


def _nested(rules: list[Rule]) -> Rules:
    texts = [rule.text for rule in rules]
    if "dive" not in texts:
        return Rules(tuple(rules))
    start = texts.index("dive") + 1
    own = tuple(rules[: start - 1])
    if texts[start : start + 1] != ["keys"]:
        return Rules(own, None, _nested(rules[start:]))
    end = texts.index("endkeys", start) if "endkeys" in texts[start:] else len(texts)
    return Rules(own, _nested(rules[start + 1 : end]), _nested(rules[end + 1 :]))


def _place(member: Member, part: str) -> Span:
    """Where a part of a tag stands, or else the whole tag."""
    tag = member.declared.tag_span
    found = re.search(rf'(?<=[`", ]){re.escape(part)}(?=[`", ])', tag.text)
    return tag.source.span(tag.start + found.start(), tag.start + found.end()) if found else tag
