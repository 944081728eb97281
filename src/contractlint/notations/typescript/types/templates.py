"""Template literal types with open parts, such as `did:${string}`."""

import re
from collections.abc import Sequence

from contractlint.core.source import Span
from contractlint.notations.typescript.types.model import InferVariable, Template
from contractlint.shapes.model import Foreign, Number, Shape, String

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_INTEGER = r"-?[0-9]+"
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")


def template(span: Span, parts: Sequence[str | Shape]) -> Shape:
    joined: list[str | Shape] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        elif part != "":
            joined.append(part)
    if all(type(part) is String for part in joined):
        return String(span)
    return Template(span, patterns=(f"^{''.join(map(_pattern, joined))}$",), parts=tuple(joined))


def split_by_template(value: str, type_: Template) -> list[tuple[Shape, str]] | None:
    """The text that falls to each open part. Like the compiler, it takes the first place where text fits."""
    parts = list(type_.parts)
    for edge in (0, -1):
        if parts and isinstance(fixed := parts[edge], str):
            if not (value.endswith(fixed) if edge else value.startswith(fixed)):
                return None
            value = value.removesuffix(fixed) if edge else value.removeprefix(fixed)
            del parts[edge]
    pieces = []
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if isinstance(part, str):
            value = value.removeprefix(part)
            continue
        end = len(value) if following is None else value.find(following) if isinstance(following, str) else 1
        if not 0 <= end <= len(value) or not re.fullmatch(_pattern(part), value[:end]):
            return None
        pieces.append((part, value[:end]))
        value = value[end:]
    return pieces


def fits_template(value: object, type_: Template) -> bool:
    return isinstance(value, str) and split_by_template(value, type_) is not None


def _pattern(part: str | Shape) -> str:
    if isinstance(part, str):
        return _SPECIAL.sub(r"\\\g<0>", part)
    if isinstance(part, Number) or (isinstance(part, InferVariable) and isinstance(part.bound, Number)):
        return _NUMBER
    return _INTEGER if isinstance(part, Foreign) else r"[\s\S]*"
