"""Library functions that tracing goes through: they only pass a value on, or put a string together."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.loading import imported_by_builtin, imported_module, module_attribute
from contractlint.evaluate.origins.prefixes import pattern_test, starts_with, without_start
from contractlint.evaluate.origins.promises import resolved
from contractlint.evaluate.origins.queries import closures, is_from, is_from_under, only, spellings, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.rust_summaries import summarize_rust
from contractlint.evaluate.origins.state import is_derived, reactive, reference, use_context, use_state
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Element,
    Entries,
    Given,
    Items,
    Library,
    Literal,
    Origin,
    Record,
    Site,
    Text,
    alternatives,
    items_of,
    one_of,
    spread_out,
)
from contractlint.ir import form
from contractlint.languages.table import language_of

Summary: TypeAlias = Callable[[Site], Origin | None]
"""Gives None for arguments that it knows nothing about."""
_DOUBLED_SLASHES = re.compile(r"/(?:\(\[\^:\](?:\\/)?\)|\(\?<!:\))?(?:\\/){1,2}(?:\+|\{2,\})?/g?")

_ROUTE_PARAMETERS = re.compile(r"/\(?(?::|\\?\{)\(.*/g")
_OUTER_SLASHES = re.compile(r"/\(?\^\\/[+*]?\)?\|\(?\\/[+*]?\$\)?/g")


def summarize(callee: Origin, site: Site) -> Origin | None:
    language = language_of(site.span.source.path)
    if language and language.name == "rust" and (passed_on := summarize_rust(callee, site)):
        return passed_on
    if isinstance(callee, Library) and callee.name in FUNCTIONS:
        return FUNCTIONS[callee.name](site)
    if isinstance(callee, Attribute) and callee.name in METHODS:
        return METHODS[callee.name](callee.owner, site)
    return None


def _first(site: Site) -> Origin | None:
    return site.argument(0)


def _second(site: Site) -> Origin | None:
    return site.argument(1)


def _escaped(site: Site) -> Origin | None:
    """It is one segment or one value, so a text that would be read as more is left unknown."""
    text = site.argument(0)
    parts = (part for way in (spellings(text) if text else ()) for part in way)
    may_be_more = any(
        re.search(r"[/?#&\s]", part) if isinstance(part, str) else is_derived(part) for part in parts
    )
    return None if may_be_more else text


def _quoted(site: Site) -> Origin | None:
    """Python leaves slashes alone unless it is told otherwise."""
    return _escaped(site) if string(site.argument(1, "safe")) == "" else site.argument(0)


def _callback_result(site: Site) -> Origin | None:
    results = [result_of(closure, Given(()), site.frame) for closure in closures(site.argument(0))]
    return one_of(site.span, results) if results else None


def _transaction(owner: Origin, site: Site) -> Origin | None:
    """An ORM runs a list of queries, or calls a function with a client like the one that it has."""
    # `owner` is only one of its values, where the client may have been kept from an earlier run.
    client = site.frame.trace(site.form.callee.target) if isinstance(site.form.callee, form.Member) else owner
    if not is_from_under(client, "@prisma/client", "drizzle-orm/"):
        return None
    results = [result_of(closure, Given([client]), site.frame) for closure in closures(site.argument(0))]
    return one_of(site.span, results) if results else site.argument(0)


def _injected(site: Site) -> Origin | None:
    named = [option for option in alternatives(site.argument(0)) if isinstance(option, Class | Library)]
    return instance_of(named[0]) if named else None


def _merged(site: Site) -> Origin | None:
    spreads = tuple(form.Spread(argument.span, argument) for argument in site.form.arguments)
    return Record(site.span, form.RecordOf(site.span, spreads + site.keywords.form.parts), site.frame)


def _copied(owner: Origin, site: Site) -> Origin | None:
    """The `copy()` of a dictionary."""
    callee = site.form.callee
    if site.form.arguments or not isinstance(callee, form.Member) or not isinstance(only(owner), Record):
        return None
    return Record(site.span, form.RecordOf(site.span, (form.Spread(callee.span, callee.target),)), site.frame)


def _run_in_context(owner: Origin, site: Site) -> Origin | None:
    is_storage = is_from(owner, "async_hooks.AsyncLocalStorage()", "node:async_hooks.AsyncLocalStorage()")
    return _run_elsewhere(site, 1) if is_storage else None


def _listed(site: Site) -> Origin | None:
    given = site.argument(0)
    if given and len(site.form.arguments) > 1:
        return _mapped(site, site.argument(1), given)
    return Items(site.span, lambda: items_of(given) if given else ())


def _mapped(site: Site, function: Origin | None, source: Origin | None) -> Origin | None:
    if source is None or not closures(function):
        return None
    item = Given([Element(site.span, source)])
    return Items(site.span, lambda: [result_of(closure, item, site.frame) for closure in closures(function)])


def _run_elsewhere(site: Site, place: int) -> Origin | None:
    """A thread or an executor gives what the function at this place does, for the arguments after it."""
    given = Given(site.positional[place + 1 :])
    results = [result_of(closure, given, site.frame) for closure in closures(site.argument(place))]
    return one_of(site.span, results) if results and not site.form.keywords else None


def _separated(site: Site, parts: list[Origin], separator: Origin) -> Origin:
    return Text(site.span, tuple(piece for part in parts for piece in (separator, part))[1:])


def _joined_path(site: Site) -> Origin | None:
    parts = [_trimmed(part, "/" * (index > 0), "/") for index, part in enumerate(site.positional)]
    return _separated(site, parts, Literal(site.span, "/"))


def _parsed_url(site: Site) -> Origin | None:
    """Go's `url.URL` stands for its text, unless the function goes on to change its path."""
    return None if re.search(r"\.Path \+?= ", site.frame.code.span.text) else site.argument(0)


