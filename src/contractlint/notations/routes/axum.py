"""The routes of axum: `route`, `nest` and `merge`, through variables and the functions that build routers."""

import re
from collections.abc import Hashable, Iterator

from msgspec import Struct
from tree_sitter import Node

from contractlint.core.errors import InputError, Unreadable
from contractlint.documents.nodes import Opaque
from contractlint.ir import form
from contractlint.languages.rust.items import Item, RustModule
from contractlint.languages.rust.lowering import Lowering
from contractlint.languages.rust.resolver import Resolver
from contractlint.languages.rust.tokens import name_of, path_of
from contractlint.languages.syntax import children, first_error, text
from contractlint.notations.constant_lists import Constant
from contractlint.notations.references import Reference
from contractlint.notations.routes.graph import Graph, Mount, Router
from contractlint.notations.routes.model import ANY_METHOD, METHODS, Entry, Route, hidden_routes
from contractlint.notations.rust.constants import Constants
from contractlint.notations.rust.reader import symbol_span
from contractlint.project.checkout import Project
from contractlint.shapes.model import Unknown

_BUILDS_ROUTES = re.compile(r"\.\s*(?:(?:api_)?route|route_service|nest)\s*\(|\bRouter\b")
_MAX_CALL_DEPTH = 30
_MAX_CALLS = 20_000


class _Frame(Struct):
    function: Item
    routers: dict[str, Router] = {}
    others: "dict[str, tuple[Node, _Frame]]" = {}
    """Variables that hold something else, such as a path: the expression, and where it is evaluated."""
    returned: list[Router] = []


def routes(project: Project, reference: Reference) -> list[Entry]:
    reader = _Reader(project)
    tree = project.service(Resolver).tree
    within = symbol_span(project, reference) if reference.fragment else None
    module = tree.of_file(within.source.path if within else reference.path)
    origins: set[Hashable] = set()
    for function in _functions(tree.with_inline(module)):
        is_named = not within or within.start <= function.span.start < within.end
        if is_named and _BUILDS_ROUTES.search(text(function.node)):
            reader.graph.origin = function.node
            origins.add(function.node)
            reader.run(_Frame(function))
    return reader.graph.routes_from(origins, module.file.source.span())


def _functions(modules: Iterator[RustModule]) -> Iterator[Item]:
    """Not those that are compiled only for tests."""
    for module in modules:
        holder = module
        while holder.inline and holder.inline.attributes.is_compiled:
            holder = holder.inline.module
        for item in () if holder.inline else Item.listed(module, module.body):
            for member in item.members if item.node.type == "impl_item" else [item]:
                is_test = any(meta.name.endswith("test") for meta in member.attributes.all)
                if member.node.type == "function_item" and not is_test:
                    yield member


