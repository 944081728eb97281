"""Finds the tools of MCP servers: those that are registered one by one, and those that a handler lists."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from contractlint.core.source import Span
from contractlint.endpoints.model import TOOL, Endpoint, Exchange, Gap
from contractlint.endpoints.payloads import inferred
from contractlint.endpoints.servers.mcp.branches import has_no_branch
from contractlint.endpoints.servers.mcp.dispatch import Dispatch, Handling
from contractlint.endpoints.servers.mcp.requests import Request
from contractlint.endpoints.servers.mcp.schemas import published, registered, signature
from contractlint.evaluate.origins.calling import enter, result_of, returned
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, library_names, match_name, only, records
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    callers,
    frames_mentioning,
    mentions,
    modules_mentioning,
    through_callers,
    words,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Closure,
    Element,
    Frame,
    Given,
    Items,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    Text,
    alternatives,
    one_of,
)
from contractlint.ir import form
from contractlint.notations.origin_nodes import text_of
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Object

FRAMEWORK = "MCP"
_SDK = r"@modelcontextprotocol/[\w./-]+"
_REGISTERS = re.compile(rf"{_SDK}\.McpServer\(\)\.(?:tool|registerTool)")
_SETS_HANDLER = re.compile(rf"{_SDK}\.(?:Server\(\)|McpServer\(\)\.server)\.setRequestHandler")
_DECORATES = re.compile(
    r"(?:mcp\.server[\w.]*|fastmcp[\w.]*)\.(?:FastMCP|MCPServer)\(\)\.(?:tool(?:\(\))?|add_tool)"
)
_HANDLES = re.compile(r"mcp\.server[\w.]*\.Server\(\)\.(list_tools|call_tool)\(\)")
_REQUESTS = {"ListToolsRequestSchema": "list_tools", "tools/list": "list_tools"}
_REQUESTS |= {"CallToolRequestSchema": "call_tool", "tools/call": "call_tool"}
_METHODS = ("tool", "registerTool", "setRequestHandler")
_SIGNS = (
    ".tool(",
    ".add_tool(",
    ".tool\n",
    "registerTool",
    "setRequestHandler",
    ".list_tools(",
    ".call_tool(",
)
_MAX_STEPS = 12
_CODE = words((*_METHODS, "add_tool", "list_tools", "call_tool"))


class Tool(Endpoint, eq=False):
    """The body of its exchange is what it publishes."""

    read_handling: Callable[[], Handling | None] = lambda: None
    """None where one declaration is both published and enforced."""
    refused_by: Callable[[], Span | None] = lambda: None
    """The handler, if it has no branch for this tool."""

    @property
    def is_comparable(self) -> bool:
        if self.refused_by():
            return True
        handling = self.read_handling()
        return bool(handling and (handling.schemas or handling.types or handling.read) and self.exchange.body)


def find_tools(project: Project, paths: Sequence[str]) -> Iterator[Tool | Gap]:
    tracer = project.service(Tracer)
    handlers: dict[str, list[Closure]] = {"list_tools": [], "call_tool": []}
    for module in modules_mentioning(tracer, paths, *_SIGNS):
        for frame in frames_mentioning(tracer, module, _CODE):
            for site in call_sites(frame, lambda call: callee_name(call) in _METHODS):
                if match_name(site.callee, _REGISTERS):
                    yield from _registered_tools(tracer, site)
                elif match_name(site.callee, _SETS_HANDLER) and (role := _request_of(site)):
                    handlers[role] += _unwrapped(site.form.arguments[1:2], site.frame)
            for site in call_sites(frame, lambda call: callee_name(call) in ("", "tool", "add_tool")):
                if site.form.arguments and match_name(site.callee, _DECORATES):
                    yield from _added_tools(tracer, site)
            for function in _functions_at(frame):
                for decorator in function.decorators:
                    if match_name(decorator, _DECORATES):
                        yield _decorated_tool(function, decorator)
                    elif handles := match_name(decorator, _HANDLES):
                        handlers[handles[1]].append(function)
    for lister in handlers["list_tools"]:
        yield from _listed_tools(project, lister, _nearest(lister, handlers["call_tool"]))


def _functions_at(frame: Frame) -> Iterator[Closure]:
    """The decorators of an inner function are not part of its text, so a search for words passes it over."""
    yield from [frame.closure] if frame.closure else ()
    for function in flow_of(frame.code).functions:
        if function.decorators and not mentions(function.span, _CODE):
            yield from closures(frame.trace(function))


def _request_of(site: Site) -> str | None:
    request = site.argument(0)
    names = [text_of(request) or "", *(name.rpartition(".")[2] for name in library_names(request))]
    return next((_REQUESTS[name] for name in names if name in _REQUESTS), None)


def _unwrapped(nodes: Sequence[form.Form], frame: Frame) -> list[Closure]:
    """The handler inside wrappers such as `withLogging(handler)`, which pass the request on."""
    found: list[Closure] = []
    for node in nodes:
        inner = _unwrapped(node.arguments, frame) if isinstance(node, form.Call) else []
        found += inner or closures(frame.trace(node))
    return found


def _nearest(lister: Closure, handlers: list[Closure]) -> Closure | None:
    """The handler of calls that belongs to a list: the next in its file, or else the only one."""
    near = [caller for caller in handlers if caller.span.source is lister.span.source]
    if near:
        return min(near, key=lambda caller: (caller.span.start < lister.span.start, caller.span.start))
    return handlers[0] if len(handlers) == 1 else None


def _tool(name: str | None, span: Span, read_body: Callable[[], Declaration | None]) -> Tool | Gap:
    if name is None:
        return Gap(span, "the name of this tool is known only at run time")
    return Tool(TOOL, name, span, FRAMEWORK, read_exchange=lambda: Exchange(body=read_body()))


def _registered_tools(tracer: Tracer, site: Site) -> list[Tool | Gap]:
    """A helper that is given the name registers one tool for each of its callers."""
    helper = site.frame.closure
    frames = callers(tracer, helper) if helper and text_of(site.argument(0)) is None else []
    return [_registered_tool(frame.site(site.form)) for frame in frames] or [_registered_tool(site)]


def _registered_tool(site: Site) -> Tool | Gap:
    def read_body() -> Declaration | None:
        if callee_name(site.form) != "registerTool":
            schema = next(filter(_may_be_schema, site.positional[1:-1]), None)
        elif not (schema := _entry(site.argument(1), "inputSchema")) and not _is_known(site.argument(1)):
            return None
        return registered(schema) if schema else inferred("", Object(site.span))

    return _tool(text_of(site.argument(0)), site.span, read_body)


def _may_be_schema(given: Origin) -> bool:
    """A description may come before it, and hints such as `readOnlyHint` in its place."""
    options = alternatives(given)
    values = [entry.value for record in records(given) for entry in contents_of(record).entries.values()]
    parts = [option for value in values for option in alternatives(value)] or options
    return not all(isinstance(part, Literal | Text) for part in parts)


def _is_known(options: Origin | None) -> bool:
    return isinstance(record := only(options), Record) and not contents_of(record).others


def _decorated_tool(function: Closure, decorator: Origin) -> Tool | Gap:
    stated = decorator.site.argument(0, "name") if isinstance(decorator, Result) else None
    name = text_of(stated) if stated else function.form.name
    return _tool(name, decorator.span, partial(signature, function))


def _added_tools(tracer: Tracer, site: Site) -> Iterator[Tool | Gap]:
    """`add_tool(function)`, or the decorator as a plain call. What it is given first may also be a name."""
    options = site.callee.site if isinstance(site.callee, Result) else site
    stated = options.keyword("name") if options is site else options.argument(0, "name")
    for given in alternatives(through_callers(tracer, site.positional[0])) if site.positional else ():
        if isinstance(given, Closure):
            yield _tool(text_of(stated) if stated else given.form.name, site.span, partial(signature, given))
        elif site.form.discarded or options is not site:
            yield Gap(site.span, "the function of this tool is known only at run time")


def _listed_tools(project: Project, lister: Closure, caller: Closure | None) -> Iterator[Tool | Gap]:
    result = returned(enter(lister))
    items = _items(project.service(Tracer), _entry(result, "tools") or result)
    entries = dict.fromkeys(option for item in items for option in alternatives(item))
    names = {entry: text_of(_entry(entry, "name")) for entry in entries}
    owners = {form_: name for entry, name in names.items() if name for form_ in _functions_in(entry)}
    request = Request(caller) if caller else None
    dispatch = cache(lambda: Dispatch(request, filter(None, names.values()), owners) if request else None)

    @cache
    def refused_by(name: str) -> Span | None:
        return caller.span if caller and request and has_no_branch(request, name) else None

    def read_handling(name: str) -> Handling:
        found = dispatch()
        return found.handling[name] if found else Handling()

    if None in names.values():
        yield Gap(lister.span, "some of the tools that this lists are known only at run time")
    for entry, name in names.items():
        if name:
            schema = _entry(entry, "inputSchema") or _entry(entry, "input_schema")
            tool = _tool(name, entry.span, partial(published, project, schema))
            assert isinstance(tool, Tool)
            tool.read_handling = partial(read_handling, name)
            tool.refused_by = partial(refused_by, name)
            yield tool


def _items(tracer: Tracer, listed: Origin, depth: int = 0) -> Iterator[Origin]:
    """All that a list may hold. What is not known stands for itself."""
    for option in alternatives(listed):
        if depth > _MAX_STEPS:
            yield option
        elif isinstance(option, Argument) and (passed := through_callers(tracer, option)) is not option:
            yield from _items(tracer, passed, depth + 1)
        elif isinstance(option, Items):
            for item in option.items:
                yield from _items(tracer, item.collection, depth + 1) if isinstance(item, Element) else [item]
        elif isinstance(option, Result):
            for method in alternatives(option.site.callee):
                yield from _derived_items(tracer, option, method, depth + 1)
        else:
            yield option


def _derived_items(tracer: Tracer, result: Result, method: Origin, depth: int) -> Iterator[Origin]:
    """A filter only hides some tools from some clients."""
    if not isinstance(method, Attribute):
        yield result
    elif method.name in ("filter", "sort", "toSorted", "slice"):
        yield from _items(tracer, method.owner, depth)
    elif method.name == "map" and (changes := closures(result.site.argument(0))):
        for item in dict.fromkeys(_items(tracer, method.owner, depth)):
            yield from (result_of(change, Given([item]), result.site.frame) for change in changes)
    else:
        yield result


def _entry(holder: Origin | None, key: str) -> Origin | None:
    """Of an object, or of the keywords of a call such as `Tool(name=…)`."""
    values = []
    for option in alternatives(holder):
        record = option.site.keywords if isinstance(option, Result) else option
        if isinstance(record, Record) and key in contents_of(record).entries:
            values.append(contents_of(record).entries[key].value)
    return one_of(holder.span, values) if holder and values else None


def _functions_in(entry: Origin) -> list[form.Form]:
    values = (
        [found.value for found in contents_of(entry).entries.values()] if isinstance(entry, Record) else []
    )
    return [closure.form for value in values for closure in closures(value)]
