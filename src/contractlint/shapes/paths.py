"""Field paths such as `messages[].role` and `[type=wait].ms`."""

import json
import re
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.errors import Unresolved
from contractlint.documents.nodes import Json


class Items(Struct, frozen=True):
    """`[]`: an array's items; with an index, as in `[0]`, one place of a tuple."""

    index: int | None = None


class Values(Struct, frozen=True):
    """`*`: a map's values."""


class Variant(Struct, frozen=True):
    """`[tag=value]`: the members of a union whose field `tag` can be `value`. It does not descend."""

    tag: str
    value: Json


Step: TypeAlias = str | Items | Values | Variant
FieldPath: TypeAlias = tuple[Step, ...]

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_NAME = r'[^.\[\]"=]+'
_STEP = re.compile(
    rf"(?:^|\.)(?P<name>{_QUOTED}|{_NAME})|\.?\[(?P<index>[0-9]{{0,6}})\]"
    rf"|\.?\[(?P<tag>{_QUOTED}|{_NAME})=(?P<value>{_QUOTED}|[^\]\"]*)\]"
)
_NOT_TEXT = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,15})")


def parse_path(text: str) -> FieldPath:
    steps: list[Step] = []
    offset = 0
    while offset < len(text):
        found = _STEP.match(text, offset)
        if not found:
            hint = 'Write it as `a.b`, `a[].b` or `a[tag=value].b`; quote a name with dots, as in `"a.b"`.'
            raise Unresolved(f"`{text}` is not a field path: it goes wrong at `{text[offset:]}`", help=hint)
        offset = found.end()
        if found["name"]:
            steps.append(Values() if found["name"] == "*" else _unquote(found["name"]))
        elif found["tag"]:
            value = found["value"].strip()
            value = json.loads(value) if _NOT_TEXT.fullmatch(value) else _unquote(value)
            steps.append(Variant(_unquote(found["tag"].strip()), value))
        else:
            steps.append(Items(int(found["index"]) if found["index"] else None))
    return tuple(steps)


def format_path(path: FieldPath) -> str:
    parts = []
    for step in path:
        match step:
            case Items(index):
                parts.append(f"[{'' if index is None else index}]")
            case Values():
                parts.append(".*")
            case Variant(tag, value):
                is_bare = isinstance(value, str) and not re.search(r'[\]"]|^\s|\s$', value)
                text = value if is_bare and not _NOT_TEXT.fullmatch(value) else _quote(value)
                parts.append(f"[{_name(tag)}={text}]")
            case _:
                parts.append(f".{_name(step)}")
    return "".join(parts).removeprefix(".")


def _name(name: str) -> str:
    return name if name != "*" and name == name.strip() and re.fullmatch(_NAME, name) else _quote(name)


def _quote(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def _unquote(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text
