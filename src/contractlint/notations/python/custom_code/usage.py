"""Which fields a function touches, of the model or the dict that it is given.

Only the plainest uses are told apart. Any other counts as one that may touch every field.
"""

from msgspec import Struct

from contractlint.ir import form
from contractlint.ir.form import (
    Assign,
    Call,
    Constant,
    Form,
    If,
    ListOf,
    Operation,
    While,
)
from contractlint.languages.python.idioms import (
    attribute_in,
    is_super_call,
    is_temporary,
    name_in,
    string_in,
)
from contractlint.notations.python.classes import Class
from contractlint.notations.python.custom_code.functions import Function, function_of
from contractlint.notations.python.custom_code.places import Place

_ASK_ABOUT_OBJECTS = ("isinstance", "hasattr", "type", "callable", "id", "print", "repr")
_ON_ATTRIBUTES = ("getattr", "setattr")
"""What JSON gives has no attributes, so with raw input these serve only other callers."""
_READ_ALL_KEYS = ("items", "keys", "values")
_CHANGE_A_KEY = ("pop", "setdefault")
_DICT_METHODS = frozenset(dir(dict))
_WHOLE_MODEL = ("model_dump", "model_dump_json", "dict", "json", "model_copy", "copy", "__dict__")
PASSES_INPUT_ON = ("__init__", "model_validate", "model_validate_json", "parse_obj", "parse_raw")


class Usage(Struct):
    read: set[str] = set()
    inspected: set[str] = set()
    """Those that are used for more than a comparison, or a test of presence or length."""
    changed: set[str] = set()
    assigned: list[tuple[str, Function, Form]] = []
    reads_any: bool = False
    changes_any: bool = False

    @property
    def touched(self) -> frozenset[str] | None:
        return None if self.reads_any or self.changes_any else frozenset(self.read | self.changed)

    def note_read(self, name: str, value: Place) -> None:
        self.read.add(name)
        if not _is_only_tested(value):
            self.inspected.add(name)


def attributes_used(function: Function, subject: str, model: Class) -> Usage:
    """What is used of an instance, also through the methods and properties that the function calls."""
    usage = Usage(reads_any=function.is_wrapped)
    pending, seen = [(function, subject)], {function}
    while pending:
        current, variable = pending.pop()
        for use in current.uses(variable):
            name = attribute_in(use.parent)
            if not name:
                usage.reads_any |= not use.is_returned and not _is_passed_to(
                    use, "isinstance", "type", "super"
                )
            elif (member := model.find(name)) and (method := function_of(member)):
                pending += [] if method in seen else [(method, method.receiver)]
                seen.add(method)
            elif value := use.outer.assigned_value:
                usage.changed.add(name)
                usage.assigned.append((name, current, value))
            else:
                usage.reads_any |= name in _WHOLE_MODEL
                usage.note_read(name, use.outer)
    return usage


def keys_used(function: Function, subject: str, handler: str = "") -> Usage:
    """What is used of a dict that the function returns, or passes on to `handler` or to `super()`."""
    usage = Usage(changes_any=function.is_wrapped)
    for use in function.uses(subject):
        match use.parent:
            case form.Member(key=Constant(value=str(key)), subscript=True):
                _note_item(usage, key, function, use.outer)
            case Operation(operator="delete", operands=(_, Constant(value=str(key)))):
                usage.changed.add(key)
                usage.note_read(key, use.outer)
            case form.Member(subscript=False):
                _note_method(usage, use.outer)
            case Operation(operator="in", operands=(sought, holder)) if holder is use.node:
                _note_presence_test(usage, string_in(sought))
            case _:
                usage.changes_any |= not _leaves_keys_alone(use, handler)
    return usage


def returns_only(function: Function, subject: str) -> bool:
    """Whether each `return` gives that variable."""
    return bool(function.results) and all(name_in(result) == subject for result in function.results)


def may_return(function: Function, subject: str) -> bool:
    """Whether some path gives that variable back."""
    return any(
        use.is_returned
        or (isinstance(use.parent, If) and use.parent.is_expression and use.parent.test is not use.node)
        for use in function.uses(subject)
    )


def only_tests(function: Function, subject: str) -> bool:
    """Whether all that it does with that variable is to compare it, count its items and return it."""
    return all(use.is_returned or _is_only_tested(use) for use in function.uses(subject))


def _note_item(usage: Usage, key: str, function: Function, item: Place) -> None:
    if value := item.assigned_value:
        usage.assigned.append((key, function, value))
    match item.parent:
        case Assign(target=target) if is_temporary(target) and target.span == item.node.span:
            pass  # It is the subject of a `match`.
        case Assign() | form.Member() | Operation(operator="delete" | "slice" | "elements" | "+=" | "|="):
            # What is inside the value may be changed here, or later under another name.
            usage.changed.add(key)
    usage.note_read(key, item)


def _note_method(usage: Usage, callee: Place) -> None:
    method, call = attribute_in(callee.node), callee.parent
    is_called = isinstance(call, Call) and call.callee is callee.node
    key = string_in(call.arguments[0]) if is_called and isinstance(call, Call) and call.arguments else None
    if method in _READ_ALL_KEYS or (method == "get" and key is None):
        usage.reads_any = True
    elif key is not None and method in ("get", *_CHANGE_A_KEY):
        usage.note_read(key, callee.outer)
        usage.changed.update([key] if method in _CHANGE_A_KEY else [])
    elif method in _DICT_METHODS:
        usage.changes_any = True


def _note_presence_test(usage: Usage, key: str | None) -> None:
    if key is None:
        usage.reads_any = True
    elif key:
        usage.read.add(key)


def _leaves_keys_alone(use: Place, handler: str) -> bool:
    if call := use.call_taking_it:
        is_harmless = name_in(call.callee) in (*_ASK_ABOUT_OBJECTS, *_ON_ATTRIBUTES, handler)
        return is_harmless or is_super_call(call, *PASSES_INPUT_ON)
    is_condition = isinstance(use.parent, If | While) and use.parent.test is use.node
    return is_condition or use.is_tested or use.is_returned


def _is_passed_to(value: Place, *functions: str) -> bool:
    call = value.call_taking_it
    return call is not None and name_in(call.callee) in functions


def _is_only_tested(value: Place) -> bool:
    # The list is as in `any([self.url, self.data])`.
    is_listed = isinstance(value.parent, ListOf) and value.outer.call_taking_it is not None
    return value.is_tested or is_listed or _is_passed_to(value, "len", "bool")
