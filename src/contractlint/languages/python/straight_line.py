"""Reads a function that has no branches: it only imports, assigns to locals, edits a dict and returns."""

from typing import TypeVar

from msgspec import Struct

from contractlint.ir.form import Assign, Call, Constant, Form, Function, Leave, Member, Name
from contractlint.languages.python.idioms import is_import, statements_in
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.scoped import ScopedForm

Scoped = TypeVar("Scoped", bound=ScopedForm)


class KeyEdit(Struct):
    """A statement that sets or removes one key of a dict, such as the function's `**kwargs`."""

    holder: str
    key: Form
    value: Form | None
    replaces: bool = True


class StraightLine(Struct):
    returned: Form
    assigned: set[str]
    edits: list[KeyEdit]


def straight_line(function: Definition) -> StraightLine | None:
    """None if it is no function, or does anything else."""
    if function.kind != "def" or not isinstance(function.form, Function):
        return None
    assigned: set[str] = set()
    edits: list[KeyEdit] = []
    for statement in statements_in(function.form.body):
        match statement:
            case Leave(label="return", value=Form() as value):
                return StraightLine(value, assigned, edits)
            case Assign(target=Name(name=name)):
                if not is_import(statement):
                    assigned.add(name)
            case Constant(value=str()):
                pass
            case Assign(target=Member(target=Name(name=name), key=key, subscript=True), value=value):
                edits.append(KeyEdit(name, key, value))
            case Call(
                callee=Member(target=Name(name=name), key=Constant(value="pop" | "setdefault" as method)),
                arguments=(key, default),
            ):
                edits.append(KeyEdit(name, key, default if method == "setdefault" else None, replaces=False))
            case _:
                return None
    return None


def returned_by(function: Definition, kind: type[Scoped]) -> Scoped | None:
    """What a function returns, if it does nothing else but import and assign to locals."""
    body = straight_line(function)
    return kind(function.module, body.returned) if body and not body.edits else None
