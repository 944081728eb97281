"""What FastAPI and Flask have in common: routers that are objects, and routes that are decorators."""

from collections.abc import Iterable, Iterator

from contractlint.endpoints.servers.routers import Router
from contractlint.endpoints.servers.routing import RouterCall, Routing
from contractlint.evaluate.origins.classes import constructor_frames, find_member, library_construction
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import class_of, closures, library_names, only
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Instance,
    Origin,
    Result,
    Site,
    Typed,
    alternatives,
)
from contractlint.ir import form

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")


def decorator_pattern(methods: Iterable[str]) -> str:
    """Further choices for a pattern: one of these used as a decorator inside a body, or applied by hand."""
    names = "|".join(methods)
    return rf"|\n[ \t]+@[\w.]+\.(?:{names})\(|\.(?:{names})\((?:[^()]|\([^()]*\))*\)\("


def router_made(
    origin: Origin, routing: Routing, routers: Iterable[str], applications: Iterable[str]
) -> Router | None:
    """For a value of one of these library classes. Its `site` is the call that reaches their constructor."""
    if not isinstance(origin, Result | Instance | Typed):
        return None
    names = {name[:-2] for name in library_names(origin) if name.endswith("()")}
    is_application = not names.isdisjoint(applications)
    if not is_application and names.isdisjoint(routers):
        return None
    if isinstance(origin, Typed):
        return Router(origin.type.frame, origin.span)
    if isinstance(origin, Result):
        return Router(origin.site.frame, origin.span, "", is_application, origin.site)
    frames = constructor_frames(origin)
    if origin.site is None and not frames:
        return Router(origin.of.frame, origin.span) if isinstance(origin.of, Class) else None
    for frame in frames if origin.site else ():
        routing.read(frame)
    made_in = origin.site.frame if origin.site else frames[0]
    return Router(made_in, origin.span, "", is_application, library_construction(origin))


def router_passed(origin: Origin, methods: Iterable[str]) -> Router | None:
    """A parameter with no type and no caller is taken for a router if it decorates functions as one does."""
    if not isinstance(origin, Argument) or f"@{origin.parameter.name}." not in origin.frame.code.span.text:
        return None
    for function in flow_of(origin.frame.code).functions:
        for decorator in function.decorators:
            match decorator:
                case form.Call(
                    callee=form.Member(target=form.Name(name=name), key=form.Constant(value=method))
                ):
                    if name == origin.parameter.name and method in methods:
                        return Router(origin.frame, origin.span)
    return None


def decorated_by(call: RouterCall) -> Origin | None:
    """What a decorator stands above, or is called with, as in `router.get("/")(handler)`."""
    if found := call.decorated or call.decorated_class:
        return found
    frame = call.site.frame
    outer = (other for other in flow_of(frame.code).calls if other.callee is call.site.form)
    return unwrapped(next((frame.site(other).argument(0) for other in outer), None))


def unwrapped(handler: Origin | None) -> Origin | None:
    """The function inside a library's decorator, as in `requires("admin")(handler)`."""
    match alternatives(handler):
        case [Result(site=site)] if len(site.form.arguments) == 1 and callee_name(site.form) != "as_view":
            inner = unwrapped(site.argument(0))
            return inner if closures(inner) else handler
    return handler


def verbs_of(view: Class) -> Iterator[str]:
    """The methods that a class-based view declares a handler for."""
    return (verb.upper() for verb in VERBS if find_member(view, verb))


def view_class(site: Site) -> Class | None:
    """The class in a call of `SomeView.as_view`."""
    callee = only(site.callee)
    return class_of(callee.owner) if isinstance(callee, Attribute) and callee.name == "as_view" else None
