import tomllib

import pytest

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source
from contractlint.documents.toml_nodes import parse_toml

DOCUMENT = '''\
# [not.a.table]
title = "a # b" # note
"quoted.\\u006bey" = 'lit\\'
a . b = 0x10
when = 1979-05-27 07:32:00Z
text = """
[inside] = "" \\""" ends with two"""""
list = [
  1, # ], one
  [2, 3],
  { x.y = "}", z = [] },
]

[[bin]]
name = "é"
[bin.extra]
on = true
[[ bin ]]
name = "second"
[[bin.parts]]
n = -1.5e3

[late.child]
[late]
k = 1
'''


@pytest.mark.parametrize(
    ("keys", "key_text", "text", "line"),
    [
        (["title"], "title", '"a # b"', 2),
        (["quoted.key"], '"quoted.\\u006bey"', "'lit\\'", 3),
        (["a", "b"], "b", "0x10", 4),
        (["when"], "when", "1979-05-27 07:32:00Z", 5),
        (["list", 1, 1], "3", "3", 10),
        (["list", 2, "x", "y"], "y", '"}"', 11),
        (["bin", 0, "extra", "on"], "on", "true", 17),
        (["bin", 1], "[[ bin ]]", "[[ bin ]]", 18),
        (["bin", 1, "parts", 0, "n"], "n", "-1.5e3", 21),
        (["late", "k"], "k", "1", 25),
    ],
)
def test_places(keys, key_text, text, line):
    node = parse_toml(Source("a.toml", DOCUMENT)).find(*keys)
    assert (node.key_span.text, node.span.text, node.span.locate().line) == (key_text, text, line)


def test_values_are_those_of_tomllib_with_dates_as_text():
    expected = tomllib.loads(DOCUMENT) | {"when": "1979-05-27T07:32:00+00:00"}
    assert parse_toml(Source("a.toml", DOCUMENT)).plain() == expected


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a = 1\nb = \n", 2, "Invalid value"),
        ("a = 1\n\na = 2\n", 3, "overwrite"),
        ('a = 1\nb = """open\n', 2, "Unterminated"),
        ("a = " + "[" * 5000, 1, "nested too deeply"),
    ],
    ids=["no value", "repeated key", "open string", "deep"],
)
def test_malformed(text, line, cause):
    with pytest.raises(Unreadable, match=cause) as raised:
        parse_toml(Source("a.toml", text))
    assert raised.value.span.locate().line == line