def _below_url(base: Origin, site: Site) -> Origin | None:
    parts = [_trimmed(part, "/", "/") for part in site.positional]
    return _separated(site, [base, *parts], Literal(site.span, "/"))


def _printed(site: Site) -> Origin | None:
    template = string(site.argument(0))
    return (
        None if template is None else _formatted(site, template, r"%[-+# 0-9.]*[a-zA-Z]", site.positional[1:])
    )


def _formatted(site: Site, template: str, hole: str, values: Iterable[Origin]) -> Origin | None:
    """`hole` matches each place for a value. Its group, if it has one, may name a keyword argument."""
    remaining = iter(values)
    parts: list[Origin] = []
    done = 0
    for found in re.finditer(hole, template):
        name = found[1] if found.groups() else ""
        value = site.keyword(name) if name and not name.isdigit() else next(remaining, None)
        if value is None:
            return None
        parts += [Literal(site.span, template[done : found.start()]), value]
        done = found.end()
    return Text(site.span, (*parts, Literal(site.span, template[done:])))


def _trimmed(text: Origin, leading: str, trailing: str) -> Origin:
    ways = []
    for way in spellings(text):
        parts = list(way)
        if parts and isinstance(parts[0], str):
            parts[0] = parts[0].lstrip(leading)
        if parts and isinstance(parts[-1], str):
            parts[-1] = parts[-1].rstrip(trailing)
        ways.append(
            Text(
                text.span,
                tuple(Literal(text.span, part) if isinstance(part, str) else part for part in parts),
            )
        )
    return one_of(text.span, ways)


def _is_text(origin: Origin) -> bool:
    return any(
        isinstance(option, Text) or isinstance(getattr(option, "value", None), str)
        for option in alternatives(origin)
    )


def _strip(leading: bool, trailing: bool) -> Callable[[Origin, Site], Origin | None]:
    def strip(text: Origin, site: Site) -> Origin | None:
        characters = string(site.argument(0)) if site.form.arguments else " "
        if characters is None or not _is_text(text):
            return None
        return _trimmed(text, characters * leading, characters * trailing)

    return strip


