"""The contents of object literals and lists, with what later statements add to them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.branches import is_dead
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.values import (
    Closure,
    Computed,
    Frame,
    Items,
    Literal,
    Origin,
    Record,
    Site,
    Text,
    Typed,
    alternatives,
    is_falsy,
    items_of,
    one_of,
    spread_out,
)
from contractlint.ir import form
from contractlint.ir.form import Form


class RecordEntry(Struct, eq=False):
    span: Span
    """Of its key."""
    sources: tuple[tuple[Form, Frame], ...]
    is_optional: bool = False
    """It is put there only under a condition."""

    @property
    def value(self) -> Origin:
        return one_of(self.span, (frame.trace(node) for node, frame in self.sources))


class Contents(Struct, eq=False):
    entries: dict[str, RecordEntry] = {}
    others: list[Origin] = []
    """What else is spread into it, or the keys that are not known. With none, `entries` is all."""

    def put(self, name: str, entry: RecordEntry) -> None:
        earlier = self.entries.get(name)
        if earlier and entry.is_optional:
            entry = RecordEntry(earlier.span, earlier.sources + entry.sources, earlier.is_optional)
        self.entries[name] = entry


def contents_of(record: Record) -> Contents:
    if "contents" not in record.__dict__:
        contents = record.__dict__["contents"] = Contents()
        for part in record.form.parts:
            if isinstance(part, form.Property):
                _put(contents, part.key, part.value, record.frame, is_optional=False)
            else:
                _spread(contents, record.frame.trace(part.value if isinstance(part, form.Spread) else part))
        _add_later_changes(contents, record)
    found: Contents = record.__dict__["contents"]
    return found


def stays_empty(entry: RecordEntry) -> bool:
    """It is a literal `[]` that no variable holds, as in `return {items: []}`, so nothing can fill it."""
    match entry.sources:
        case [(form.ListOf(items=()) as empty, Frame(code=form.Function()) as frame)]:
            flow = flow_of(frame.code)
            bound = (getattr(one, "value", None) for one in chain(flow.writes, *flow.binders.values()))
            if any(value and value.span.holds(empty.span) for value in bound):
                return False
            key = entry.span.text.strip("\"'")
            return not any(key in outer.code.span.text for outer in frame.callers() if outer is not frame)
    return False


def key_name(key: Origin) -> str | None:
    match alternatives(key):
        case [Literal(value=str() | int() as name)]:
            return str(name)
    return None


def list_of(node: form.ListOf, frame: Frame) -> Items:
    made = Items(node.span, tuple)
    made.list_items = partial(_list_items, made, node, frame)
    return made


def _list_items(made: Items, node: form.ListOf, frame: Frame) -> list[Origin]:
    items = spread_out(node.items, frame)
    for method, site in _method_calls(made, frame, ("push", "append", "insert", "unshift", "add", "extend")):
        added = site.positional[1:] if method == "insert" else site.positional
        items += [item for listed in added for item in items_of(listed)] if method == "extend" else added
    items += _pushed_by_callbacks(made, frame)
    for operation in flow_of(frame.code).operations:
        # This is how a comprehension or a generator fills its list.
        if operation.operator == "append" and _names(operation.operands[0], frame, made):
            items.append(frame.trace(operation.operands[1]))
    return items


def _pushed_by_callbacks(made: Items, frame: Frame) -> Iterator[Origin]:
    """As in `rows.forEach(row => list.push(…))`, but for pieces of text, which are joined in any number."""
    for function in flow_of(frame.code).functions:
        if ".push(" in function.span.text and isinstance(closure := frame.trace(function), Closure):
            inner = enter(closure)
            for _, site in _method_calls(made, inner, ("push",)):
                yield from (item for item in site.positional if not isinstance(item, Text))
            yield from _pushed_by_callbacks(made, inner)


def _put(contents: Contents, key: Form, value: Form, frame: Frame, *, is_optional: bool) -> None:
    name = str(key.value) if isinstance(key, form.Constant) else key_name(frame.trace(key))
    if name is None:
        contents.others.append(frame.trace(key))
    else:
        contents.put(name, RecordEntry(key.span, ((value, frame),), is_optional))


def _spread(contents: Contents, spread: Origin, *, is_optional: bool = False) -> None:
    """In `...(flag && {a})`, what is not a record adds nothing."""
    options = alternatives(spread)
    parts = [part for part in map(_spread_contents, options) if part is not None]
    if any(part is contents for part in parts):
        # In `row = {...row, name}` the variable held something else before.
        parts = [part for part in parts if part is not contents]
        contents.others.append(spread)
    elif len(parts) < len(options) and not (parts and _is_guarded(spread)):
        contents.others.append(spread)
    for part in parts:
        contents.others += part.others
    for name in dict.fromkeys(name for part in parts for name in part.entries):
        found = [part.entries[name] for part in parts if name in part.entries]
        may_lack = is_optional or len(found) < len(options) or any(entry.is_optional for entry in found)
        sources = tuple(source for entry in found for source in entry.sources)
        contents.put(name, RecordEntry(found[0].span, sources, may_lack))


def _is_guarded(spread: Origin) -> bool:
    return all(isinstance(option, Record | Literal) or is_falsy(option) for option in alternatives(spread))


def _spread_contents(option: Origin) -> Contents | None:
    match option:
        case Record():
            return contents_of(option)
        case Literal():
            return Contents()
        case Computed(operator="omit", operands=[whole, *keys]):
            rest = Contents()
            _spread(rest, whole)
            if rest.others:
                return None
            for key in keys:
                rest.entries.pop(key_name(key) or "", None)
            return rest
    return None


def _add_later_changes(contents: Contents, record: Record) -> None:
    for frame in _frames_that_see(record.frame):
        flow = flow_of(frame.code)
        for write in flow.writes:
            target = write.target
            if not (isinstance(target, form.Member) and _names(target.target, frame, record)):
                continue
            if frame.answers.get(write, True) and not is_dead(write, frame):
                is_optional = bool(flow.guards[write]) and write not in frame.answers
                _put(contents, target.key, write.value, frame, is_optional=is_optional)
        for method, owner, call in flow.method_calls:
            if method == "defineProperty" and owner.span.text == "Object":
                _define_property(contents, record, frame.site(call))
            elif method == "assign" and call.discarded and owner.span.text == "Object":
                _assign(contents, record, frame.site(call))
    for method, site in _method_calls(record, record.frame, ("update", "setdefault", "pop", "as_object_mut")):
        if method == "update" and site.frame.answers.get(site.form) is False:
            continue
        if method == "update":
            for given in (*site.positional, site.keywords):
                _spread(contents, given, is_optional=site.form in flow_of(site.frame.code).guards)
        else:
            contents.others.append(site.frame.trace(site.form))


def _assign(contents: Contents, record: Record, site: Site) -> None:
    if site.form.arguments and _names(site.form.arguments[0], site.frame, record):
        for given in site.positional[1:]:
            _spread(contents, given, is_optional=site.form in flow_of(site.frame.code).guards)
        # A callback may add more in the same way.
        adding = f"assign({site.form.arguments[0].span.text},"
        callbacks = (
            function for function in flow_of(site.frame.code).functions if adding in function.span.text
        )
        contents.others += map(site.frame.trace, callbacks)


def _define_property(contents: Contents, record: Record, site: Site) -> None:
    """A getter is held as its function, as one in the literal is."""
    match site.form.arguments:
        case [target, key, form.RecordOf(parts=parts)] if _names(target, site.frame, record):
            for part in parts:
                if isinstance(part, form.Property) and part.key.span.text in ("get", "value"):
                    _put(contents, key, part.value, site.frame, is_optional=False)


def _method_calls(made: Origin, home: Frame, methods: tuple[str, ...]) -> Iterator[tuple[str, Site]]:
    for frame in _frames_that_see(home):
        for method, target, call in flow_of(frame.code).method_calls:
            if method in methods and (_names(target, frame, made) or _is_list_at(target, frame, made)):
                yield method, frame.site(call)


def _is_list_at(node: Form, frame: Frame, made: Origin) -> bool:
    """As in `page["items"].append(item)`."""
    match node:
        case form.Member(target=form.Name() as owner, key=form.Constant()) if isinstance(made, Items):
            return isinstance(frame.trace(owner), Record | Typed) and made in alternatives(frame.trace(node))
    return False


def _frames_that_see(home: Frame) -> Iterator[Frame]:
    yield home
    if home.parent is None and home.definition:
        yield from home.tracer.neighbours(home.definition)


def _names(node: Form, frame: Frame, made: Origin) -> bool:
    return isinstance(node, form.Name) and made in alternatives(frame.trace(node))
