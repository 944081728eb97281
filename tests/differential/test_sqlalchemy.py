"""Holds the reader of SQLAlchemy's models to the tables that the library makes of them."""

import random

import pytest

from contractlint.notations.databases.catalog import tables_at
from contractlint.notations.databases.rows import listed_strings
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.support import write_files

HEAD = """
import enum
from typing import Annotated, Literal, Optional
import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Short = Annotated[str, mapped_column(sa.String(3))]
class Role(enum.Enum):
    ADMIN = "admin"
    GUEST = "guest"
class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)
"""
TYPES = [
    ("str", ""),
    ("Short", ""),
    ("str", "sa.String(5)"),
    ("str", "sa.String(length=2)"),
    ("Role", ""),
    ("Role", "sa.Enum(Role)"),
    ("str", "sa.Enum('a', 'b', name='letters')"),
    ("Literal['a', 'b']", ""),
]


def column(pick, name):
    annotation, sql_type = pick(TYPES)
    annotation = pick(["{}", "Optional[{}]", "{} | None"]).format(annotation)
    arguments = [pick(["", f"'{name}_stored'"]), sql_type, pick(["", "nullable=True", "nullable=False"])]
    call = ", ".join(filter(None, arguments))
    forms = [f"{name}: Mapped[{annotation}] = mapped_column({call})", f"{name}: Mapped[{annotation}]"]
    return pick(forms + [f"{name} = sa.Column({call})", f"{name} = mapped_column({call})"] * bool(sql_type))


@pytest.mark.parametrize("seed", range(10))
def test_columns_are_those_of_the_library(tmp_path, seed):
    pick = random.Random(seed).choice
    body = "".join(f"    {column(pick, f'c{number}')}\n" for number in range(25))
    text = f"{HEAD}class Row(Base):\n    __tablename__ = 'rows'\n{body}"
    names = {"__name__": __name__}
    exec(text, names)
    write_files(tmp_path, {"models.py": text})
    table = next(one.table for one in tables_at(Project(str(tmp_path)), "models.py") if one.fragment == "Row")
    real = names["Row"].__table__.columns
    assert {column.stored_name for column in table.columns.values()} == {column.name for column in real}
    for ours in table.columns.values():
        theirs, line = real[ours.stored_name], ours.span.locate().source
        assert ours.is_nullable == theirs.nullable, line
        assert set(listed_strings(ours.stored_shape or ours.shape)) == set(
            getattr(theirs.type, "enums", ())
        ), line
        if not hasattr(theirs.type, "enums") and hasattr(theirs.type, "length"):
            for length in range(7):
                assert judge(ours.shape, "x" * length).accepted == (length <= (theirs.type.length or 9)), line