def _replace(text: Origin, site: Site) -> Origin | None:
    """Only the usual jobs: trimming or collapsing slashes with a pattern, and filling in a named hole."""
    replacement = site.argument(1)
    if replacement is None or not _is_text(text):
        return None
    if _DOUBLED_SLASHES.fullmatch(site.form.arguments[0].span.text) and string(replacement) in (
        "/",
        "$1",
        "$1/",
    ):
        return text  # A path is looked up without its empty segments.
    if _ROUTE_PARAMETERS.fullmatch(site.form.arguments[0].span.text) and closures(replacement):
        return text  # In a path, `:id` and `{id}` stand for values already.
    if trim := re.fullmatch(r"/(\^)?\\/[+*]?(\$)?/g?", site.form.arguments[0].span.text):
        is_removed = string(replacement) == "" and (trim[1] or trim[2])
        return _trimmed(text, "/" * bool(trim[1]), "/" * bool(trim[2])) if is_removed else None
    if _OUTER_SLASHES.fullmatch(site.form.arguments[0].span.text):
        return _trimmed(text, "/", "/") if string(replacement) == "" else None
    old = string(site.argument(0))
    if not old:
        return None
    ways = []
    for way in spellings(text):
        parts: list[Origin] = []
        for part in way:
            pieces = (
                [Literal(site.span, piece) for piece in part.split(old)] if isinstance(part, str) else [part]
            )
            parts.append(_separated(site, list(pieces), replacement))
        ways.append(Text(site.span, tuple(parts)))
    return one_of(site.span, ways)


def _format(text: Origin, site: Site) -> Origin | None:
    template = string(text)
    return None if template is None else _formatted(site, template, r"\{(\w*)[^{}]*\}", site.positional)


def _join(owner: Origin, site: Site) -> Origin | None:
    """JavaScript calls it on the list, and Python on the separator."""
    other = site.argument(0) or Literal(site.span, ",")
    separator, listed = (owner, other) if _is_text(owner) else (other, owner)
    items = items_of(listed)
    return None if any(isinstance(item, Element) for item in items) else _separated(site, items, separator)


def _split(owner: Origin, site: Site) -> Origin | None:
    """Of a text that is known, such as the key `"get /orders"` in a table of routes."""
    if not isinstance(owner, Literal) or not isinstance(owner.value, str) or len(site.form.arguments) != 1:
        return None
    separator = string(site.argument(0))
    pieces = [Literal(owner.span, piece) for piece in owner.value.split(separator)] if separator else []
    return Items(site.span, lambda: pieces) if pieces else None


def _concat(owner: Origin, site: Site) -> Origin | None:
    if _is_text(owner):
        return Text(site.span, (owner, *site.positional))
    if any(isinstance(option, Items) for option in alternatives(owner)):
        return Items(
            site.span, lambda: [item for part in (owner, *site.positional) for item in items_of(part)]
        )
    return None


def _same_text(owner: Origin, site: Site) -> Origin | None:
    return owner if _is_text(owner) else None


def _recased(change: Callable[[str], str]) -> Callable[[Origin, Site], Origin | None]:
    def recase(owner: Origin, site: Site) -> Origin | None:
        known = string(owner)
        return None if known is None else Literal(site.span, change(known))

    return recase


def _bound(owner: Origin, site: Site) -> Origin | None:
    found = closures(owner)
    if len(site.form.arguments) != 1 or not found:
        return None
    return one_of(
        site.span, (Closure(site.span, known.form, known.frame, site.argument(0)) for known in found)
    )


def _pairs(owner: Origin, site: Site) -> Origin | None:
    """The keys and values of a dictionary that is known in full."""
    match alternatives(owner):
        case [Record() as record] if not contents_of(record).others:
            entries = contents_of(record).entries.items()
            pairs = [(Literal(entry.span, name), entry.value) for name, entry in entries]
            return Entries(
                site.span, lambda: [Items(pair[0].span, partial(list, pair)) for pair in pairs], owner
            )
    return None


def _entries(site: Site) -> Origin | None:
    given = site.argument(0)
    return _pairs(given, site) if given else None


