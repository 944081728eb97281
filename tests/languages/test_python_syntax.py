"""Syntax that is newer than the running Python is read all the same, and each form knows its place."""

import pytest

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source
from contractlint.ir import form
from contractlint.languages.python.forms import Forms
from contractlint.languages.python.statements import split_statements


def first_of(text):
    return Forms(Source("m.py", text)), split_statements(text)[0]


def spelled(part):
    match part:
        case form.Constant():
            return part.value
        case form.Call(callee=form.Builtin(name=name), arguments=[value]):
            return f"<{name.removeprefix('builtins.')} {value.span.text}>"
    return f"<{part.span.text}>"


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ('f"/é/{row["id"]}"', ["/é/", '<row["id"]>']),
        (
            'f"{{a}}{b!r}{c:{width}.2f}{d=}{e != 1}"',
            ["{a}", "<repr b>", "<format c>", "<format d>", "<e != 1>"],
        ),
        ("f'{f'{inner}'}\\n\\N{BULLET}'", ["<f'{inner}'>", "\n•"]),
        ("rf'\\d{size}\\{more}'", ["\\d", "<size>", "\\", "<more>"]),
        ("('a'  # it's\n f\"{b}\"  # it's\n f'{c}' 'd')", ["a", "<b>", "<c>", "d"]),
        ('f"""a "\n{b  # }\n}"""', ['a "\n', "<b>"]),
        ("f'{ {1: 2}[1] }{(lambda: 3)()}'", ["<{1: 2}[1]>", "<(lambda: 3)()>"]),
    ],
)
def test_an_f_string(written, parts):
    forms, statement = first_of(f"text = {written}\n")
    assert list(map(spelled, forms.variable(statement, "text").value.parts)) == parts


@pytest.mark.parametrize("written", ['f"{a"', 'f"a}"', 'f"{}"', 'f"{a b}"', 'f"{a!x}"'])
def test_a_broken_f_string_is_unreadable(written):
    forms, statement = first_of(f"text = {written}\n")
    with pytest.raises(Unreadable, match="not valid Python"):
        forms.variable(statement, "text")


def test_type_parameters():
    forms, statement = first_of("class Page[**P, T: (int, str) = int](Base[T]): ...\n")
    header = forms.class_header(statement)
    first, second = header.type_parameters
    assert (first.name, second.name, second.default.span.text) == ("P", "T", "int")
    assert [part.span.text for part in (*second.bounds, *header.bases)] == ["int", "str", "Base[T]"]


def test_a_type_statement():
    forms, statement = first_of("type Pair[T] = tuple[T, T]\n")
    alias = forms.variable(statement, "Pair")
    assert (alias.value, alias.annotation.span.text, alias.type_parameters[0].name) == (
        None,
        "tuple[T, T]",
        "T",
    )


def test_a_body_with_newer_syntax_and_its_look_alikes():
    forms, statement = first_of(
        "def run[T](type: T):\n    type Id = int\n    try:\n        note = 'def f[' if (\n"
        '            type in [1]\n        ) else "f\'{"\n    except KeyError, ValueError:\n        pass\n'
    )
    parts = list(form.walk(forms.function(statement, False).body))
    names = [part.name for part in parts if isinstance(part, form.Name)]
    assert names == ["note", "type", "KeyError", "ValueError"]
    assert [part.value for part in parts if isinstance(part, form.Constant)] == [1, "def f[", "f'{"]
