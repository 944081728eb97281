"""Field paths survive a round trip, and no reference, however mangled, gives anything but a finding."""

import json
from random import Random

import pytest

from contractlint.comparing import show
from contractlint.core.errors import Unresolved
from contractlint.shapes.paths import Items, Values, Variant, format_path, parse_path
from tests.support import write_files

PIECES = [
    "a",
    "b",
    "Pet",
    "größe",
    ".",
    "[",
    "]",
    "[]",
    "=",
    '"',
    "\\",
    "*",
    " ",
    "/",
    "#",
    "0",
    "true",
    "~1",
    "\0",
]
PIECES += ["GET /pets", "::", "..", "%"]
FILES = {
    "a.json": json.dumps({"$defs": {"Pet": {"properties": {"a": {"type": "array"}}}}, "a": [1]}),
    "a.ts": "export interface Pet { a: string[] }\nexport const a = [1];",
    "a.py": "from typing import TypedDict\nclass Pet(TypedDict):\n    a: list[str]\n",
    "a.rs": "#[derive(Serialize)]\npub struct Pet { a: Vec<String> }",
    "a.go": 'package a\ntype Pet struct { A []string `json:"a"` }',
    "a.md": "# Pet\n\n| a | b |\n|---|---|\n| 1 | 2 |\n",
}


def noise(random, longest=6):
    return "".join(random.choices(PIECES, k=random.randint(1, longest)))


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("messages[].role", ("messages", Items(), "role")),
        ("[][type=wait].ms", (Items(), Variant("type", "wait"), "ms")),
        ('headers.*."a.b"[1]', ("headers", Values(), "a.b", Items(1))),
        ('[v=2][w="2"][ok=true]', (Variant("v", 2), Variant("w", "2"), Variant("ok", True))),
    ],
)
def test_paths(text, steps):
    assert parse_path(text) == steps
    assert format_path(steps) == text


def test_any_path_can_be_written_and_read_back():
    random = Random(1)
    for _ in range(3000):
        choices = [noise(random), Items(), Items(3), Values(), Variant(noise(random), noise(random))]
        path = tuple(random.choices(choices, k=random.randint(0, 4)))
        assert parse_path(format_path(path)) == path


def test_any_text_is_a_path_or_is_refused():
    random = Random(2)
    outcomes = set()
    for _ in range(3000):
        try:
            path = parse_path(noise(random))
        except Unresolved:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert parse_path(format_path(path)) == path
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("name", FILES)
def test_a_mangled_reference_gives_a_schema_or_a_finding(name, tmp_path):
    write_files(tmp_path, FILES)
    random = Random(name)
    for _ in range(150):
        schema, findings = show(
            str(tmp_path), f"{name}#{random.choice(['', 'Pet', 'Pet.'])}{noise(random, 3)}"
        )
        assert schema or findings
