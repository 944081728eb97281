"""The values that the key of a read may have, through callers, callbacks, lists and tables."""

from collections.abc import Iterator

from contractlint.evaluate.origins.calling import enter, parameter_value
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, is_from
from contractlint.evaluate.origins.records import contents_of, key_name
from contractlint.evaluate.origins.search import call_sites, callee_name, callers, frames_naming, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import stated_types
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Closure,
    Element,
    Frame,
    Items,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.notations.environment.callbacks import Run, runs_from

_MAX_STEPS = 10
_SAME_VALUE = (
    *("iter", "into_iter", "copied", "filter", "slice", "sort", "toSorted", "to_vec"),
    *("into", "as_str", "to_string", "strip", "trim"),
)
"""Methods that give their receiver or some of its items. A name has no space to trim."""
_SAME_ARGUMENT = ("strings.TrimSpace", "builtins.sorted", "builtins.set", "builtins.frozenset", "Set")


class Keys:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._running: set[Origin] = set()

    def values(self, origin: Origin, caller: str = "") -> list[tuple[Origin, str]]:
        """Each with the file that passes it, if one does. What leads nowhere stands for itself."""
        found: list[tuple[Origin, str]] = []
        for option in alternatives(origin):
            if option in self._running or len(self._running) > _MAX_STEPS:
                found.append((option, caller))
                continue
            self._running.add(option)
            try:
                for value, path in self._step(option):
                    found += (
                        [(value, path or caller)] if value is option else self.values(value, path or caller)
                    )
            finally:
                self._running.remove(option)
        return [(value, path) for value, path in dict.fromkeys(found) if not is_absent(value)]

    def _step(self, origin: Origin) -> Iterator[tuple[Origin, str]]:
        match origin:
            case Argument(frame=Frame(closure=Closure() as function)):
                yield from list(self._passed(origin, function)) or [(origin, "")]
            case Element():
                for listed, path in self.values(origin.collection):
                    yield from (
                        (item, path) for item in (listed.items if isinstance(listed, Items) else [origin])
                    )
            case Attribute():
                for owner, path in self.values(origin.owner):
                    yield from ((value, path) for value in self._member(owner, origin))
            case Result(site=site) if is_from(site.callee, *_SAME_ARGUMENT) and site.positional:
                yield site.positional[0], ""
            case Result(site=Site(form=form.Call(callee=form.Member() as method)) as site):
                yield from self._returned(origin, site.frame.trace(method.target))
            case _:
                yield origin, ""

    def _member(self, owner: Origin, read: Attribute) -> list[Origin]:
        """A row of a table may lack a key that others have."""
        if isinstance(owner, Record) and _is_complete(owner) and read.name not in contents_of(owner).entries:
            return []
        value = self._tracer.member(owner, read.name)
        return [read if isinstance(value, Attribute) and value.owner is owner else value]

    def _returned(self, result: Result, receiver: Origin) -> Iterator[tuple[Origin, str]]:
        site, method = result.site, callee_name(result.site.form)
        if method in _SAME_VALUE:
            yield receiver, ""
            return
        for table, path in self.values(receiver) if method in ("get", "values") else [(result, "")]:
            if not isinstance(table, Record) or not _is_complete(table):
                yield result, path
            elif method == "values":
                values = [entry.value for entry in contents_of(table).entries.values()]
                yield Items(site.span, values.copy), path
            else:
                yield from ((value, path) for value in (*self._looked_up(table, site), *site.positional[1:]))

    def _looked_up(self, table: Record, site: Site) -> list[Origin]:
        entries = contents_of(table).entries
        if (key := key_name(site.positional[0]) if site.positional else None) is not None:
            return [entries[key].value] if key in entries else []
        return [entry.value for entry in entries.values()]

    def _passed(self, argument: Argument, function: Closure) -> Iterator[tuple[Origin, str]]:
        tracer, parameter = self._tracer, argument.parameter
        if function.form.receiver == "self" and parameter is function.form.parameters[0]:
            yield from self._receivers(argument, function)
            return
        # A wrapper may have more callers than one choice of origins holds.
        for frame in callers(tracer, function):
            yield parameter_value(parameter, frame), (frame.caller or frame).code.span.source.path
        for run in self._runs_as_value(function):
            frame = enter(function, run.arguments)
            yield parameter_value(parameter, frame) if run.arguments else argument, run.span.source.path

    def _runs_as_value(self, function: Closure) -> Iterator[Run]:
        def is_function(origin: Origin) -> bool:
            return any(closure.form is function.form for closure in closures(origin))

        names, frames = frames_naming(self._tracer, function)
        for frame in frames if names else [function.frame]:
            yield from runs_from(frame, is_function, words(names) if names else None)

    def _receivers(self, argument: Argument, method: Closure) -> Iterator[tuple[Origin, str]]:
        """In Go a named string has methods too, and tracing finds only those of a struct."""
        wanted = self._type_of(parameter_value(argument.parameter, argument.frame))
        for frame in frames_naming(self._tracer, method)[1] if wanted else ():
            for site in call_sites(frame, lambda call: callee_name(call) == method.form.name):
                if isinstance(callee := site.form.callee, form.Member):
                    receiver = site.frame.trace(callee.target)
                    if self._type_of(receiver) is wanted:
                        yield receiver, site.span.source.path

    def _type_of(self, origin: Origin) -> object:
        stated = next(stated_types(origin), None)
        if stated and stated.annotation.kind == "pointer":
            stated = stated.arguments[0]
        name = stated.annotation.name if stated else None
        return self._tracer.target_of(name, is_type=True) if name else None


def _is_complete(record: Record) -> bool:
    """One that starts out empty is filled in elsewhere."""
    contents = contents_of(record)
    return bool(contents.entries) and not contents.others
