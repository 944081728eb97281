"""Tauri: the commands that a handler list registers. One that is only declared cannot be invoked."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from contractlint.core.source import Span
from contractlint.endpoints.model import INVOKE, Endpoint, Exchange, Gap
from contractlint.endpoints.payloads import informative, sent
from contractlint.endpoints.servers.limits import limited
from contractlint.endpoints.servers.refusals import Refusals
from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.queries import closures, is_from, string
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    frames_mentioning,
    modules_mentioning,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import instances_of, library_type, unaliased
from contractlint.evaluate.origins.values import Closure, Frame, Site, Type
from contractlint.ir import form
from contractlint.languages.rust.outline import is_test_file
from contractlint.notations.rust.reader import SERDE
from contractlint.notations.stated import declaration_of
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field, Object, Shape

_LISTS = ("generate_handler", "collect_commands")
_LIST_PATTERN = re.compile(rf"\b(?:{'|'.join(_LISTS)})\s*!")
_LIST_MACROS = frozenset(f"{name}!" for name in _LISTS)
_MATCHES_WORDS = re.compile(r'"\s*=>|[=!]= "')
_INJECTED = frozenset(
    {"State", "AppHandle", "Window", "Webview", "WebviewWindow", "Request", "CommandScope", "GlobalScope"}
)
_PLUGIN_BUILDERS = ("tauri.plugin.Builder.new", "tauri.plugin.PluginBuilder.new")


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    tracer = project.service(Tracer)
    found: dict[str, Endpoint] = {}
    for module in modules_mentioning(tracer, starts, *_LISTS):
        if is_test_file(project, module.source.path):
            continue
        read: list[Span] = []
        for frame in frames_mentioning(tracer, module, _LIST_PATTERN):
            for site in call_sites(frame, lambda call: callee_name(call) in _LIST_MACROS):
                read.append(site.span)
                for endpoint in _commands(site):
                    found.setdefault(endpoint.path, endpoint)
        yield from _unread_lists(module.source.span(0, len(module.source.text)), read)
    yield from found.values()


def _unread_lists(file: Span, read: list[Span]) -> Iterator[Gap]:
    """A list in a macro of the checkout, or in damaged code, may register any command."""
    text = file.text
    for found in () if read else _LIST_PATTERN.finditer(text):
        if "//" not in text[text.rfind("\n", 0, found.start()) + 1 : found.start()]:
            yield Gap(file.source.span(*found.span()), "this list of commands cannot be read")
            return


def _commands(handlers: Site) -> Iterator[Endpoint]:
    prefix = _plugin_prefix(handlers.frame)
    for argument in handlers.form.arguments:
        if isinstance(argument, form.Name):
            command = next(iter(closures(handlers.frame.trace(argument))), None)
            name = (command and _option(command, "rename")) or argument.name.rpartition("::")[2]
            read = partial(_exchange, command) if command else Exchange
            yield Endpoint(INVOKE, prefix + name, argument.span, "Tauri", read_exchange=read)


def _plugin_prefix(frame: Frame) -> str:
    """The commands of a plugin are invoked as `plugin:name|command`."""
    for site in call_sites(frame, lambda call: callee_name(call) == "new"):
        if isinstance(site.form.callee, form.Name) and is_from(site.callee, *_PLUGIN_BUILDERS):
            is_application = re.search(r"\bgenerate_context\s*!", frame.code.span.text)
            if (name := string(site.argument(0))) and not is_application:
                return f"plugin:{name}|"
    return ""


def _option(command: Closure, name: str) -> str | None:
    """Of `#[tauri::command(…)]`."""
    for decorator in command.form.decorators:
        if isinstance(decorator, form.Call) and callee_name(decorator) == "command":
            return string(command.frame.site(decorator).keyword(name))
    return None


def _exchange(command: Closure) -> Exchange:
    frame, result = enter(command), command.form.result
    response = (informative(Type(result, frame)) or sent(returned(frame))) if result else None
    return Exchange(body=_arguments(command, frame), response=response)


def _arguments(command: Closure, frame: Frame) -> Declaration:
    is_snake_case = _option(command, "rename_all") == "snake_case"
    fields: dict[str, Field] = {}
    extra: Shape | None = None
    limits = Refusals([frame], lambda _: False).limits() if _MATCHES_WORDS.search(command.span.text) else ()
    taken = {limit.source.name: limit.words for limit in limits if isinstance(limit.source, form.Name)}
    for parameter in command.form.parameters:
        if parameter.annotation is None:
            continue
        stated = unaliased(Type(parameter.annotation, frame))
        library = library_type(stated) or ""
        if library.endswith(".Request") or parameter.name.startswith("%"):
            extra = Anything(parameter.span)  # It sees the whole body, or its key is not known.
        elif not _is_injected(stated, library):
            words = [word for word in parameter.name.split("_") if word] or [""]
            name = "_".join(words) if is_snake_case else words[0] + "".join(map(str.capitalize, words[1:]))
            declared = None if library.startswith("tauri.") else declaration_of(stated)
            shape = declared.reads if declared else Anything(parameter.span)
            field = Field(name, parameter.span, shape, library == "Option", named_explicitly=True)
            fields[name] = limited(field, taken.get(parameter.name, ()))
    span = command.frame.definition.span if command.frame.definition else command.span
    arguments = Object(span, fields, extra)
    return Declaration(command.form.name, span, SERDE, arguments, arguments)


def _is_injected(stated: Type, library: str) -> bool:
    """Tauri itself gives these, and any type of the checkout that implements `CommandArg`."""
    if library:
        return library.startswith("tauri") and library.rpartition(".")[2] in _INJECTED
    return any(member_of(instance, "from_command", instance.span) for instance in instances_of(stated))
