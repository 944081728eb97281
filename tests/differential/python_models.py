"""Generates Pydantic and msgspec declarations, each with values that come near what it accepts."""

import itertools
import json
import sys
import types
from typing import NamedTuple

import msgspec
import pydantic

PRELUDE = """\
import dataclasses, datetime, decimal, enum, uuid
from typing import Annotated, Any, Dict, Generic, List, Literal, NewType, Optional, TypeVar, Union
import annotated_types as at
import msgspec
import pydantic
from msgspec import UNSET, Meta, Struct, UnsetType
from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, RootModel, field_validator
from pydantic.alias_generators import to_camel, to_pascal, to_snake
from typing_extensions import NotRequired, Required, TypedDict
T = TypeVar("T")
def by_hand(name):
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
def not_three(value):
    if value == 3:
        raise ValueError("three")
    return value
"""
NUMBERS = [-1, 0, 1, 2, 3, 4, 5, 6, 10, 11]
WORDS = ["", "a", "b", "ab", "abc", "abcde", "ba", "1", "3", "yes"]
STRANGERS = [None, True, False, 0, 1, 1.5, "a", "1", "2.5", "off", [], [1], ["a"], {}, {"a": 1}]
NAMES = ["a", "user_id", "k8s_name", "sha256sum", "line_1", "from_", "http_URL", "userID", "b_c_d"]
_MODULES = itertools.count()


class Kind(NamedTuple):
    text: str
    values: list
    default: str | None = None
    """Source text of a value that it accepts."""


SHARED = [
    Kind("int", NUMBERS, "5"),
    Kind("float", [*NUMBERS, 0.5], "1.5"),
    Kind("str", WORDS, '"ab"'),
    Kind("bool", [True, False], "True"),
    Kind("Any", STRANGERS, "1"),
    Kind('Literal["a", "b"]', WORDS, '"a"'),
    Kind('Literal["a", None]', WORDS, '"a"'),
    Kind("Literal[1, 2]", NUMBERS, "2"),
    Kind("Union[int, str]", NUMBERS + WORDS, "1"),
    Kind("datetime.date", ["2024-02-29", "2024-2-9"]),
    Kind("uuid.UUID", ["123e4567-e89b-42d3-a456-426614174000", "123e4567e89b42d3a456426614174000"]),
]
PYDANTIC = [
    Kind("Annotated[int, Field(ge=1, lt=5)]", NUMBERS, "2"),
    Kind("Annotated[int, Field(gt=3), Field(gt=0)]", NUMBERS, "2"),
    Kind("Annotated[float, at.Gt(0), at.Le(4)]", [*NUMBERS, 0.5], "2"),
    Kind("Annotated[int, at.MultipleOf(2), pydantic.Strict()]", NUMBERS, "2"),
    Kind("Annotated[str, at.Len(1, 3)]", WORDS, '"a"'),
    Kind("Annotated[Optional[int], Field(le=4)]", [*NUMBERS, None], "2"),
    Kind("Annotated[int, AfterValidator(not_three)]", [*NUMBERS, "3"], "2"),
    Kind("Annotated[List[int], Field(min_length=1, max_length=2)]", [[], [1], [1, 2], [1, 2, 3]]),
    Kind('pydantic.constr(pattern="^a", max_length=3)', WORDS, '"a"'),
    Kind("pydantic.constr(strip_whitespace=True, min_length=1)", [*WORDS, " ", " a"], '"a"'),
    Kind("Annotated[int, Field(0, ge=1, validate_default=True)]", NUMBERS),
    Kind("datetime.datetime", ["2024-02-29T10:00:00Z", "2024-02-29T10:00:00+01:00"]),
    Kind("pydantic.conint(ge=0, le=10)", NUMBERS, "0"),
    Kind("pydantic.conlist(str, min_length=1)", [[], ["a"], [1]]),
    Kind("pydantic.PositiveInt", NUMBERS, "1"),
    Kind("pydantic.NonNegativeFloat", NUMBERS, "1"),
    Kind("pydantic.StrictBool", [True, 1], "False"),
    Kind("pydantic.JsonValue", STRANGERS, "1"),
    Kind("decimal.Decimal", [1, "1.5", "a"]),
    Kind("set[int]", [[1], [1, 1], ["a"]]),
    Kind("Dict[int, bool]", [{"1": True}, {"a": True}]),
]
MSGSPEC = [
    Kind("Annotated[int, Meta(ge=1, lt=5)]", NUMBERS, "2"),
    Kind("Annotated[float, Meta(gt=0)]", [*NUMBERS, 0.5], "2.0"),
    Kind('Annotated[str, Meta(pattern="b", max_length=3)]', WORDS, '"b"'),
    Kind("Annotated[List[int], Meta(min_length=1)]", [[], [1], ["a"]]),
]


