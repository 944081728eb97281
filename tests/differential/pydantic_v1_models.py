"""Generates Pydantic 1 models, each with values that come near what it accepts."""

import json

from pydantic import v1

from tests.differential.python_models import NAMES, NUMBERS, SHARED, STRANGERS, WORDS, Generator, Kind, load

PRELUDE = """\
import dataclasses, datetime, decimal, enum, uuid
from typing import Annotated, Any, Dict, Generic, List, Literal, Optional, TypeVar, Union
from pydantic import v1
from pydantic.v1 import BaseModel, Extra, Field, root_validator, validator
from pydantic.v1.generics import GenericModel
from pydantic.v1.utils import to_camel, to_lower_camel
T = TypeVar("T")
"""
KINDS = [
    *SHARED,
    Kind("v1.conint(ge=0, le=10)", [*NUMBERS, 10.5], "0"),
    Kind("v1.confloat(gt=0)", [*NUMBERS, 0.5], "1"),
    Kind('v1.constr(regex="b", max_length=3)', WORDS, '"b"'),
    Kind("v1.constr(strip_whitespace=True, min_length=1)", [*WORDS, " ", " a"], '"a"'),
    Kind("v1.conlist(str, min_items=1)", [[], ["a"], [1]]),
    Kind("v1.PositiveInt", [*NUMBERS, 0.5], "1"),
    Kind("v1.StrictInt", NUMBERS, "1"),
    Kind("v1.StrictStr", WORDS, '"a"'),
    Kind("v1.StrictBool", [True, 1], "False"),
    Kind("v1.Json[List[int]]", ["[1]", "[]", '["a"]']),
    Kind("datetime.datetime", ["2024-02-29T10:00:00Z", "2024-02-29 10:00", "2024-02-29"]),
    Kind("decimal.Decimal", [1, "1.5", "a"]),
    Kind("set[int]", [[1], [1, 1], ["a"]]),
]
LIMITED = [
    ("int", "ge=1, lt=5", NUMBERS),
    ("Optional[int]", "le=4", [*NUMBERS, None]),
    ("str", 'regex="a"', WORDS),
    ("str", 'pattern="^a"', WORDS),
    ("str", 'min_length=2, description="and so on..."', WORDS),
    ("Optional[str]", 'description="and so on..."', WORDS),
    ("List[int]", "max_items=1", [[], [1], [1, 2]]),
]


class V1Generator(Generator):
    def __init__(self, random):
        super().__init__(random, "pydantic")

    @property
    def source(self):
        return PRELUDE + "\n".join(self.lines) + "\n"

    def kind(self, depth):
        pick = self.random.choice
        if depth <= 0 or self.random.random() < 0.5:
            return pick(KINDS)
        return pick([self._container, self._container, self._enum, self._alias, self.model])(depth - 1)

    def _alias(self, depth):
        inner, name = self.kind(depth), next(self._names)
        self.lines.append(f"class {name}(GenericModel, Generic[T]):\n    item: T")
        return Kind(f"{name}[{inner.text}]", [{"item": value} for value in inner.values])

    def model(self, depth, name=None):
        kinds, body = {}, []
        names = self.random.sample(NAMES, self.random.choice([1, 1, 2, 3]))
        for field in names:
            line, kinds[field] = self._field(field, self.kind(depth))
            body.append(line)
        name = name or next(self._names)
        config = "\n        ".join(["class Config:", *self._config(names[0]), "pass"])
        self.lines.append("\n    ".join([f"class {name}(BaseModel):", *body, config]))
        fields = getattr(load(self.source), name).__fields__
        keyed = {(*[fields[field].alias] * 12, field): kind for field, kind in kinds.items()}
        return Kind(name, self._objects(keyed))

    def _config(self, field):
        options = [
            f"alias_generator = {self.random.choice(['to_camel', 'to_lower_camel'])}",
            "extra = Extra.forbid",
            "allow_population_by_field_name = True",
            "populate_by_name = True",
            "max_anystr_length = 4",
            f"fields = {{{field!r}: {self.random.choice(['other', {'exclude': True}])!r}}}",
        ]
        return self.random.sample(options, self.random.choice([0, 0, 1, 2]))

    def _field(self, name, kind):
        pick = self.random.choice
        text, limits, values = pick(LIMITED)
        check = f'\n    @validator("{name}", allow_reuse=True)\n    def check_{name}(cls, v):\n'
        whole = (
            f"\n    @root_validator(skip_on_failure=True, allow_reuse=True)\n    def all_{name}(cls, v):\n"
        )
        return pick(
            [
                *[(f"{name}: {kind.text}", kind)] * 4,
                (f"{name}: {kind.text} = {kind.default or '...'}", kind),
                (f"{name}: {kind.text} = None", kind._replace(values=[*kind.values, None])),
                (f'{name}: {kind.text} = Field({pick(["...", "None"])}, alias="{name}X")', kind),
                (f"{name}: {text} = Field({limits})", Kind(text, values)),
                (f"{name}: Annotated[{text}, Field({limits})]", Kind(text, values)),
                (f"{name} = {pick(['3', '-1.5', repr('a'), 'True', '[]', '{}'])}", Kind("", STRANGERS)),
                (f"{name}: int{check}        assert v != 6\n        return v", Kind("int", NUMBERS)),
                (
                    f"{name}: v1.StrictInt{whole}        assert v[{name!r}] > 1\n        return v",
                    Kind("", NUMBERS),
                ),
            ]
        )


def round_trip(model, value):
    """A list of what the library writes after it has read the value; empty if it refuses it."""
    try:
        return [json.loads(model.parse_raw(json.dumps(value)).json(by_alias=True))]
    except v1.ValidationError:
        return []
