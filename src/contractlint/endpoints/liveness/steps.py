"""Follows a function through one script, a step at a time, to the code that may run it.

A value is followed with the `keys` that lead from it to the function: in `const api = { save() {} }` the
function is the variable `api` with the key `save`. So `api.load` is no use of it, and `api.save` is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, text
from contractlint.languages.typescript.statements import dotted_names
from contractlint.languages.typescript.tokens import name_of

Keys: TypeAlias = tuple[str, ...]
CALLED = "()"
"""The key that leads to what a function returns, or to an instance of a class."""


class _Method(str):
    """The key of a method of a class. Wherever its instance goes, it is called by this name."""


class Runs(NamedTuple):
    """The function can run if this place can."""

    node: SyntaxNode


class Value(NamedTuple):
    node: SyntaxNode
    keys: Keys = ()


class Variable(NamedTuple):
    name: SyntaxNode
    keys: Keys


class Export(NamedTuple):
    """The first key is the exported name."""

    keys: Keys


class Member(NamedTuple):
    """It is a member of an object that could not be followed, so whatever has its name may be it."""

    name: str


class Loaded(NamedTuple):
    """It runs when the file is loaded."""


Step: TypeAlias = Runs | Value | Variable | Export | Member | Loaded

_DECLARATIONS = ("function_declaration", "generator_function_declaration")
_FUNCTIONS = (*_DECLARATIONS, "arrow_function", "function_expression", "generator_function")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_TRANSPARENT = (
    *("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"),
    *("ternary_expression", "binary_expression", "spread_element", "instantiation_expression"),
)
_PASSING_ON = ("useCallback", "freeze", "assign", "reactive", "readonly", "markRaw", "toRefs", "storeToRefs")
_WRAPPERS = re.compile(
    r"memo|forwardRef|lazy|dynamic|observer|debounce|throttle|with[A-Z]\w+|define[A-Z]\w+|use\w*Mutation"
    r"|createAsyncThunk|createApi|injectEndpoints"
)
"""These only keep a function for later. Any other call may run it at once, as `setTimeout` does."""
_HOOKS_WITH_DEPENDENCIES = ("useMemo", "useCallback", "useEffect", "useLayoutEffect")
_METHOD_GROUPS = frozenset({"methods", "actions"})
_CALLED_BY_LIBRARIES = re.compile(
    r"on[A-Z_a-z]+|\w+Fn|ng[A-Z]\w+|component[A-Z]\w+|\w+Callback|can[A-Z]\w+|constructor|render|resolve"
    r"|intercept|transform|validate|run|execute|handler?|call|_call|init|load|fetcher|then|next|get|set"
)


def next_steps(step: Runs | Value) -> Iterator[Step]:
    if isinstance(step, Runs):
        hooks = _hooks_of(step.node)
        yield from hooks if hooks else (_holder(step.node),)
    elif step.node.type in (*_DECLARATIONS, *_CLASSES[:2]):
        yield from _declared(*step)
    elif step.node.type == "method_definition":
        yield from _member(step.node, name_of(child_in(step.node, "name")), step.keys)
    elif step.node.parent:
        yield from _given_to(step.node.parent, *step)


def bound_by(target: SyntaxNode, keys: Keys) -> Iterator[Step]:
    """Where a value goes that is assigned to a name or taken apart."""
    if target.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield Variable(target, keys)
    elif target.type in ("assignment_pattern", "object_assignment_pattern"):
        yield from bound_by(target.named_children[0], keys)
    elif target.type != "object_pattern" or not keys:
        yield from escaped(target, keys)
    else:
        for part in children(target):
            first = (part.named_children or [part])[0]
            if part.type == "rest_pattern":
                yield from bound_by(first, keys)
            elif name_of(first) == keys[0]:
                yield from bound_by(child_in(part, "value") or first, keys[1:])


def escaped(node: SyntaxNode, keys: Keys) -> Iterator[Step]:
    """Code that was not followed has the value. It may call a function, and so each of a plain object."""
    yield by_name(keys) or Runs(node)


def by_name(keys: Keys) -> Member | None:
    """The method of an instance, a store or a component is called by its name, unless a library knows it."""
    named = [key for key in keys if key != CALLED]
    if not named or _CALLED_BY_LIBRARIES.fullmatch(named[-1]):
        return None
    above = keys[: keys.index(named[-1])]
    if isinstance(named[-1], _Method):
        return Member(named[-1])
    if above[-1:] == (CALLED,) and above[:1] != ("endpoints",):
        return Member(named[-1])
    return Member(named[-1]) if _METHOD_GROUPS.intersection(above[-1:]) else None


def _holder(node: SyntaxNode) -> Step:
    """The function, class or component whose code holds a place."""
    while parent := node.parent:
        if parent.type in ("if_statement", "binary_expression") and _is_switched_off(parent, node):
            return Value(parent.children[0])
        if parent.type in (*_FUNCTIONS, "method_definition", *_CLASSES):
            return Value(parent)
        node = parent
    return Loaded()


def _is_switched_off(parent: SyntaxNode, part: SyntaxNode) -> bool:
    """As in `if (false)` or `false && <Panel />`."""
    if parent.type == "if_statement":
        return child_in(parent, "consequence") == part and text(child_in(parent, "condition")) == "(false)"
    return child_in(parent, "right") == part and text(parent)[:8] == "false &&"


def _declared(declaration: SyntaxNode, keys: Keys) -> Iterator[Step]:
    parent = declaration.parent
    if name := child_in(declaration, "name"):
        yield Variable(name, keys)
    if parent and parent.type == "export_statement" and child_of_type(parent, "default"):
        yield Export(("default", *keys))
    if child_of_type(declaration, "decorator") or (parent and child_of_type(parent, "decorator")):
        yield from escaped(declaration, keys)


def _member(member: SyntaxNode, name: str, keys: Keys) -> Iterator[Step]:
    """A method or a property, which other members may reach through `this`."""
    body = member.parent
    if body is None or body.parent is None:
        return
    owner = body.parent if body.type == "class_body" else body
    above = member.prev_named_sibling
    is_decorated = child_of_type(member, "decorator") or (above and above.type == "decorator")
    if is_decorated or name.startswith("[") or (body is not owner and _CALLED_BY_LIBRARIES.fullmatch(name)):
        yield Value(owner)
        return
    if body is owner or child_of_type(member, "static"):
        yield Value(owner, (name, *keys))
    else:
        yield Value(owner, (CALLED, _Method(name), *keys))
    if f"this.{name}" in text(body) or f"().{name}" in text(body):
        yield Member(name)


def _given_to(parent: SyntaxNode, node: SyntaxNode, keys: Keys) -> Iterator[Step]:
    first = parent.named_children[0] if parent.named_children else parent
    match parent.type:
        case _ if node.type == "shorthand_property_identifier":
            yield Value(parent, (text(node), *keys))
        case _ if node.type in ("false", "if"):
            pass
        case kind if kind in _TRANSPARENT or (kind == "await_expression" and keys):
            yield Value(parent, keys)
        case "object":
            yield Value(parent, keys)
        case "member_expression" | "nested_identifier":
            yield from _accessed(parent, text(parent.named_children[-1]), keys)
        case "subscript_expression" if node == first:
            key = parent.named_children[-1]
            is_fixed = key.type == "string"
            yield from _accessed(parent, name_of(key), keys) if is_fixed else [Value(parent, keys[1:])]
        case "call_expression" | "new_expression" if keys[:1] == (CALLED,) and keys[1:]:
            yield Value(parent, keys[1:])
        case "pair" | "public_field_definition" if node != first:
            yield from _member(parent, name_of(child_in(parent, "key") or child_in(parent, "name")), keys)
        case "variable_declarator" if node != first:
            yield from bound_by(first, keys)
        case "assignment_expression":
            yield from _assigned(first, keys) if node != first else ()
        case "return_statement" | "arrow_function":
            holder = _holder(node)
            yield Value(holder.node, (CALLED, *keys)) if isinstance(holder, Value) else holder
        case "export_statement":
            yield Export(("default", *keys))
        case "export_specifier":
            yield Export((name_of(parent.named_children[-1]), *keys))
        case "arguments" if parent.parent:
            yield from _passed(parent.parent, node, keys)
        case "array" if _lists_dependencies(parent):
            pass
        case "array":
            yield by_name(keys) or Value(parent)
        case "jsx_expression" if keys and text(parent.parent).startswith("value="):
            yield from escaped(node, (CALLED, *keys))  # A React context is as good as a hook's result.
        case "type_query":
            pass
        case _:
            yield from escaped(node, keys)


def _accessed(access: SyntaxNode, name: str, keys: Keys) -> Iterator[Step]:
    parent = access.parent
    if parent and parent.type == "assignment_expression" and parent.named_children[0] == access:
        return  # To set `Panel.displayName` is no use of `Panel`.
    if keys[:1] == (name,):
        yield Value(access, keys[1:])
    elif not keys or keys[0] == CALLED:
        yield from escaped(access, keys)


def _assigned(target: SyntaxNode, keys: Keys) -> Iterator[Step]:
    match dotted_names(target):
        case ("module", "exports", *names) | ("exports", *names) if names or keys:
            yield from (Export((*names, *keys)), Export(("default", *names, *keys)))
        case ("module", "exports"):
            yield Export(("default",))
        case (_,):
            yield Variable(target, keys)
        case _:
            name = text(child_in(target, "property"))
            yield from escaped(target, (CALLED, name, *keys) if name else keys)


def _lists_dependencies(array: SyntaxNode) -> bool:
    """A hook of React only compares what its second argument lists."""
    arguments = array.parent
    if arguments is None or arguments.type != "arguments" or arguments.named_children[0] == array:
        return False
    return _callee(arguments.parent) in _HOOKS_WITH_DEPENDENCIES


def _callee(call: SyntaxNode | None) -> str:
    is_call = call is not None and call.type in ("call_expression", "new_expression")
    return text(call.named_children[0]).rpartition(".")[2] if call and is_call else ""


def _passed(call: SyntaxNode, argument: SyntaxNode, keys: Keys) -> Iterator[Step]:
    """What a wrapper such as `memo` or `useMutation` gives stands for the function that it was given."""
    callee = _callee(call)
    if callee in _PASSING_ON:
        yield Value(call, keys)
    elif callee == "useMemo":
        yield Value(call, keys[1:])
    else:
        is_wrapper = _WRAPPERS.fullmatch(callee) or _callee(argument) == "lazy"
        yield by_name(keys) or (Value(call) if is_wrapper else Runs(call))


def _hooks_of(node: SyntaxNode) -> list[Member]:
    """RTK Query makes hooks of each member of `endpoints: build => ({ name: build.query(…) })`."""
    holder = _holder(node)
    if not (isinstance(holder, Value) and text(holder.node.parent).startswith("endpoints:")):
        return []
    while node.parent and node != holder.node:
        if node.parent.type == "pair" and _callee(node) in ("query", "mutation"):
            name = name_of(node.parent.named_children[0])
            hook = name[:1].upper() + name[1:]
            return list(map(Member, (name, f"use{hook}Query", f"useLazy{hook}Query", f"use{hook}Mutation")))
        node = node.parent
    return []