def _keys(site: Site) -> Origin | None:
    pairs = _entries(site)
    if not isinstance(pairs, Entries):
        return None
    return Entries(site.span, lambda: [items_of(pair)[0] for pair in pairs.items], pairs.of)


def _values(site: Site) -> Origin | None:
    pairs = _entries(site)
    if pairs is None or not items_of(pairs):
        return None  # A callback may fill one that starts out empty.
    return Items(site.span, lambda: [items_of(pair)[1] for pair in items_of(pairs)])


def _upper(site: Site) -> Origin | None:
    text = site.argument(0)
    return _recased(str.upper)(text, site) if text else None


_THREADS = (
    "asyncio.to_thread",
    "anyio.to_thread.run_sync",
    "fastapi.concurrency.run_in_threadpool",
    "starlette.concurrency.run_in_threadpool",
)
FUNCTIONS: dict[str, Summary] = {
    "Object.entries": _entries,
    "Object.keys": _keys,
    "Object.values": _values,
    "Promise": resolved,
    "Promise.all": _first,
    **dict.fromkeys(("Object.freeze", "Promise.resolve", "String", "encodeURI"), _first),
    "types.MappingProxyType": _first,
    **dict.fromkeys(("react.useCallback", "builtins.str", "copy.copy", "copy.deepcopy"), _first),
    "structuredClone": _first,
    "urllib.parse.quote": _quoted,
    **dict.fromkeys(("encodeURIComponent", "net/url.PathEscape", "net/url.QueryEscape"), _escaped),
    **dict.fromkeys(("builtins.list", "builtins.tuple", "Array.from"), _listed),
    **dict.fromkeys(("builtins.dict", "Object.assign"), _merged),
    **dict.fromkeys(("path.Join", "net/url.JoinPath", "posixpath.join", "path.posix.join"), _joined_path),
    "builtins.map": lambda site: _mapped(site, site.argument(0), site.argument(1)),
    "asyncio.gather": lambda site: Items(site.span, lambda: spread_out(site.form.arguments, site.frame)),
    **dict.fromkeys(_THREADS, partial(_run_elsewhere, place=0)),
    "typing.cast": _second,
    "importlib.import_module": imported_module,
    "builtins.__import__": imported_by_builtin,
    "builtins.getattr": module_attribute,
    **dict.fromkeys(("react.memo", "react.forwardRef"), _first),
    "react.useState": use_state,
    "react.useContext": use_context,
    **dict.fromkeys(("vue.ref", "vue.shallowRef", "ref"), reference),
    **dict.fromkeys(("vue.reactive", "reactive", "$state"), reactive),
    "react.useMemo": _callback_result,
    "@angular/core.inject": _injected,
    "strings.ToUpper": _upper,
    "fmt.Sprintf": _printed,
    "net/url.Parse": _parsed_url,
}
METHODS: dict[str, Callable[[Origin, Site], Origin | None]] = {
    **dict.fromkeys(("strip", "trim"), _strip(leading=True, trailing=True)),
    **dict.fromkeys(("replace", "replaceAll"), _replace),
    **dict.fromkeys(("toString", "to_string", "to_owned", "as_str"), _same_text),
    **dict.fromkeys(("upper", "toUpperCase"), _recased(str.upper)),
    **dict.fromkeys(("lower", "toLowerCase"), _recased(str.lower)),
    "lstrip": _strip(leading=True, trailing=False),
    "rstrip": _strip(leading=False, trailing=True),
    **dict.fromkeys(("startsWith", "startswith"), starts_with),
    **dict.fromkeys(("slice", "substring"), without_start),
    "test": pattern_test,
    "format": _format,
    "join": _join,
    "split": _split,
    "concat": _concat,
    "bind": _bound,
    "copy": _copied,
    "run": _run_in_context,
    "run_in_executor": lambda _, site: _run_elsewhere(site, 1),
    "JoinPath": _below_url,
    "String": _same_text,
    "items": _pairs,
    **dict.fromkeys(("$transaction", "transaction"), _transaction),
}
