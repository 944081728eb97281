"""Which fields a function touches, of the model or the dict that it is given.

Only the plainest uses are told apart. Any other counts as one that may touch every field.
"""

import libcst as cst
from msgspec import Struct

from contractlint.languages.python.modules import Definition
from contractlint.notations.python.classes import Class
from contractlint.notations.python.functions import Ancestry, Function, function_of, is_super_call, string_in

_TESTS = (cst.Comparison, cst.ComparisonTarget, cst.If, cst.UnaryOperation, cst.BooleanOperation, cst.Assert)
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
    assigned: list[tuple[str, Function, cst.BaseExpression]] = []
    reads_any: bool = False
    changes_any: bool = False

    @property
    def touched(self) -> frozenset[str] | None:
        return None if self.reads_any or self.changes_any else frozenset(self.read | self.changed)

    def _note_read(self, name: str, around: Ancestry) -> None:
        self.read.add(name)
        if not _is_only_tested(around):
            self.inspected.add(name)


def attributes_used(function: Function, subject: str, model: Class) -> Usage:
    """Of an instance, through the methods and properties that it calls."""
    usage = Usage(reads_any=function.is_wrapped)
    pending, seen = [(function, subject)], {function}
    while pending:
        current, variable = pending.pop()
        for _, (parent, *around) in current.uses(variable):
            if not isinstance(parent, cst.Attribute):
                usage.reads_any |= not isinstance(parent, cst.Return) and not _asks_its_class(parent, *around)
                continue
            name = parent.attr.value
            member = model.find(name)
            if isinstance(member, Definition) and (method := function_of(member)):
                pending += [] if method in seen else [(method, method.receiver)]
                seen.add(method)
            elif isinstance(around[0], cst.AssignTarget) and isinstance(around[1], cst.Assign):
                usage.changed.add(name)
                usage.assigned.append((name, current, around[1].value))
            else:
                usage.reads_any |= name in _WHOLE_MODEL
                usage._note_read(name, tuple(around))
    return usage


def keys_used(function: Function, subject: str, handler: str = "") -> Usage:
    """Of a dict that the function returns, or passes on to `handler` or to the method that it overrides."""
    usage = Usage(changes_any=function.is_wrapped)
    for node, around in function.uses(subject):
        match around:
            case (cst.Subscript(slice=[index]), *outer) if (key := string_in(index)) is not None:
                _note_item(usage, key, function, tuple(outer))
            case (cst.Attribute(attr=method), *outer):
                _note_method(usage, method.value, tuple(outer))
            case (cst.ComparisonTarget(operator=cst.In() | cst.NotIn()), cst.Comparison(left=left), *_):
                key = string_in(left)
                usage.read.update([key] if key else [])
                usage.reads_any |= key is None
            case (cst.Arg(), cst.Call() as call, *_):
                usage.changes_any |= not _is_harmless_call(call, handler)
            case (parent, *_):
                is_whole_test = isinstance(parent, _TESTS) or getattr(parent, "test", None) is node
                usage.changes_any |= not (is_whole_test or isinstance(parent, cst.Return | cst.Lambda))
    return usage


def returns_only(function: Function, subject: str) -> bool:
    """Whether each `return` gives that variable."""
    if isinstance(function.node, cst.Lambda):
        results: list[cst.BaseExpression | None] = [function.node.body]
    else:
        results = [node.value for node, _ in function.nodes if isinstance(node, cst.Return)]
    return bool(results) and all(isinstance(node, cst.Name) and node.value == subject for node in results)


def may_return(function: Function, subject: str) -> bool:
    """Whether some path gives that variable back."""
    return any(
        isinstance(around[0], cst.Return | cst.IfExp) and getattr(around[0], "test", None) is not node
        for node, around in function.uses(subject)
    )


def only_tests(function: Function, subject: str) -> bool:
    """Whether all that it does with that variable is to compare it, count its items and return it."""
    return all(
        isinstance(around[0], cst.Return) or _is_only_tested(around) for _, around in function.uses(subject)
    )


def _note_item(usage: Usage, key: str, function: Function, around: Ancestry) -> None:
    match around:
        case (cst.AssignTarget(), cst.Assign(value=value), *_):
            usage.changed.add(key)
            usage.assigned.append((key, function, value))
        case (cst.Del() | cst.AugAssign() | cst.Subscript() | cst.Attribute() | cst.Assign(), *_):
            # What is inside the value may be changed here, or later under another name.
            usage.changed.add(key)
    usage._note_read(key, around)


def _note_method(usage: Usage, method: str, around: Ancestry) -> None:
    call = around[0]
    key = string_in(call.args[0].value) if isinstance(call, cst.Call) and call.args else None
    if method in _READ_ALL_KEYS or (method == "get" and key is None):
        usage.reads_any = True
    elif key is not None and method in ("get", *_CHANGE_A_KEY):
        usage._note_read(key, around[1:])
        usage.changed.update([key] if method in _CHANGE_A_KEY else [])
    elif method in _DICT_METHODS:
        usage.changes_any = True


def _is_harmless_call(call: cst.Call, handler: str) -> bool:
    name = call.func.value if isinstance(call.func, cst.Name) else None
    return name in (*_ASK_ABOUT_OBJECTS, *_ON_ATTRIBUTES, handler) or is_super_call(call, *PASSES_INPUT_ON)


def _asks_its_class(parent: cst.CSTNode, *around: cst.CSTNode) -> bool:
    match parent, around:
        case cst.Arg(), (cst.Call(func=cst.Name(value="isinstance" | "type" | "super")), *_):
            return True
    return False


def _is_only_tested(around: Ancestry) -> bool:
    match around:
        case (cst.Arg(), cst.Call(func=cst.Name(value="len" | "bool")), *_):
            return True
        case (cst.Element(), _, cst.Arg(), *_):  # As in `any([self.url, self.data])`.
            return True
    return bool(around) and isinstance(around[0], _TESTS)
