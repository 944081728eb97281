"""A piece of Python from the cache is the one that parsing gives, wherever in its file it has moved."""

import re

import pytest
from msgspec import Struct

from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.languages.python import pieces
from contractlint.languages.python.outline import PythonModule
from contractlint.project.checkout import Project
from contractlint.project.derived import Derived
from tests.support import write_files

CODE = """
LIMIT: "int" = 1
RATE, FLAG, TEXT = 1.0, True, "%0t"
type Pair[T: (int, str)] = tuple[T, "list[T]"]
register(lambda first, *rest: first < LIMIT < len(rest))

@marked(1)
class Order[T](Base["Item"], total=False):
    title: Annotated["str", Field(max_length=LIMIT)] = f"{LIMIT!r} é"

    @staticmethod
    def made(value): ...

    def made(value): ...

    @property
    def lines(self) -> "list[Line]":
        def inner():
            yield from [part for part in super().lines() if part]
        first, *rest = inner()
        total: int = any(part.count for part in rest)
        with opened() as file:
            match file:
                case {"kind": kind}:
                    return kind

def broken():
    return 1 +
"""


def described(value, seen):
    """All that it holds. What stands twice is told by its number, and so is a temporary."""
    if isinstance(value, Span):
        return value.start, value.end
    if isinstance(value, tuple | list):
        return [described(item, seen) for item in value]
    if isinstance(value, str) and re.fullmatch(r"%[1-9]\d*t", value):
        return seen.setdefault(value, len(seen))
    if not isinstance(value, Struct):
        return "a function" if callable(value) else repr(value)
    if value in seen:
        return seen[value]
    seen[value] = len(seen)
    names = (*value.__struct_fields__, "body", "form", "definitions")
    return type(value), [described(getattr(value, name, None), seen) for name in names]


def read(folder, code, *, use_cache):
    project = Project(str(write_files(folder, {"a.py": code})), use_cache=use_cache)
    form.temporary(project.source("a.py").span())  # No later one is spelled as the text in `CODE` is.
    found = described(PythonModule(project, "a.py").outline(), {})
    project.service(Derived).save()
    return found


@pytest.fixture
def parsed(monkeypatch):
    texts, parse = [], pieces.Parser._parse

    def record(parser, code, *given):
        texts.append(code)
        return parse(parser, code, *given)

    monkeypatch.setattr(pieces.Parser, "_parse", record)
    return texts


def test_pieces_that_only_move_are_not_parsed_again(tmp_path, parsed):
    read(tmp_path, CODE, use_cache=True)
    moved = "# ü\n" + CODE.replace("\n\n", "\n\n\n")
    expected = read(tmp_path, moved, use_cache=False)
    parsed.clear()
    assert read(tmp_path, moved, use_cache=True) == expected
    assert read(tmp_path, moved, use_cache=True) == expected
    assert parsed == []


def test_only_the_piece_that_changed_is_parsed(tmp_path, parsed):
    read(tmp_path, CODE, use_cache=True)
    edited = CODE.replace("max_length", "min_length")
    expected = read(tmp_path, edited, use_cache=False)
    parsed.clear()
    assert read(tmp_path, edited, use_cache=True) == expected
    assert {code.partition(":")[0] for code in parsed} == {"title", "(str\n)\n"}


@pytest.mark.parametrize(
    "value", [str(2**70), r'"\ud800"', "1" * 5000, " | ".join(["A"] * 900)], ids=range(4)
)
def test_what_cannot_be_kept_is_parsed_each_time(tmp_path, value):
    code = f"def outer():\n    def inner():\n        return {value}\n"
    for _ in range(2):
        project = Project(str(write_files(tmp_path, {"a.py": code})), use_cache=True)
        [outer] = PythonModule(project, "a.py").outline()
        [returned] = [part for part in form.walk(outer.form) if isinstance(part, form.Leave)]
        assert returned.value.span.text == value
        project.service(Derived).save()
