"""Which version of Pydantic a model is read as, and whether all that the libraries offer is accounted for."""

import inspect

import msgspec
import pydantic
import pytest
from pydantic import v1

from contractlint.notations.python import reader, table
from contractlint.notations.python.allowlist import KNOWN_CONFIG
from contractlint.notations.python.records import Record
from contractlint.notations.python.settings import Names
from contractlint.notations.python.table import family_with_base
from contractlint.notations.references import Reference
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.support import write_files

MODEL = "from pydantic import BaseModel\nclass M(BaseModel):\n    note: str | None\n"
LOCK = '[[package]]\r\nname = "pydantic"\r\nversion = "{}"\r\n'


@pytest.mark.parametrize(
    ("files", "major"),
    [
        ({}, 2),
        ({"uv.lock": LOCK.format("1.10.2"), "pyproject.toml": 'dependencies = ["pydantic>=1.8"]'}, 1),
        ({"pdm.lock": LOCK.format("2.9.0"), "requirements.txt": "fastapi==0.95.0"}, 2),
        ({"Pipfile.lock": '{"default": {"pydantic": {"hashes": [], "version": "==1.9.0"}}}'}, 1),
        ({"requirements/base.txt": "Pydantic[email]==1.10.2"}, 1),
        ({"requirements.txt": "fastapi==0.88.0"}, 1),
        ({"requirements.txt": "fastapi==0.110.0"}, 2),
        ({"requirements.txt": "fastapi>=0.88.0"}, 2),
        ({"pyproject.toml": 'dependencies = ["pydantic>=1.8", "click==1.0"]'}, 2),
        ({"poetry.lock": LOCK.format("1.10.2"), "app/requirements.txt": "pydantic>=2"}, 2),
        ({"app/m.py": MODEL.replace("BaseModel", "BaseSettings")}, 1),
    ],
)
def test_the_version_comes_from_the_nearest_evidence(files, major, tmp_path):
    project = Project(str(write_files(tmp_path, {"app/m.py": MODEL} | files)))
    declaration = reader.read(project, Reference("app/m.py", "M")).declaration
    assert judge(declaration.reads, {}).accepted == (major == 1)


def test_every_setting_of_pydantic_is_known():
    old = {name for name in vars(v1.BaseConfig) if not name.startswith("_")}
    assert (old | set(pydantic.ConfigDict.__annotations__)) - KNOWN_CONFIG == set()


def test_every_class_keyword_of_msgspec_is_known():
    members = inspect.getmembers(msgspec.structs.StructConfig)
    assert {name for name, _ in members if not name.startswith("_")} <= set(
        family_with_base("msgspec.Struct").class_keywords
    )


class ColumnsReader(Record):
    """The reader of a library that exists only in the test below. It sends its keys in upper case."""

    def _names(self, name, settings):
        return Names((name.upper(),), name.upper())


def test_a_new_library_needs_only_a_reader_and_a_row(tmp_path, monkeypatch):
    row = table.Family(reader=f"{__name__}:ColumnsReader", bases=("columns.Table",))
    monkeypatch.setattr(table, "FAMILIES", (*table.FAMILIES, row))
    source = "from columns import Table\nclass Base(Table):\n    id: int\nclass M(Base):\n    name: str\n"
    project = Project(str(write_files(tmp_path, {"m.py": source})))
    assert reader.symbols(project, "m.py") == ["Base", "M"]
    shape = reader.read(project, Reference("m.py", "M")).declaration.reads.force()
    assert (list(shape.fields), shape.extra) == (["ID", "NAME"], None)
