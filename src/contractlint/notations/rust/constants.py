"""Evaluates the expressions that constants, statics and default functions are made of."""

import re

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Opaque
from contractlint.languages.rust.items import Item, RustModule
from contractlint.languages.rust.resolver import Target
from contractlint.languages.rust.tokens import STRINGS, macro_items, name_of, number_of, path_of, string_of
from contractlint.languages.syntax import child_of_type, children, text
from contractlint.notations.constant_lists import (
    MAX_EXPRESSION_DEPTH,
    Constant,
    Mapping,
    Row,
    arithmetic,
    not_evaluated,
    opaque,
    pairs_of,
)
from contractlint.notations.rust.builtins import call_library, call_macro, call_method, change
from contractlint.notations.rust.library import SerdeResolver
from contractlint.notations.rust.values import Instance, TypeDefault
from contractlint.project.checkout import Project

_MAX_STEPS = 300_000
_MAP_TYPE = re.compile(r"Map\s*<")
_WRAPPERS = ("parenthesized_expression", "reference_expression", "return_expression", "const_block")


class _Frame(Struct):
    module: RustModule
    owner: Item | None
    """What `Self` means."""
    variables: dict[str, Constant]


class Constants:
    def __init__(self, project: Project) -> None:
        self._resolver = project.service(SerdeResolver)
        self._values: dict[Item, Constant] = {}
        self._discriminants: dict[Item, int | None] = {}
        self._depth = self._steps = 0

    def of_item(self, item: Item) -> Constant:
        """Of a `const` or `static`, or what a function without parameters returns."""
        if item not in self._values:
            self._values[item] = opaque(item.span, f"`{item.name}` is defined by itself")
            value = self._run(item, [])
            declared = item.node.child_by_field_name("type") or item.node.child_by_field_name("return_type")
            if _MAP_TYPE.search(text(declared)) and (pairs := pairs_of(value)) is not None:
                value = Mapping(value.span, pairs)
            self._values[item] = value
        return self._values[item]

    def of_function(self, path: tuple[str, ...], holder: Item, span: Span) -> Constant:
        """What the function returns that an attribute of the type `holder` names."""
        try:
            return self._call_path(path, [], _Frame(holder.module, holder, {}), span)
        except InputError as error:
            return opaque(span, error.message)

    def of_expression(self, node: Node, function: Item, variables: dict[str, Constant]) -> Constant:
        """Of an expression in the body of a function."""
        owner = self._resolver.implemented(function.parent) if function.parent else None
        return self._value(node, _Frame(function.module, owner, variables))

    def instance(self, span: Span, owner: Item, rest: Constant | None = None) -> Instance:
        return Instance(span, owner, {}, self.discriminant, rest)

    def discriminant(self, variant: Item) -> int | None:
        if variant not in self._discriminants and variant.parent:
            number: int | None = -1
            for each in variant.parent.members:
                self._discriminants[each] = None
                if stated := each.node.child_by_field_name("value"):
                    content = self._value(stated, _Frame(each.module, each.parent, {})).content
                    number = content if isinstance(content, int) else None
                elif number is not None:
                    number += 1
                self._discriminants[each] = number
        return self._discriminants.get(variant)

    def _run(self, item: Item, arguments: list[Constant]) -> Constant:
        node = item.node
        body = node.child_by_field_name("value") or node.child_by_field_name("body")
        parameters = children(node.child_by_field_name("parameters"))
        names = [text(each.child_by_field_name("pattern")) or "self" for each in parameters]
        if body is None or node.has_error or len(names) != len(arguments):
            return opaque(item.span, f"`{item.name}` has no value that can be read")
        if child_of_type(node, "mutable_specifier"):
            return opaque(item.span, f"`{item.name}` is mutable")
        owner = self._resolver.implemented(item.parent) if item.parent else None
        return self._value(body, _Frame(item.module, owner, dict(zip(names, arguments, strict=True))))

    def _value(self, node: Node, frame: _Frame) -> Constant:
        span = frame.module.file.span(node)
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth > MAX_EXPRESSION_DEPTH or self._steps > _MAX_STEPS:
            return opaque(span, "this is too deep or too long to evaluate")
        self._depth += 1
        try:
            value = self._evaluate(node, frame, span)
        except InputError as error:
            return opaque(error.span or span, error.message)
        finally:
            self._depth -= 1
        return value or not_evaluated(span)

    def _evaluate(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        kind, part = node.type, node.child_by_field_name
        if kind in (*STRINGS, "char_literal"):
            return Constant(
                span, ord(string_of(node)[:1] or "\0") if text(node)[:2] == "b'" else string_of(node)
            )
        if kind in ("integer_literal", "float_literal"):
            return None if (number := number_of(node)) is None else Constant(span, number)
        if kind in ("boolean_literal", "unit_expression"):
            return Constant(span, {"true": True, "false": False}.get(text(node)))
        if kind in _WRAPPERS and children(node):
            return self._value(children(node)[-1], frame)
        if kind == "tuple_expression":
            return Row(span, [*self._values_in(node, frame)])
        if kind == "array_expression" and not part("length"):
            return Constant(span, [*self._values_in(node, frame)])
        if kind in ("identifier", "scoped_identifier", "self"):
            return self._named(path_of(node), frame, span)
        if kind in ("unary_expression", "binary_expression"):
            return self._arithmetic(node, frame, span)
        if kind == "type_cast_expression" and (inner := part("value")):
            value = self._value(inner, frame)
            if isinstance(value, Instance):
                return None if (number := self.discriminant(value.owner)) is None else Constant(span, number)
            return None if isinstance(value.content, float | bool | str) else value
        if kind == "field_expression" and (inner := part("value")):
            value = self._value(inner, frame)
            return value.field(name_of(part("field"))) if isinstance(value, Instance) else None
        if kind == "index_expression" and text(children(node)[-1]) == "..":
            return self._value(children(node)[0], frame)
        if kind == "closure_expression" and (inner := part("body")) and not children(part("parameters")):
            return self._value(inner, frame)
        compound = {
            "block": self._block,
            "call_expression": self._call,
            "struct_expression": self._struct,
            "match_expression": self._match,
            "macro_invocation": self._macro,
        }.get(kind)
        return compound(node, frame, span) if compound else None

    def _macro(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        tree = child_of_type(node, "token_tree")
        items = macro_items(tree) if tree else None
        if items is None or items.child_by_field_name("length"):
            return None
        name, arguments = path_of(node.child_by_field_name("macro"))[-1], self._values_in(items, frame)
        return self._format(arguments, frame, span) if name == "format" else call_macro(name, arguments, span)

    def _format(self, arguments: list[Constant], frame: _Frame, span: Span) -> Constant | None:
        """Only `{}` and `{name}`, of strings and integers."""
        template, rest = arguments[0].content if arguments else None, iter(arguments[1:])
        if not isinstance(template, str):
            return None
        parts = []
        for found in re.finditer(r"\{\{|\}\}|\{([^{}]*)\}|.", template, re.DOTALL):
            if found[1] is None:
                parts.append(found[0][0])
                continue
            value = self._named((found[1],), frame, span) if found[1] else next(rest, None)
            if value is None or type(value.content) not in (str, int):
                return None
            parts.append(str(value.content))
        return Constant(span, "".join(parts))

    def _values_in(self, node: Node | None, frame: _Frame) -> list[Constant]:
        return [self._value(item.node, frame) for item in Item.listed(frame.module, node)]

    def _target(self, path: tuple[str, ...], frame: _Frame, span: Span) -> Target:
        """Tuple and unit structs are values too, and variants can be reached through `Self`."""
        resolver = self._resolver
        if path[0] == "Self" and frame.owner:
            found = resolver.associated(frame.owner, path[1]) if len(path) == 2 else frame.owner
            return found or path
        try:
            return resolver.resolve(frame.module, path, "value", span)
        except InputError:
            if len(path) > 1 and path[-1] == "default":
                return ("std", "default")
            return resolver.resolve(frame.module, path, "type", span)

    def _named(self, path: tuple[str, ...], frame: _Frame, span: Span) -> Constant | None:
        if len(path) == 1 and path[0] in frame.variables:
            return frame.variables[path[0]]
        target = self._target(path, frame, span)
        if not isinstance(target, Item):
            return Constant(span, None) if target == ("std", "None") else None
        if target.kind in ("variant", "struct"):
            return self.instance(span, target)
        return self.of_item(target).at(span)

    def _arithmetic(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        values = self._values_in(node, frame)
        sign = next(child.type for child in node.children if not child.is_named)
        if len(values) == 1 and sign == "*":
            return values[0]
        return arithmetic(sign, values, span)

    def _block(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        frame = _Frame(frame.module, frame.owner, dict(frame.variables))
        statements = [item.node for item in Item.listed(frame.module, node)]
        for statement in statements:
            part = statement.child_by_field_name
            inner = children(statement)[0] if statement.type == "expression_statement" else statement
            name = part("pattern") or part("name")
            if name and name.type == "identifier" and (value := part("value")):
                frame.variables[name_of(name)] = self._value(value, frame)
            elif inner.type == "return_expression" or (
                statement == statements[-1] and not child_of_type(statement, ";")
            ):
                return self._value(inner, frame)
            elif statement.type != "empty_statement" and not self._changes(inner, frame):
                raise Unreadable("this statement cannot be evaluated", frame.module.file.span(statement))
        return None

    def _changes(self, call: Node, frame: _Frame) -> bool:
        """Carries out a statement such as `map.insert(key, value)`."""
        method = call.child_by_field_name("function")
        name = name_of(method.child_by_field_name("value")) if method else ""
        if method is None or name not in frame.variables:
            return False
        arguments = self._values_in(call.child_by_field_name("arguments"), frame)
        changed = change(frame.variables[name], text(method.child_by_field_name("field")), arguments)
        frame.variables[name] = changed or frame.variables[name]
        return changed is not None

    def _call(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        function = node.child_by_field_name("function")
        if function and function.type == "generic_function":
            function = function.child_by_field_name("function")
        arguments = self._values_in(node.child_by_field_name("arguments"), frame)
        if function is None or function.type != "field_expression":
            return self._call_path(path_of(function), arguments, frame, span)
        receiver = self._value(function.child_by_field_name("value") or function, frame)
        name = text(function.child_by_field_name("field"))
        if isinstance(receiver, Instance):
            if method := self._resolver.associated(receiver.owner.parent or receiver.owner, name):
                return self._run(method, [receiver, *arguments]).at(span)
            return receiver if name == "clone" else None
        return receiver if isinstance(receiver.content, Opaque) else call_method(receiver, name, arguments)

    def _call_path(
        self, path: tuple[str, ...], arguments: list[Constant], frame: _Frame, span: Span
    ) -> Constant:
        target = self._target(path, frame, span)
        if isinstance(target, Item):
            if target.kind in ("variant", "struct"):
                fields = {str(place): value for place, value in enumerate(arguments)}
                return Instance(span, target, fields, self.discriminant)
            return self._run(target, arguments) if arguments else self.of_item(target)
        if path[-1] == "default":
            return TypeDefault(span)
        value = call_library(target, arguments, span) if isinstance(target, tuple) else None
        return value or opaque(span, f"`{'::'.join(path)}` cannot be evaluated")

    def _struct(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        owner = self._target(path_of(node.child_by_field_name("name")), frame, span)
        if not isinstance(owner, Item):
            return None
        instance = self.instance(span, owner)
        for item in Item.listed(frame.module, node.child_by_field_name("body")):
            parts = children(item.node)
            value = self._value(parts[-1], frame) if parts else None
            if item.kind == "base_field_initializer":
                instance.rest = value
            elif value:
                instance.fields[name_of(item.node.child_by_field_name("field") or parts[-1])] = value
        return instance

    def _match(self, node: Node, frame: _Frame, span: Span) -> Constant | None:
        """Only over unit variants, as in an enum's `as_str`."""
        subject = self._value(node.child_by_field_name("value") or node, frame)
        for arm in children(node.child_by_field_name("body")) if isinstance(subject, Instance) else ():
            result = arm.child_by_field_name("value")
            for pattern in map(str.strip, text(arm.child_by_field_name("pattern")).split("|")):
                if result is None or re.search(r"\bif\b", pattern) or (pattern != "_" and pattern.islower()):
                    return None
                if isinstance(subject, Instance) and pattern.split("::")[-1] in ("_", subject.owner.name):
                    return self._value(result, frame)
        return None
