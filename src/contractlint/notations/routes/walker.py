"""Follows routers through JavaScript and Python in their common form: variables, imports, calls and loops.

It takes every branch, since a route that some deployment has is a route.
"""

from collections.abc import Callable, Hashable
from functools import partial

from msgspec.structs import astuple

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span, excerpt
from contractlint.evaluate import values
from contractlint.ir import form
from contractlint.ir.form import Assign, Call, ClassOf, Constant, Form, Function, Member, Name
from contractlint.notations.references import Reference
from contractlint.notations.routes import frameworks
from contractlint.notations.routes.frameworks import (
    MAY_HAVE_ROUTES,
    NAMES_A_ROUTER,
    ROUTER_METHODS,
    Invocation,
)
from contractlint.notations.routes.graph import Graph
from contractlint.notations.routes.model import Entry
from contractlint.notations.routes.things import (
    UNKNOWN_KEYS,
    Damaged,
    File,
    Foreign,
    Given,
    Handle,
    Item,
    Later,
    Names,
    Routine,
    Thing,
    forced,
    known,
    member,
)
from contractlint.shapes.model import Unknown

_MAX_STEPS = 2_000_000
_RESULT = "%result"


class Walker:
    def __init__(self, open_file: "Callable[[Walker, str], File]") -> None:
        self._open_file = open_file
        self._graph = Graph()
        self._modules: dict[str, Names] = {}
        self._top_level_calls: dict[Span, Item] = {}
        self._defined: list[Routine] = []
        self._running: list[Span] = []
        self._steps = self._branches = 0

    def routes(self, reference: Reference) -> list[Entry]:
        names = self.module(reference.path)
        target: Thing = self._named(names, reference.fragment) if reference.fragment else None
        origins: set[Hashable] = set() if isinstance(target, Routine) else {reference.path}
        # Nothing in the file may call `create_app` or `register(app)`, and its routes are still there.
        for routine in [target] if isinstance(target, Routine) else self._defined:
            span = routine.form.span
            is_unused = span.source.path == reference.path and span not in {*self._graph.dropped, *origins}
            if routine is target or (is_unused and MAY_HAVE_ROUTES.search(span.text)):
                origins.add(origin := "named" if routine is target else span)
                call = Invocation(span, "", [], {})
                result = self._within(origin, partial(self._run, routine, call, is_alone=True))
                target = forced(result) if routine is target else target
        if isinstance(target, Handle):
            return self._graph.routes_of(target.router, names.file.span)
        return self._graph.routes_from(origins, names.file.span)

    def module(self, path: str) -> Names:
        if path not in self._modules:
            file = self._open_file(self, path)
            names = self._modules[path] = Names(file)
            self._within(path, lambda: self._visit_all(file.statements, names))
            if any(isinstance(known(item.thing), Handle) for item in names.items.values()):
                for plugin in file.plugins():
                    self.module(plugin)
        return self._modules[path]

    def exported(self, path: str, expression: Form) -> Thing:
        names = self.module(path)
        return self._within(path, lambda: self._visit(expression, names).thing)

    def _named(self, names: Names, fragment: str) -> Handle | Routine:
        first, *rest = fragment.split(".")
        found = names.items[first].thing if first in names.items else names.file.imported(first)
        for key in rest:
            found = member(found, key)
        if isinstance(target := forced(found), Handle | Routine):
            return target
        hint = "" if first in names.items else suggestion(first, names.items)
        raise Unresolved(f"{names.file.span.source.path} has no router or function `{fragment}`{hint}")

    def _within(self, origin: Hashable, run: Callable[[], Thing]) -> Thing:
        outer = self._graph.origin, self._branches
        self._graph.origin, self._branches = origin, 0
        try:
            return run()
        finally:
            self._graph.origin, self._branches = outer

    def _visit_all(self, forms: list[Form], names: Names) -> Thing:
        """Gives the router among them, as in `test ? router : nothing`; failing that, the last thing."""
        things = [self._visit(each, names).thing for each in forms]
        return next(
            (each for each in things[::-1] if isinstance(each, Handle)), things[-1] if things else None
        )

    def _visit(self, node: Form, names: Names) -> Item:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Unreadable("too much code goes into building these routes", node.span)
        match node:
            case Name(name=name) if holder := names.holder(name):
                return Item(node, names, holder.items[name].thing)
            case Call() | Member():
                if names.parent or isinstance(node, Member):
                    return Item(node, names, self._chain(node, names))
                if node.span not in self._top_level_calls:
                    self._top_level_calls[node.span] = Item(node, names, self._chain(node, names))
                return self._top_level_calls[node.span]
            case Assign():
                return self._assign(node, names)
        return Item(node, names, self._thing(node, names))

    def _thing(self, node: Form, names: Names) -> Thing:
        match node:
            case Name(name=name):
                return Later(partial(names.file.imported, name))
            case Given(find=find):
                return Later(find)
            case Function() | ClassOf():
                self._defined.append(Routine(node, names))
                return self._defined[-1]
            case form.ListOf(items=parts):
                items = [self._visit(part, names) for part in parts]
                spread = (forced(i.thing) if isinstance(i.form, form.Spread) else None for i in items)
                return [
                    e for i, s in zip(items, spread, strict=True) for e in (s if isinstance(s, list) else [i])
                ]
            case form.RecordOf(parts=parts):
                return self._record(parts, names)
            case form.ForEach():
                for item in self._items(self._visit(node.source, names)):
                    turn = Names(names.file, names)
                    turn.items[node.name] = item
                    self._visit(node.body, turn)
                return None
            case form.Leave(label="return", value=Form() as value):
                holder, result = names.holder(_RESULT), self._visit(value, names)
                if holder and not isinstance(holder.items[_RESULT].thing, Handle):
                    holder.items[_RESULT] = result
                return None
            case Damaged():
                self._graph.add(self._graph.router(), Unknown(node.span, "a syntax error hides routes here"))
                return None
        is_branch = isinstance(node, form.If | form.Try | form.While)
        self._branches += is_branch
        inner = (
            Names(names.file, names, is_block=True) if isinstance(node, form.Block) and node.scoped else names
        )
        thing = self._visit_all(_parts(node), inner)
        self._branches -= is_branch
        return thing

    def _record(self, parts: tuple[Form, ...], names: Names) -> dict[str, Item]:
        record: dict[str, Item] = {}
        for part in parts:
            if isinstance(part, form.Property):
                item = self._visit(part.value, names)
                record |= {str(part.key.value): item} if isinstance(part.key, Constant) else {}
            elif isinstance(part, form.Spread):
                spread = forced(self._visit(part.value, names).thing)
                doubt = _unknown(part.span, names, f"the keys of {excerpt(part.span)} are not known")
                record |= spread if isinstance(spread, dict) else {UNKNOWN_KEYS: doubt}
        return record

    def _items(self, source: Item) -> list[Item]:
        """What a loop goes over; one unknown item if that cannot be told."""
        found, span = forced(source.thing), source.form.span
        value = source.value()
        is_list = isinstance(value, values.Sequence) and not value.gap
        if isinstance(found, list) and (
            not isinstance(value, values.Sequence) or len(found) == len(value.items)
        ):
            return found
        if is_list and isinstance(value, values.Sequence):
            return [
                Item(form.Made(span, partial(lambda each: each, item)), source.names) for item in value.items
            ]
        return [_unknown(span, source.names, f"the items of {excerpt(span)} are not known")]

    def _assign(self, node: Assign, names: Names) -> Item:
        item, target = self._visit(node.value, names), node.target
        if (
            isinstance(node.value, Call)
            and not _is_require(node.value)
            and NAMES_A_ROUTER.search(target.span.text)
        ):
            item.thing = forced(item.thing) or item.thing
        if isinstance(target, Member):
            owner = self._visit(target.target, names).thing
            if isinstance(owner, dict) and isinstance(target.key, Constant):
                owner[str(target.key.value)] = item
            return item
        holder = names if node.binding == "block" else names.outside_blocks
        if node.binding == "existing":
            holder = names.holder(target.name) or holder
        if self._branches and target.name in holder.items and not target.name.startswith("%"):
            doubt = _unknown(target.span, names, f"`{target.name}` depends on a condition")
            item = Item(doubt.form, names, item.thing)
        holder.items[target.name] = item
        return item

    def _chain(self, node: Form, names: Names) -> Thing:
        """A chain can be hundreds of calls long, so it is unrolled rather than recursed into."""
        links: list[Call | Member] = []
        while isinstance(node, Call | Member):
            links.append(node)
            node = node.callee if isinstance(node, Call) else node.target
        links.reverse()
        thing = self._visit(node, names).thing
        owner: Thing = None
        key: object = node.name if isinstance(node, Name) else ""
        for index, link in enumerate(links):
            if isinstance(link, Member):
                key = link.key.value if isinstance(link.key, Constant) else self._key(link.key, names)
                owner, thing = thing, member(thing, key)
                continue
            arguments = [self._visit(each, names) for each in link.arguments]
            # Handlers are never read, and other callbacks only where they are passed.
            self._graph.dropped.update(each.span for each in link.arguments if isinstance(each, Function))
            keywords = self._thing(link.keywords, names) if link.keywords else None
            after = links[index + 1] if index + 1 < len(links) else None
            call = Invocation(
                link.span,
                str(key),
                arguments,
                keywords if isinstance(keywords, dict) else {},
                is_decorator=isinstance(after, Call),
                is_followed=after is not None,
            )
            if isinstance(link.callee, Member):
                thing = self._call_method(Item(link.callee.target, names, owner), thing, call)
            elif (
                getattr(link.callee, "operator", "") == "super"
                and call.is_python
                and (holder := names.holder("this"))
            ):
                thing = frameworks.initialise(holder.items["this"].thing, call)
            elif _is_require(link):
                thing = Later(partial(names.file.required, str(link.arguments[0].value)))  # type: ignore[attr-defined]
            else:
                thing = self._call(thing, call)
            key = ""
        return thing

    def _key(self, key: Form, names: Names) -> object:
        return getattr(Item(key, names).value(), "value", "?")

    def _call_method(self, receiver: Item, callee: Thing, call: Invocation) -> Thing:
        name, first = call.name, call.argument(0)
        if name in ("forEach", "map") and first and isinstance(first.thing, Routine):
            for item in self._items(receiver) if MAY_HAVE_ROUTES.search(call.span.text) else ():
                self._run(first.thing, Invocation(call.span, "", [item], {}))
            return None
        if name in ("entries", "items") and isinstance(record := forced((first or receiver).thing), dict):
            return [_pair(key, item) for key, item in record.items()]
        if name == "as_view":
            return receiver.thing
        owner = forced(receiver.thing) if name in ROUTER_METHODS or name == "?" else receiver.thing
        if isinstance(owner, Handle):
            if name == "?":
                self._graph.add(owner.router, Unknown(call.span, "the method of this route cannot be read"))
            return frameworks.apply(self._graph, owner, call)
        is_stranger = name in ROUTER_METHODS and (owner is None or isinstance(owner, Foreign))
        if is_stranger and frameworks.looks_like_registration(receiver.form.span.text, call):
            handle = Handle(self._graph.router())
            if isinstance(receiver.form, Name) and (holder := receiver.names.holder(receiver.form.name)):
                holder.items[receiver.form.name].thing = handle
            return frameworks.apply(self._graph, handle, call)
        return self._call(callee, call)

    def _call(self, callee: Thing, call: Invocation) -> Thing:
        passed = [*call.arguments, *call.keywords.values()]
        # A callback that is written in place may be where the routes are set up.
        for item in call.arguments:
            if isinstance(item.form, Function) and MAY_HAVE_ROUTES.search(item.form.span.text):
                self._run(Routine(item.form, item.names), Invocation(call.span, "", [], {}))
        is_local = isinstance(callee, Routine) and MAY_HAVE_ROUTES.search(callee.form.span.text)
        result = Later(partial(self._within, self._graph.origin, partial(self._result, callee, call)))
        if (
            is_local
            or call.name in ("createRoute", *frameworks.CONSTRUCTORS)
            or any(map(_holds_router, passed))
        ):
            return result.found or result
        return result

    def _result(self, callee: Thing, call: Invocation) -> Thing:
        found = forced(callee)
        if isinstance(found, Routine):
            return self._run(found, call)
        call.name = found.name if isinstance(found, Foreign) and found.name else call.name
        if isinstance(found, Foreign) and call.name == "createApp" and not call.arguments:
            call.name = "Hono"  # From its `createFactory`.
        if made := frameworks.construct(self._graph, call):
            return made
        if isinstance(callee, Later) and callee.error:
            raise callee.error
        wrapped = (forced(item.thing) for item in call.arguments[:1] if found and not call.is_python)
        return next((each for each in wrapped if isinstance(each, Handle)), found and Foreign(""))

    def _run(self, routine: Routine, call: Invocation, *, is_alone: bool = False) -> Thing:
        """`is_alone` says that no code makes this call."""
        node = routine.form
        if node.span in self._running:
            return None
        if not is_alone:
            self._graph.dropped.add(node.span)
        self._running.append(node.span)
        branches, self._branches = self._branches, 0
        try:
            names = Names(routine.names.file, routine.names)
            if isinstance(node, ClassOf):
                return self._instance(node, names, call)
            self._bind(node, routine.this, names, call)
            self._visit(node.body, names)
            return names.items[_RESULT].thing
        finally:
            self._running.pop()
            self._branches = branches

    def _bind(self, function: Function, this: Item | None, names: Names, call: Invocation) -> None:
        names.items[_RESULT] = _unknown(function.span, names, "")
        arguments = [this, *call.arguments] if this and call.is_python else call.arguments
        for index, parameter in enumerate(function.parameters):
            given = arguments[index] if index < len(arguments) else call.keywords.get(parameter.name)
            if given is None and parameter.default:
                given = self._visit(parameter.default, names)
            if given is None:
                given = _unknown(parameter.span, names, f"`{parameter.name}` is a parameter")
                if NAMES_A_ROUTER.search(parameter.span.text.partition("<")[0]):
                    given.thing = Handle(self._graph.router())
            names.items[parameter.name] = Item(given.form, given.names, given.thing)

    def _instance(self, node: ClassOf, names: Names, call: Invocation) -> Thing:
        fields: dict[str, Item] = {}
        this = names.items["this"] = Item(node, names, fields)
        for base in node.bases:
            if isinstance(inherited := self._result(self._visit(base, names).thing, call), Handle):
                this.thing = inherited
            elif isinstance(inherited, dict):
                fields.update(inherited)
        for name, value in node.members.items():
            if isinstance(value, Function):
                self._defined.append(Routine(value, names, this))
                fields[name] = Item(value, names, self._defined[-1])
            else:
                fields[name] = self._visit(value, names)
        constructor = fields.get("constructor") or fields.get("__init__")
        if constructor and isinstance(constructor.thing, Routine) and constructor.names is names:
            self._run(constructor.thing, call)
        return this.thing


def _parts(node: Form) -> list[Form]:
    fields = (each for field in astuple(node) for each in (field if isinstance(field, tuple) else (field,)))
    return [] if isinstance(node, form.Unsupported) else [each for each in fields if isinstance(each, Form)]


def _unknown(span: Span, names: Names, reason: str) -> Item:
    return Item(form.Unsupported(span, reason), names)


def _pair(key: str, item: Item) -> Item:
    name = Item(Constant(item.form.span, key), item.names)
    return Item(form.ListOf(item.form.span, (name.form, item.form)), item.names, [name, item])


def _holds_router(item: Item) -> bool:
    is_named = isinstance(item.form, Name) and NAMES_A_ROUTER.search(item.form.name)
    thing = forced(item.thing) if is_named else known(item.thing)
    inner = [known(each.thing) for each in thing.values()] if isinstance(thing, dict) else []
    return any(isinstance(each, Handle) for each in (thing, *inner))


def _is_require(call: Call) -> bool:
    is_named = isinstance(call.callee, Name) and call.callee.name == "require"
    return is_named and len(call.arguments) == 1 and isinstance(call.arguments[0], Constant)
