"""What the Python reader does that a Markdown case cannot show: bytes, sizes, and what it leaves unparsed."""

import subprocess
import sys

import pytest

from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Type
from contractlint.evaluate.python.constants import result_of
from contractlint.ir.form import walk
from contractlint.languages.python.libraries import has_name
from contractlint.languages.python.modules import Modules
from contractlint.languages.table import open_module
from contractlint.notations.python import reader
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.stated import read_type
from contractlint.notations.references import Reference
from contractlint.project.checkout import Project
from contractlint.shapes.normal import normalize
from tests.support import assert_findings, findings_of, write_files

CONFIG = "contracts:\n  c: {declarations: [m.py#M.size], expect: {type: string}}\n"
MODEL = """\
from pydantic import BaseModel, \\
    Field
class M(BaseModel):
    'It holds a "#" and a (.'
    größe: str = Field("😀")
    名前: str; size: int
"""
HEAD = "from typing import *\nT = TypeVar('T')\n"


@pytest.mark.parametrize(
    "content",
    [
        MODEL.encode(),
        b"\xef\xbb\xbf" + MODEL.replace("\n", "\r\n").encode(),
        MODEL.replace("    ", "\t").rstrip().encode(),
    ],
    ids=["clean", "BOM and CRLF", "tabs and no last newline"],
)
def test_the_form_of_a_file_changes_nothing(content, tmp_path):
    (finding,) = findings_of(tmp_path, {"contractlint.yaml": CONFIG, "m.py": content})
    place = finding.locations[0]
    assert (finding.code, place.line) == ("type-drift", 6)
    assert content.decode().splitlines()[5][place.column - 1 :] == "int"


def field(annotation):
    return f"class M(TypedDict):\n    size: {annotation}\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (field("list[" * 5000 + "int" + "]" * 5000), "unreadable m.py"),
        (field("'" + "(" * 5000 + "'"), "unreadable m.py"),
        (field("-" * 50_000 + "1"), "unreadable m.py"),
        (field("a" + ".a" * 50_000), "unreadable m.py"),
        (field(" | ".join(["int"] * 900)), "type-drift m.py"),
        ("x = (\n" * 5000 + field("int"), "type-drift m.py"),
        (
            "A0 = int\n" + "".join(f"A{n + 1} = Union[A{n}, A{n}]\n" for n in range(300)) + field("A300"),
            "type-drift m.py",
        ),
        ("type G[T] = G[tuple[T, T]]\n" + field("G[int]"), "unreadable m.py"),
        (
            "".join(f"class C{n}(C{n + 1}): ...\n" for n in range(1500)) + field("C0"),
            "unreadable contractlint.yaml",
        ),
    ],
    ids=["brackets", "quoted", "signs", "dots", "bars", "unclosed", "shared", "growing", "bases"],
)
def test_extreme_input_ends_in_a_finding(body, expected, tmp_path):
    assert_findings(findings_of(tmp_path, {"contractlint.yaml": CONFIG, "m.py": HEAD + body}), [expected])


def test_only_the_statements_that_are_needed_are_parsed(tmp_path, monkeypatch):
    import libcst

    parsed, parse = [], libcst.parse_module
    monkeypatch.setattr(libcst, "parse_module", lambda code: parsed.append(code) or parse(code))
    source = (
        HEAD + "def other(): ...\n" + field("int") + "    def method(self): ...\nclass N(TypedDict): ...\n"
    )
    findings_of(tmp_path, {"contractlint.yaml": CONFIG, "m.py": source})
    assert parsed == ["class M(TypedDict): pass\n", "size: int\n"]


def test_symbols_are_the_types_and_schemas(tmp_path):
    source = HEAD + (
        "class M(TypedDict):\n    class Inner(TypedDict): ...\nclass Service: ...\nRole = Literal['a']\n"
        "NAMES = ['a']\nFIRST = NAMES[0]\nSCHEMA = {'type': 'object', 'properties': {}}\ndef run(): ...\n"
    )
    project = Project(str(write_files(tmp_path, {"m.py": source})))
    assert reader.symbols(project, "m.py") == ["M", "M.Inner", "Role", "SCHEMA"]


def test_the_span_of_a_method_has_its_decorators_and_body(tmp_path):
    source = "class A:\n    @cached\n    def run(self):\n        return 1\n    other = 2\n"
    project = Project(str(write_files(tmp_path, {"m.py": source})))
    span = reader.symbol_span(project, Reference("m.py", "A.run"))
    assert span.text == "@cached\n    def run(self):\n        return 1"


@pytest.mark.parametrize(
    "code",
    [
        "x = " + "lambda a, b: " * 60_000 + "1",
        'x = rf"{' + "-" * 60_000 + '1}"',
        'x = t"{' + "-" * 60_000 + '1}"',
        'x = f"{"" if ' + "-" * 60_000 + '1 else ""}"',
        "def x(a):\n  if a: pass\n" + "  elif(a): pass\n" * 60_000,
    ],
    ids=["lambda", "raw f-string", "t-string", "quotes in an f-string", "elif"],
)
def test_what_would_overflow_the_native_parser_is_refused(tmp_path, code):
    config = "contracts:\n  c: {expect: {enum: [1]}, declarations: [a.py#x]}\n"
    findings = findings_of(tmp_path, {"contractlint.yaml": config, "a.py": code})
    assert_findings(findings, ["unreadable a.py 'nested too deeply'"])


def test_each_piece_is_parsed_once_and_a_body_only_on_demand(tmp_path, monkeypatch):
    import libcst

    parsed, parse = [], libcst.parse_module
    monkeypatch.setattr(libcst, "parse_module", lambda code: parsed.append(code) or parse(code))
    source = "@staticmethod\ndef run(size: int = 1) -> str:\n    return 'done'\n"
    project = Project(str(write_files(tmp_path, {"m.py": source})))
    (definition,) = open_module(project, "m.py").outline()
    assert [parameter.name for parameter in definition.form.parameters] == ["size"]
    assert len(parsed) == 2
    assert not any("done" in code for code in parsed)
    assert "'done'" in [part.span.text for part in walk(definition.form.body)]
    assert result_of(project.service(Modules).get("m.py").lookup("run")) == "done"
    assert len(parsed) == 3


def test_listing_an_outline_does_not_import_the_parser(tmp_path):
    write_files(tmp_path, {"m.py": "class A(B):\n    size: int\ndef run(): ...\n"})
    program = (
        "import sys\n"
        "from contractlint.languages.table import open_module\n"
        "from contractlint.project.checkout import Project\n"
        "names = [entry.name for entry in open_module(Project(sys.argv[1]), 'm.py').outline()]\n"
        "print(names, 'libcst' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, str(tmp_path)], text=True)
    assert printed.strip() == "['A', 'run'] False"


def test_a_star_import_brings_every_scalar_that_is_known():
    dotted = (name.rpartition(".") for name in SCALARS if not name.startswith("builtins."))
    assert [name for library, _, name in dotted if not has_name(library, name)] == []


def test_a_stated_type_is_looked_up_in_the_class_around_it(tmp_path):
    source = (
        "Key = int\nclass View:\n    Key = str\n    def get(self, key: Key): ...\ndef get(key: Key): ...\n"
    )
    project = Project(str(write_files(tmp_path, {"m.py": source})))
    _, view, function = open_module(project, "m.py").outline()
    frame = project.service(Tracer).frame_of(function)
    stated = [entry.form.parameters[-1].annotation for entry in (view.form.definitions[-1], function)]
    assert [normalize(read_type(Type(written, frame)).reads).kinds for written in stated] == [
        {"string"},
        {"number"},
    ]
