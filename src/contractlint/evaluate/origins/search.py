"""Finds the code that may matter to a reader: frames, calls, callers and subclasses.

A word in the text only narrows what is parsed. Whether a call is the one wanted is decided by its origin.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import can_enter, enter, parameter_value
from contractlint.evaluate.origins.classes import ancestors, bound, constructor_frames, field_frame
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import seen_in_loop
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.tracer import Tracer, turn_of
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Closure,
    Element,
    Frame,
    Instance,
    Origin,
    Site,
    alternatives,
    items_of,
    one_of,
)
from contractlint.ir import form
from contractlint.ir.form import Definition
from contractlint.ir.modules import Module
from contractlint.languages.bundles import is_bundle_at
from contractlint.languages.table import language_of, open_module
from contractlint.project.checkout import Project
from contractlint.project.search import Corpus, files_ending, files_holding

_MAX_TURNS = 500
_MAX_CALLER_DEPTH = 6
_AFTER_CALLEE = r"""["'`\])!\s\\]*+(?:[(<{`]|\?\.|::|/[*/]|(?<=\s)(?:as|satisfies)\s)"""


def words(names: Iterable[str]) -> re.Pattern[str]:
    """Matches any of these names as a whole word."""
    # A pattern that started with the look behind would be tried at every character.
    spelled = (rf"{name}(?<![\w$]{name})" for name in map(re.escape, sorted(names)))
    return re.compile(rf"(?:{'|'.join(spelled)})(?![\w$])")


def _calls_of(names: Iterable[str]) -> re.Pattern[str]:
    """Like `words`, but not where a name is plainly no callee, as in the prose of a comment."""
    spelled = (
        rf"{name}(?<![\w$]{name})(?:{_AFTER_CALLEE}|(?<=new {name})|(?<=@{name}))"
        for name in map(re.escape, sorted(names))
    )
    return re.compile("|".join(spelled))


def mentions(span: Span, pattern: re.Pattern[str]) -> bool:
    return pattern.search(span.source.text, span.start, span.end) is not None


def paths_mentioning(project: Project, paths: Iterable[str], *needles: str) -> Iterator[str]:
    """A file that cannot be decoded is passed over, so a rule that must miss none reads them first.

    The caller may keep what it learns from these files in a service, so all later work rests on them.
    """
    for path in files_holding(project, paths, *needles):
        project.dependencies.share(path)
        yield path


def modules_mentioning(tracer: Tracer, paths: Iterable[str], *needles: str) -> Iterator[Module]:
    return _open_modules(tracer, paths_mentioning(tracer.project, paths, *needles))


def _modules_reached(tracer: Tracer, span: Span, *names: str) -> Iterator[Module]:
    """The modules in the language of `span` that have a name. Only the running work rests on them."""
    paths = _kin(tracer, span).naming(*names)
    tracer.project.dependencies.start_at(*paths)
    return _open_modules(tracer, (path for path in paths if not is_bundle_at(tracer.project, path)))


def _open_modules(tracer: Tracer, paths: Iterable[str]) -> Iterator[Module]:
    for path in paths:
        try:
            yield open_module(tracer.project, path)
        except InputError:
            continue


def frames_mentioning(tracer: Tracer, module: Module, pattern: re.Pattern[str]) -> Iterator[Frame]:
    """The statements, functions and methods of a file whose text matches, each read on its own."""
    for definition in module.outline():
        if mentions(definition.extent, pattern):
            yield from frames_of(tracer, definition, pattern)


def frames_of(tracer: Tracer, definition: Definition, pattern: re.Pattern[str]) -> Iterator[Frame]:
    if definition.kind in ("type", "enum"):
        return
    origin = (
        tracer.origin_of(definition, definition.span) if definition.kind in ("function", "class") else None
    )
    if isinstance(origin, Class):
        yield from method_frames(origin, instance_of(origin), pattern)
    else:
        yield from with_inner_frames(
            enter(origin) if isinstance(origin, Closure) else tracer.frame_of(definition), pattern
        )


def method_frames(owner: Class, receiver: Instance, pattern: re.Pattern[str]) -> Iterator[Frame]:
    """The members that `owner` declares, run on an instance of it or of a subclass."""
    for definition in owner.form.definitions:
        if not mentions(definition.extent, pattern):
            continue
        if definition.kind != "function":
            yield from with_inner_frames(field_frame(owner, definition, receiver), pattern)
        elif isinstance(method := bound(owner, definition, receiver), Closure):
            yield from with_inner_frames(enter(method), pattern)


def with_inner_frames(frame: Frame, pattern: re.Pattern[str]) -> Iterator[Frame]:
    """A frame, and the functions written inside it whose text matches."""
    yield frame
    for function in flow_of(frame.code).functions:
        if mentions(function.span, pattern):
            for closure in closures(frame.trace(function)):
                yield from with_inner_frames(enter(closure), pattern)


def callee_name(call: form.Call) -> str:
    """The last word of what is called: `get` in `api.users.get(…)`."""
    match call.callee:
        case form.Name(name=name) | form.Member(key=form.Constant(value=str() as name)):
            return name.rpartition("::")[2]
    return ""


def call_sites(frame: Frame, is_wanted: Callable[[form.Call], bool] | None = None) -> Iterator[Site]:
    """In the order in which they run. A call in a loop over a known list comes once for each item."""
    for call in filter(is_wanted, flow_of(frame.code).calls):
        yield from (turn.site(call) for turn in frames_around(frame, call))


def frames_around(frame: Frame, node: form.Form) -> list[Frame]:
    """The frame of each turn of the loops over known lists that a call or a read stands in."""
    frames = [frame]
    for guard in flow_of(frame.code).guards.get(node, ()):
        if isinstance(guard, form.ForEach):
            frames = [turn for outer in frames for turn in _turns(outer, guard)][:_MAX_TURNS]
    return frames


def _turns(frame: Frame, loop: form.ForEach) -> list[Frame]:
    source = frame.trace(loop.source)
    items = frame.traced.setdefault((loop, "items"), seen_in_loop(source, loop.span)) or items_of(source)
    if all(isinstance(item, Element) for item in items):
        return [frame]
    return [turn_of(frame, loop, item) for item in items]


def subclasses(tracer: Tracer, base: Class) -> list[Class]:
    """Every class of the checkout that derives from this one, however far down."""
    return tracer.project.dependencies.compute_once(
        ("subclasses", base.form), lambda: _subclasses(tracer, base), list
    )


def _subclasses(tracer: Tracer, base: Class) -> list[Class]:
    found: list[Class] = []
    name = base.form.name
    for module in _modules_reached(tracer, base.span, name) if name else ():
        for definition in module.outline():
            if definition.kind == "class" and definition.derives_from and name in definition.extent.text:
                derived = tracer.origin_of(definition, definition.span)
                if isinstance(derived, Class) and _is_below(derived, base) and derived not in found:
                    found += [
                        derived,
                        *(below for below in subclasses(tracer, derived) if below not in found),
                    ]
    return found


def _is_below(derived: Class, base: Class) -> bool:
    return any(isinstance(above, Class) and above.form is base.form for above in ancestors(derived)[1:])


def callers(tracer: Tracer, closure: Closure) -> list[Frame]:
    """The frames of a function, one for each place that calls it by its name or constructs its class."""
    return tracer.project.dependencies.compute_once(
        ("callers", closure.form), lambda: list(_callers(tracer, closure)), list
    )


def _callers(tracer: Tracer, closure: Closure) -> Iterator[Frame]:
    names = _names_of(tracer, closure)
    pattern = _calls_of(names)
    for module in _modules_reached(tracer, closure.span, *names):
        for frame in frames_mentioning(tracer, module, pattern):
            for site in call_sites(frame, lambda call: callee_name(call) in names):
                for callee in alternatives(site.callee):
                    if (
                        isinstance(callee, Closure)
                        and callee.form is closure.form
                        and can_enter(callee, frame)
                    ):
                        yield enter(callee, site)
                    elif isinstance(callee, Class):
                        made = [
                            found
                            for found in alternatives(frame.trace(site.form))
                            if isinstance(found, Instance)
                        ]
                        frames = (inner for instance in made for inner in constructor_frames(instance))
                        yield from (inner for inner in frames if inner.code is closure.form)


def frames_naming(tracer: Tracer, closure: Closure) -> tuple[set[str], Iterator[Frame]]:
    """The names of a function, and the code that holds one of them."""
    names = _names_of(tracer, closure)
    modules = _modules_reached(tracer, closure.span, *names) if names else iter(())
    return names, (frame for module in modules for frame in frames_mentioning(tracer, module, words(names)))


def _names_of(tracer: Tracer, closure: Closure) -> set[str]:
    owner = closure.frame.owner
    if owner and closure.form.name in ("constructor", "__init__"):
        return {named.form.name for named in (owner, *subclasses(tracer, owner))}
    names = {closure.form.name}
    for name, binders in flow_of(closure.frame.code).binders.items():
        if any(getattr(binder, "value", None) is closure.form for binder in binders):
            names.add(name)
    if closure.frame.parent is None and closure.frame.definition:
        names.add(closure.frame.definition.name)
    return names - {""}


def through_callers(tracer: Tracer, origin: Origin, depth: int = 0) -> Origin:
    """Replaces a parameter at the root of `a.b.c` by what the callers of its function pass for it."""
    options: list[Origin] = []
    for option in alternatives(origin):
        if isinstance(option, Attribute):
            owner = through_callers(tracer, option.owner, depth)
            options.append(option if owner is option.owner else tracer.member(owner, option.name))
        elif isinstance(option, Argument) and option.frame.closure and depth < _MAX_CALLER_DEPTH:
            passed = [
                parameter_value(option.parameter, frame) for frame in callers(tracer, option.frame.closure)
            ]
            options += [through_callers(tracer, value, depth + 1) for value in passed] or [option]
        else:
            options.append(option)
    return origin if options == alternatives(origin) else one_of(origin.span, options)


def _kin(tracer: Tracer, span: Span) -> Corpus:
    """The files in the same language."""
    language = language_of(span.source.path)
    return files_ending(tracer.project, language.suffixes if language else ())