class _Reader:
    def __init__(self, project: Project) -> None:
        self.graph = Graph()
        self._resolver = project.service(Resolver)
        self._constants = project.service(Constants)
        self._running: list[Node] = []
        self._calls = 0

    def run(self, frame: _Frame) -> Router | None:
        function = frame.function
        self._calls += 1
        if self._calls > _MAX_CALLS or len(self._running) > _MAX_CALL_DEPTH:
            raise Unreadable("too many calls go into building these routes", function.span)
        self._running.append(function.node)
        last = self._visit(function.node.child_by_field_name("body"), frame)
        self._running.pop()
        router = self._either([*frame.returned, last])
        if damage := first_error(function.node):
            router = router or self.graph.router()
            self.graph.add(router, Unknown(function.module.file.span(damage), "this is a syntax error"))
        return router

    def _either(self, options: list[Router | None]) -> Router | None:
        """A route counts if any branch has it."""
        found = list(dict.fromkeys(filter(None, options)))
        if len(found) < 2:
            return next(iter(found), None)
        router = self.graph.router()
        for each in found:
            self.graph.add(router, Mount(each, ""))
        return router

    def _visit(self, node: Node | None, frame: _Frame) -> Router | None:
        if node is None or node.type == "function_item":
            return None
        part = node.child_by_field_name
        match node.type:
            case "identifier" | "self":
                return frame.routers.get(name_of(node))
            case "call_expression":
                return self._chain(node, frame)
            case "let_declaration" | "assignment_expression" | "const_item":
                name, value = part("pattern") or part("left") or part("name"), part("value") or part("right")
                if router := self._visit(value, frame):
                    frame.routers[name_of(name)] = router
                elif value:
                    frame.others = frame.others | {
                        name_of(name): (value, _Frame(frame.function, {}, frame.others))
                    }
                return None
            case "return_expression":
                frame.returned += filter(None, [self._visit(child, frame) for child in children(node)])
                return None
            case "block":
                results = [self._visit(each.node, frame) for each in Item.listed(frame.function.module, node)]
                return results[-1] if results and not text(children(node)[-1]).endswith(";") else None
        return self._either([self._visit(child, frame) for child in children(node)])

    def _chain(self, node: Node, frame: _Frame) -> Router | None:
        """A chain can be hundreds of calls long, so it is unrolled rather than recursed into."""
        start, links = _unroll(node)
        router = self._call(start, frame) if start.type == "call_expression" else self._visit(start, frame)
        for name, arguments in links:
            word = text(name)
            if len(arguments) == 2 and word in ("route", "api_route", "route_service"):
                router = router or self._adopt(start, frame)
                for entry in self._entries(word, arguments, frame):
                    self.graph.add(router, entry)
            elif (len(arguments), word) == (2, "nest") or (router and (len(arguments), word) == (1, "merge")):
                router = router or self._adopt(start, frame)
                inner = self._visit(arguments[-1], frame) or self._adopt(arguments[-1], frame, is_needed=True)
                self.graph.add(
                    router, Mount(inner, self._path(arguments[0], frame) if word == "nest" else "")
                )
            else:
                inners = list(filter(None, [self._visit(argument, frame) for argument in arguments]))
                if router and inners and word in ("nest_service", "fallback_service"):
                    prefix = self._path(arguments[0], frame) if word == "nest_service" else ""
                    self.graph.add(router, Mount(inners[-1], prefix))
                if not router and text(start) == "self" and len(links) == 1:
                    router = self._invoke(("Self", word), [start, *arguments], frame)
        return router

    def _adopt(self, node: Node, frame: _Frame, *, is_needed: bool = False) -> Router:
        """A router that comes from somewhere unknown. One that is only added to may be a parameter."""
        router = self.graph.router()
        if node.type == "identifier":
            frame.routers[name_of(node)] = router
        if is_needed:
            span = frame.function.module.file.span(node)
            self.graph.add(router, hidden_routes(span, is_third_party=self._is_third_party(node, frame)))
        return router

    def _is_third_party(self, node: Node, frame: _Frame) -> bool:
        start = _unroll(node)[0]
        path = path_of(start.child_by_field_name("function"))
        try:
            target = self._resolver.resolve(frame.function.module, path, "value", None)
        except InputError:
            return False
        return isinstance(target, tuple)

    def _call(self, node: Node, frame: _Frame) -> Router | None:
        path = path_of(node.child_by_field_name("function"))
        if len(path) > 1 and path[-2].endswith("Router") and path[-1] in ("new", "default"):
            return None if path[-2] == "MethodRouter" else self.graph.router()
        return self._invoke(path, children(node.child_by_field_name("arguments")), frame)

    def _invoke(self, path: tuple[str, ...], arguments: list[Node], frame: _Frame) -> Router | None:
        passed = [self._visit(argument, frame) for argument in arguments]
        function = self._function(path, frame, "Router")
        if function is None or function.node in self._running:
            return self._either(passed) if path[-1:] in (("Ok",), ("Some",)) else None
        inner = _Frame(function)
        parameters = children(function.node.child_by_field_name("parameters"))
        for parameter, argument, router in zip(parameters, arguments, passed, strict=False):
            name = name_of(parameter.child_by_field_name("pattern"))
            if router:
                inner.routers[name] = router
            else:
                inner.others[name] = (argument, _Frame(frame.function, {}, frame.others))
        self.graph.dropped.add(function.node)
        return self.run(inner)

    def _function(self, path: tuple[str, ...], frame: _Frame, returning: str) -> Item | None:
        holder = frame.function.parent
        try:
            if path[:1] == ("Self",) and holder:
                target: object = holder.member(path[-1])
            else:
                target = self._resolver.resolve(frame.function.module, path, "value", None)
        except InputError:
            return None
        if isinstance(target, Item) and returning in text(target.node.child_by_field_name("return_type")):
            return target
        return None

    def _entries(self, word: str, arguments: list[Node], frame: _Frame) -> list[Entry]:
        span = frame.function.module.file.span
        path = self._path(arguments[0], frame)
        methods = [ANY_METHOD] if word == "route_service" else self._methods(arguments[1], frame, 0)
        if isinstance(path, Unknown):
            return [path]
        if not methods:
            return [Unknown(span(arguments[1]), f"the methods of the route `{path}` cannot be read")]
        return [Route(method, path, span(arguments[0])) for method in methods]

    def _methods(self, node: Node, frame: _Frame, depth: int) -> list[str]:
        """Of `get(a).post(b)`; none if any part is not understood."""
        start, links = _unroll(node)
        found = [method for name, arguments in links for method in _methods_of(text(name), arguments)]
        path = path_of(start.child_by_field_name("function"))
        first = _methods_of("".join(path[-1:]), children(start.child_by_field_name("arguments")))
        if first or path[-2:] == ("MethodRouter", "new") or depth > _MAX_CALL_DEPTH:
            return first + found
        if name_of(start) in frame.others:
            first = self._methods(*frame.others[name_of(start)], depth + 1)
        elif function := self._function(path, frame, "MethodRouter"):
            body = children(function.node.child_by_field_name("body"))
            first = self._methods(body[-1], _Frame(function), depth + 1) if body else []
        return first and first + found

    def _path(self, node: Node, frame: _Frame) -> str | Unknown:
        value = self._constant(node, frame)
        if isinstance(value.content, str):
            return value.content
        cause = f": {value.content.reason}" if isinstance(value.content, Opaque) else ""
        return Unknown(frame.function.module.file.span(node), f"this path cannot be read{cause}")

    def _constant(self, node: Node, frame: _Frame) -> Constant:
        names = set(re.findall(r"\w+", text(node))) & frame.others.keys()
        variables = {name: self._constant(*frame.others[name]) for name in names}
        span = frame.function.module.file.span(node)
        known = tuple(
            form.Assign(span, form.Name(span, name), form.Constant(span, value.content), "block")
            for name, value in variables.items()
        )
        lowered = Lowering(frame.function.module.file).expression(node)
        return self._constants.of_expression(form.Block(span, (*known, lowered)))


def _unroll(node: Node) -> tuple[Node, list[tuple[Node | None, list[Node]]]]:
    """What a chain of method calls starts from, and the name and arguments of each call."""
    links = []
    while node.type == "call_expression" and (function := node.child_by_field_name("function")):
        if function.type == "generic_function":
            function = function.child_by_field_name("function") or function
        if function.type != "field_expression":
            break
        links.append((function.child_by_field_name("field"), children(node.child_by_field_name("arguments"))))
        node = function.child_by_field_name("value") or function
    return node, links[::-1]


def _methods_of(name: str, arguments: list[Node]) -> list[str]:
    word = re.sub(r"_(?:service|with)$", "", name).upper()
    if word == "ON" and arguments:
        return [each for each in re.findall(r"\w+", text(arguments[0])) if each in METHODS]
    return [ANY_METHOD] if word == "ANY" else [word] if word in METHODS else []