class Generator:
    def __init__(self, random, library):
        self.random = random
        self.is_pydantic = library == "pydantic"
        self.lines = []
        self._names = (f"N{number}" for number in itertools.count())

    @property
    def source(self):
        return PRELUDE + "\n".join(self.lines) + "\n"

    def kind(self, depth):
        pick = self.random.choice
        if depth <= 0 or self.random.random() < 0.45:
            return pick(SHARED + (PYDANTIC if self.is_pydantic else MSGSPEC))
        return pick(
            [self._container, self._container, self._enum, self._alias, self.model, self._plain, self._tagged]
        )(depth - 1)

    def _container(self, depth):
        inner, pick = self.kind(depth), self.random.choice
        some = [pick(inner.values) for _ in range(6)]
        return pick(
            [
                Kind(f"Optional[{inner.text}]", [*some, None], pick(["None", inner.default])),
                Kind(f"list[{inner.text}]", [[], *([each] for each in some), some[:2]]),
                Kind(f"dict[str, {inner.text}]", [{}, *({"k": each} for each in some)]),
                Kind(f"tuple[{inner.text}, bool]", [[some[0]], *([each, True] for each in some)]),
                Kind(f"tuple[{inner.text}, ...]", [[], *([each] for each in some)]),
            ]
        )

    def _enum(self, _):
        name = next(self._names)
        base, first, second = self.random.choice(
            [
                ("str, enum.Enum", '"a"', '"ab"'),
                ("str, enum.Enum", "enum.auto()", "enum.auto()"),
                ("enum.StrEnum", "enum.auto()", "enum.auto()"),
                ("enum.IntEnum", "10", "enum.auto()"),
                ("enum.Enum", "enum.auto()", "enum.auto()"),
            ]
        )
        self.lines.append(f"class {name}({base}):\n    A = {first}\n    B = {second}")
        return Kind(name, ["a", "b", "ab", "A", "1", "2", 1, 2, 10, 11], f"{name}.B")

    def _alias(self, depth):
        inner, name = self.kind(depth), next(self._names)
        if self.is_pydantic and self.random.random() < 0.5:
            if self.random.random() < 0.5:
                self.lines.append(f"class {name}(RootModel[{inner.text}]): pass")
                return Kind(name, inner.values)
            self.lines.append(f"class {name}(BaseModel, Generic[T]):\n    item: T")
            return Kind(f"{name}[{inner.text}]", [{"item": each} for each in inner.values])
        self.lines.append(f"{name} = {inner.text}")
        return inner._replace(text=name)

    def _plain(self, depth):
        one, other, name, pick = self.kind(depth), self.kind(depth), next(self._names), self.random.choice
        default = f" = {other.default}" if other.default else ""
        self.lines.append(
            pick(
                [
                    f"@dataclasses.dataclass(slots=True)\nclass {name}:\n"
                    f"    a: {one.text}\n    b: {other.text}{default}\n    c = 1",
                    f"class {name}(TypedDict, total=False):\n"
                    f"    a: Required[{one.text}]\n    b: {other.text}",
                    f'{name} = TypedDict("{name}", {{"a": {one.text}, "b": NotRequired[{other.text}]}})',
                ]
            )
        )
        return Kind(name, self._objects({("a",): one, ("b",): other}))

    def _tagged(self, depth):
        names, values = [next(self._names), next(self._names)], []
        for name, tag in zip(names, "xy", strict=True):
            inner = self.kind(depth)
            default = self.random.choice(["", f' = "{tag}"'])
            head = (
                f'(BaseModel):\n    type: Literal["{tag}"]{default}'
                if self.is_pydantic
                else f'(Struct, tag="{tag}"):'
            )
            self.lines.append(f"class {name}{head}\n    a: {inner.text}")
            values += self._objects({("type",): Kind("", [tag]), ("a",): inner})
        text = f"Union[{', '.join(names)}]"
        return Kind(f'Annotated[{text}, Field(discriminator="type")]' if self.is_pydantic else text, values)

    def model(self, depth, name=None):
        pick, fields = self.random.choice, {}
        base = "BaseModel" if self.is_pydantic else "Struct"
        for is_last in [False] * pick([0, 0, 1]) + [True]:
            body = []
            for field in self.random.sample(NAMES, pick([1, 1, 2, 3])):
                kind = self.kind(depth)
                body.append(
                    self._pydantic_field(field, kind)
                    if self.is_pydantic
                    else self._msgspec_field(field, kind)
                )
                fields[field] = kind
            own = name if is_last and name else next(self._names)
            head = self._pydantic_head(own, base) if self.is_pydantic else self._msgspec_head(own, base)
            self.lines.append("\n    ".join([head, *body]))
            base = own
        wire = self._wire_names(base)
        return Kind(
            base,
            self._objects(
                {
                    (*[wire[field]] * 12, field, f"{field}R", f"{field}X"): kind
                    for field, kind in fields.items()
                }
            ),
        )

    def _wire_names(self, name):
        """From the library itself, so that most values are accepted."""
        made = getattr(load(self.source), name)
        if not self.is_pydantic:
            return dict(zip(made.__struct_fields__, made.__struct_encode_fields__, strict=True))
        aliases = {field: info.validation_alias or field for field, info in made.model_fields.items()}
        return {field: getattr(alias, "choices", [alias])[0] for field, alias in aliases.items()}

    def _pydantic_head(self, name, base):
        options = self.random.sample(
            [
                f"alias_generator={self.random.choice(['to_camel', 'to_pascal', 'to_snake', 'by_hand'])}",
                f"extra={self.random.choice(['forbid', 'ignore'])!r}",
                "populate_by_name=True",
                "strict=True",
                "str_max_length=4",
            ],
            self.random.choice([0, 0, 1, 2]),
        )
        return self.random.choice(
            [
                f"class {name}({', '.join([base, *options])}):",
                f"class {name}({base}):\n    model_config = ConfigDict({', '.join(options)})",
                "\n        ".join([f"class {name}({base}):\n    class Config:", *options, "pass"]),
            ]
        )

    def _pydantic_field(self, name, kind):
        pick = self.random.choice
        default = pick([None, kind.default])
        if kind.text == "int" and self.random.random() < 0.5:
            return (
                f'{name}: int = Field(lt=10)\n    @field_validator("{name}")\n    @classmethod\n'
                f"    def check_{name}(cls, v):\n        assert v != 6\n        return v"
            )
        option = pick(
            [
                *[""] * 8,
                'description="x"',
                f'alias="{name}X"',
                f'validation_alias="{name}R"',
                f'serialization_alias="{name}W"',
                f'validation_alias=AliasChoices("{name}R", "{name}X")',
            ]
        )
        if not option:
            return f"{name}: {kind.text}" + (f" = {default}" if default else "")
        if self.random.random() < 0.3:
            return (
                f"{name}: Annotated[{kind.text}, Field({option}{f', default={default}' if default else ''})]"
            )
        return f"{name}: {kind.text} = Field({default or '...'}, {option})"

    def _msgspec_head(self, name, base):
        style = self.random.choice(["camel", "pascal", "kebab", "upper", "lower"])
        options = [f'rename="{style}"', "rename=by_hand", "forbid_unknown_fields=True", "omit_defaults=True"]
        options.pop(self.random.choice([0, 1, 1]))
        chosen = self.random.sample(options, self.random.choice([0, 1, 2]))
        return f"class {name}({', '.join([base, 'kw_only=True', *chosen])}):"

    def _msgspec_field(self, name, kind):
        default = f"default={kind.default}, " if kind.default else ""
        return self.random.choice(
            [
                f"{name}: {kind.text}",
                f"{name}: {kind.text}" + (f" = {kind.default}" if kind.default else ""),
                f"{name}: Union[{kind.text}, UnsetType] = UNSET",
                f'{name}: {kind.text} = msgspec.field({default}name="{name}X")',
            ]
        )

    def _objects(self, fields):
        chance, pick = self.random.random, self.random.choice
        return [
            {
                pick(keys): pick(STRANGERS if chance() < 0.12 else kind.values)
                for keys, kind in fields.items()
                if chance() < 0.88
            }
            | ({"stranger": 1} if chance() < 0.08 else {})
            for _ in range(40)
        ]


def load(source):
    module = types.ModuleType(f"generated_models_{next(_MODULES)}")
    sys.modules[module.__name__] = module
    try:
        exec(source, module.__dict__)
    finally:
        del sys.modules[module.__name__]
    return module


def round_trip(model, value):
    """A list of what the library writes after it has read the value; empty if it refuses it."""
    text = json.dumps(value)
    try:
        if issubclass(model, pydantic.BaseModel):
            return [json.loads(model.model_validate_json(text).model_dump_json(by_alias=True))]
        return [json.loads(msgspec.json.encode(msgspec.json.decode(text, type=model)))]
    except (pydantic.ValidationError, msgspec.ValidationError):
        return []
