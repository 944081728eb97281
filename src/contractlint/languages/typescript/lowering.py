"""TypeScript and JavaScript statements, functions and declarations in the common form."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import YIELDED, Assign, Block, Constant, Form, If, Labelled, Leave, Name, Special
from contractlint.languages.syntax import child_of_type, children, first_error, text
from contractlint.languages.typescript.lowering_expressions import Expressions
from contractlint.languages.typescript.lowering_types import annotation_in, base_types, type_parameters
from contractlint.languages.typescript.modules import Declared
from contractlint.languages.typescript.tokens import name_of

_ERASED = frozenset(
    {"empty_statement", "debugger_statement", "type_alias_declaration", "interface_declaration"}
    | {"function_signature", "ambient_declaration", "import_statement"}
)
_HOISTED = ("function_declaration", "generator_function_declaration")
_COUNTDOWN = re.compile(r"let([\w$]+)(?::number)?=.+\.length-1;\1(?:>=0|>-1);(?:\1--|--\1|\1-=1)")


class Lowering(Expressions):
    def declaration(self, declared: Declared) -> Form:
        """The value of a top-level name."""
        node, span = declared.node, self.span(declared.node)
        if declared.kind == "enum":
            return self._enum(declared.merged or (node,))
        if declared.kind != "variable":
            return self.expression(node)
        value = node.child_by_field_name("value")
        if value is None:
            return form.Unsupported(span, f"`{declared.name}` is given no value here")
        if (name := node.child_by_field_name("name")) and name.type == "identifier":
            return self._damage(node) or self.expression(value)
        return Block(span, (self.statement(node), Name(span, declared.name)), scoped=True)

    def function(self, node: Node) -> form.Function:
        listed = node.child_by_field_name("parameters")
        found = children(listed) if listed else [self.field(node, "parameter")]
        found = [parameter for parameter in found if text(parameter.child_by_field_name("pattern")) != "this"]
        return form.Function(
            self.span(node),
            name_of(node.child_by_field_name("name")),
            tuple(self._parameter(parameter, index) for index, parameter in enumerate(found)),
            partial(self._body, node, found),
            text(node.child_by_field_name("return_type")).lstrip(": "),
            None if node.type == "arrow_function" else "this",
            node.type == "method_definition" and child_of_type(node, "get") is not None,
            self.decorators(_decorators_before(node)) if node.type == "method_definition" else (),
            annotation_in(self.file, node, "return_type"),
            type_parameters(self.file, node),
        )

    def _parameter(self, node: Node, index: int) -> form.Parameter:
        pattern = node.child_by_field_name("pattern") or node
        is_rest = pattern.type == "rest_pattern"
        pattern = children(pattern)[0] if is_rest else pattern
        name = text(pattern) if pattern.type == "identifier" else f"%{index}"
        value = node.child_by_field_name("value")
        return form.Parameter(
            self.span(node),
            name,
            value and self.expression(value),
            "rest" if is_rest else "plain",
            self.decorators(node.children_by_field_name("decorator")),
            node.type == "optional_parameter",
            annotation=annotation_in(self.file, node, "type"),
        )

    def _body(self, node: Node, parameters: list[Node]) -> Form:
        span, body = self.span(node), node.child_by_field_name("body")
        damage = self._damage(node)
        if damage or body is None:
            problem = damage or self.unsupported(node, "this function has no body that can be followed")
            return Leave(span, "return", problem)
        steps: list[Form] = []
        for index, written in enumerate(parameters):
            parameter = self._parameter(written, index)
            value: Form = Name(parameter.span, parameter.name)
            if parameter.default:
                value = form.Logical(parameter.span, "default", value, parameter.default)
            if parameter.default or parameter.name.startswith("%"):
                pattern = written.child_by_field_name("pattern") or written
                steps.append(
                    self.bind(children(pattern)[0] if parameter.kind == "rest" else pattern, value, "block")
                )
            if child_of_type(written, "accessibility_modifier", "readonly"):
                field = form.Member(span, Name(span, "this"), Constant(span, parameter.name))
                steps.append(Assign(span, field, Name(span, parameter.name)))
        if child_of_type(node, "*"):
            start = Assign(span, Name(span, YIELDED), form.ListOf(span, ()), "function")
            whole = form.Function(span, "", (), lambda: Block(span, tuple(self._statements(children(body)))))
            return Block(span, (*steps, start, form.Call(span, whole), Leave(span, "return", start.target)))
        if body.type == "statement_block":
            return Block(span, (*steps, *self._statements(children(body))))
        return Block(span, (*steps, Leave(self.span(body), "return", self.expression(body))))

    def _damage(self, node: Node) -> Form | None:
        damage = first_error(node)
        if damage is None:
            return None
        reason = "this is a syntax error, or syntax that is not supported"
        return form.Unsupported(self.span(damage), reason, partial(self.names_in, node))

    def class_of(self, node: Node) -> Form:
        members: dict[str, Form] = {}
        for member in children(node.child_by_field_name("body")):
            value = member if member.type == "method_definition" else member.child_by_field_name("value")
            if value and not child_of_type(member, "set"):
                members[name_of(member.child_by_field_name("name"))] = self.expression(value)
        fields = tuple(name for name, value in members.items() if _is_collection(value))
        exported = node.parent.children if node.parent and node.parent.type == "export_statement" else []
        return form.ClassOf(
            self.span(node),
            name_of(node.child_by_field_name("name")),
            self.bases(node),
            members,
            fields,
            self.decorators([*exported, *node.children]),
            base_types(self.file, node),
            type_parameters(self.file, node),
            partial(self.members, node),
        )

    def members(self, node: Node) -> list[form.Definition]:
        """The fields and methods of a class or an interface."""
        found = []
        for member in children(node.child_by_field_name("body")):
            name = member.child_by_field_name("name")
            if name is None or child_of_type(member, "set"):
                continue
            extent = self.span(member)
            kind: form.DefinitionKind
            lower: Callable[[], Form]
            if member.type == "method_definition":
                start = next(iter(_decorators_before(member)), member).start_byte
                extent = self.file.source.byte_span(start, member.end_byte)
                kind, lower = "function", partial(self.function, member)
            elif member.type in ("public_field_definition", "property_signature"):
                kind, lower = "variable", partial(self._field, member)
            else:
                continue
            is_static = child_of_type(member, "static") is not None
            found.append(
                form.Definition(name_of(name), kind, self.span(name), extent, lower, is_static=is_static)
            )
        return found

    def _field(self, node: Node) -> Form:
        value = node.child_by_field_name("value")
        return form.Variable(
            self.span(node),
            value and self.expression(value),
            self.decorators(node.children),
            annotation=annotation_in(self.file, node, "type"),
        )

    def _enum(self, nodes: tuple[Node, ...]) -> Form:
        """Each member is also a name for those after it."""
        span, parts = self.span(nodes[0]), []
        for node in nodes:
            if damage := self._damage(node):
                return damage
            following: Form = Constant(span, 0)
            for member in children(node.child_by_field_name("body")):
                key, given = member.child_by_field_name("name") or member, member.child_by_field_name("value")
                place = self.span(key)
                name = Name(place, name_of(key))
                value = self.expression(given) if given else form.Operation(place, "unary +", (following,))
                assigned = Assign(place, name, value, "block")
                parts.append(
                    form.Property(place, Constant(place, name.name), assigned, self.file.doc(member))
                )
                following = form.Operation(place, "+", (name, Constant(place, 1)))
        return Block(span, (form.RecordOf(span, tuple(parts)),), scoped=True)

    def _statements(self, nodes: list[Node]) -> Iterator[Form]:
        for node in sorted(nodes, key=lambda statement: statement.type not in _HOISTED):
            if node.type not in _ERASED:
                yield self.statement(node)

    def statement(self, node: Node, label: str = "") -> Form:
        span, parts = self.span(node), children(node)
        match node.type:
            case "expression_statement":
                return self._discarded(self.expression(parts[0]))
            case "statement_block":
                return Block(span, tuple(self._statements(parts)), scoped=True)
            case "lexical_declaration" | "variable_declaration":
                return Block(span, tuple(map(self.statement, parts)))
            case "variable_declarator":
                given = node.child_by_field_name("value")
                is_var = node.parent is not None and node.parent.type == "variable_declaration"
                value = self.expression(given) if given else Constant(span, Special.UNDEFINED)
                value.annotation = annotation_in(self.file, node, "type") or value.annotation
                bound = self.bind(self.field(node, "name"), value, "function" if is_var else "block")
                if isinstance(bound, Assign):
                    bound.only_declares = is_var and given is None
                return bound
            case "function_declaration" | "generator_function_declaration" | "class_declaration":
                return self.bind(self.field(node, "name"), self.expression(node), "block")
            case "enum_declaration":
                return self.bind(self.field(node, "name"), self._enum((node,)), "block")
            case "if_statement":
                otherwise = children(node.child_by_field_name("alternative"))
                then = self.statement(self.field(node, "consequence"))
                return If(
                    span,
                    self.part(node, "condition"),
                    then,
                    self.statement(otherwise[0]) if otherwise else None,
                )
            case "return_statement" | "throw_statement":
                return Leave(
                    span, node.type.removesuffix("_statement"), self.expression(parts[0]) if parts else None
                )
            case "break_statement" | "continue_statement":
                return Leave(
                    span, f"{node.type.removesuffix('_statement')} {text(parts[0]) if parts else ''}"
                )
            case "labeled_statement":
                name = text(parts[0])
                return Labelled(span, f"break {name}", self.statement(self.field(node, "body"), name))
            case "switch_statement":
                return Labelled(span, "break ", self._switch(node))
            case "try_statement":
                return self._try(node)
            case "for_statement" | "for_in_statement" | "while_statement" | "do_statement":
                return Labelled(span, "break ", self._loop(node, label))
            case kind if kind in _ERASED:
                return Block(span, ())
        return self.expression(node)

    def _discarded(self, lowered: Form) -> Form:
        if isinstance(lowered, form.Call):
            lowered.discarded = True
        elif isinstance(lowered, form.Logical):
            self._discarded(lowered.right)
        elif isinstance(lowered, If):
            for arm in filter(None, (lowered.then, lowered.otherwise)):
                self._discarded(arm)
        return lowered

    def _loop(self, node: Node, label: str) -> Form:
        span = self.span(node)
        body: Form = Labelled(span, "continue ", self.statement(self.field(node, "body")))
        body = Labelled(span, f"continue {label}", body) if label else body
        if node.type == "for_in_statement":
            source, item = self.part(node, "right"), self.temporary(span)
            if text(node.child_by_field_name("operator")) == "in":
                source = form.Operation(source.span, "keys", (source,))
            bound = self.bind(
                self.field(node, "left"), item, "block" if node.child_by_field_name("kind") else "existing"
            )
            return form.ForEach(span, item.name, source, Block(span, (bound, body)))
        start, given, step = (
            node.child_by_field_name(name) for name in ("initializer", "condition", "increment")
        )
        if counted := start and given and step and self._countdown(span, start, (given, step), body):
            return counted
        test = self.statement(given) if given and given.type != "empty_statement" else Constant(span, True)
        first = (self.statement(start),) if start else (body,) if node.type == "do_statement" else ()
        turn = Block(span, (body, self.expression(step))) if step else body
        return Block(span, (*first, form.While(span, test, turn)), scoped=True)

    def _countdown(self, span: Span, start: Node, rest: tuple[Node, Node], body: Form) -> Form | None:
        """`for (let i = list.length - 1; i >= 0; i--)` meets each index once, whatever the length."""
        head = ";".join("".join(text(part).split()).rstrip(";") for part in (start, *rest))
        found = _COUNTDOWN.fullmatch(head)
        if not found or form.SET + found[1] in body.mentions or len(children(start)) > 1:
            return None
        last = self.field(children(start)[0], "value")
        if text(last.child_by_field_name("operator")) != "-":
            return None
        count = self.part(last, "left")
        return form.ForEach(span, found[1], form.Operation(count.span, "countdown", (count,)), body)

    def _switch(self, node: Node) -> Form:
        """Cases that share a body become one test; a body runs on into the next."""
        span, subject = self.span(node), self.part(node, "value")
        held = self.temporary(subject.span)
        groups: list[tuple[list[Node | None], list[Form]]] = [([], [])]
        for case in children(node.child_by_field_name("body")):
            groups[-1][0].append(case.child_by_field_name("value"))
            groups[-1][1].extend(self._statements(case.children_by_field_name("body")))
            if groups[-1][1]:
                groups.append(([], []))
        bodies: list[Form] = []
        for _, steps in reversed(groups):
            runs_on = bodies and not (steps and _always_leaves(steps[-1]))
            bodies.insert(0, Block(span, (*steps, *bodies[:1]) if runs_on else tuple(steps)))
        chain = next((body for (tests, _), body in zip(groups, bodies, strict=True) if None in tests), None)
        for (tests, _), body in reversed(list(zip(groups, bodies, strict=True))):
            if tests and None not in tests:
                cases = [self.expression(test) for test in tests if test]
                test: Form = form.Operation(subject.span, "==", (held, cases[0]))
                for case_value in cases[1:]:
                    test = form.Logical(
                        subject.span, "or", test, form.Operation(subject.span, "==", (held, case_value))
                    )
                chain = If(span, test, body, chain)
        return Block(span, (Assign(span, held, subject, "block"), *([chain] if chain else ())), scoped=True)

    def _try(self, node: Node) -> Form:
        span = self.span(node)
        clause, final = node.child_by_field_name("handler"), node.child_by_field_name("finalizer")
        handlers = []
        if clause:
            error, pattern = self.temporary(span), clause.child_by_field_name("parameter")
            bound = (self.bind(pattern, error, "block"),) if pattern else ()
            body = Block(span, (*bound, self.statement(self.field(clause, "body"))))
            handlers.append(form.Handler(self.span(clause), None, error.name, body))
        body_of_final = final and self.statement(self.field(final, "body"))
        return form.Try(span, self.statement(self.field(node, "body")), tuple(handlers), final=body_of_final)


def _always_leaves(step: Form | None) -> bool:
    match step:
        case Block(steps=[*_, last]):
            return _always_leaves(last)
        case If():
            return _always_leaves(step.then) and _always_leaves(step.otherwise)
        case form.Try():
            return _always_leaves(step.body) and all(_always_leaves(caught.body) for caught in step.handlers)
    return isinstance(step, Leave)


def _decorators_before(method: Node) -> list[Node]:
    """The grammar makes a method's decorators its siblings."""
    found: list[Node] = []
    previous = method.prev_named_sibling
    while previous is not None and previous.type in ("decorator", "comment"):
        found.insert(0, previous)
        previous = previous.prev_named_sibling
    return [node for node in found if node.type == "decorator"]


def _is_collection(value: Form) -> bool:
    is_made = isinstance(value, form.Call) and getattr(value.callee, "name", "") in ("Map", "Set")
    return is_made or isinstance(value, form.ListOf | form.RecordOf)
