"""TanStack Query calls a `mutationFn` with what `mutate` is given."""

import re
from collections.abc import Callable, Iterator

from contractlint.endpoints.clients.naming import names_of
from contractlint.endpoints.clients.request import option
from contractlint.endpoints.clients.texts import Texts
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, match_name
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    frames_mentioning,
    modules_mentioning,
    with_inner_frames,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Frame, Result, Site, alternatives
from contractlint.ir import form

_HOOK = re.compile(r"(?:@tanstack/[\w-]+|react-query)\.(?:use|create)Mutation")
_HOOK_NAMES = ("useMutation", "createMutation")
_TRIGGERS = ("mutate", "mutateAsync")
_ANY_CALL = re.compile(r"\(")


def mutating(function: Frame, texts: Texts, callers_of: Callable[[Frame], list[Site]]) -> Iterator[Site]:
    """The calls of `mutate` that run a function: beside its hook, or in the users of a hook around that."""
    for hook in _hooks_given(function, texts):
        own = hook_call(function)
        for user in (hook.frame, *(site.frame for site in ([own] if own else callers_of(hook.frame)))):
            yield from triggers_in(user, hook, own)


def triggers_in(user: Frame, hook: Site, own: Site | None = None) -> Iterator[Site]:
    """The calls of a hook's `mutate` in a function and in those inside it."""
    for frame in with_inner_frames(user, _ANY_CALL):
        sites = (frame.site(call) for call in flow_of(frame.code).calls if _may_trigger(call))
        yield from (site for site in sites if _triggers(site, hook, own))


def hook_call(function: Frame) -> Site | None:
    """The call of the hook that a function is written in. Each may aim it at another endpoint."""
    given = function.parent.arguments if function.parent else None
    return given if isinstance(given, Site) else None


def _hooks_given(function: Frame, texts: Texts) -> Iterator[Site]:
    frames = [function.parent] if function.parent and not function.parent.owner else []
    tracer = texts.project.service(Tracer)
    for name in sorted(names_of(function) - {"mutationFn"}):
        pattern = re.compile(rf"mutationFn:\s*[\w$.]*\b{re.escape(name)}\s*[,}}]")
        paths = list(texts.matching(pattern, sorted({*texts.holding("mutationFn")} & {*texts.naming(name)})))
        for module in modules_mentioning(tracer, paths, name):
            frames += frames_mentioning(tracer, module, pattern)
    for frame in frames:
        for site in call_sites(frame, lambda call: callee_name(call) in _HOOK_NAMES):
            first = site.argument(0) if match_name(site.callee, _HOOK) else None
            given = closures(first) or closures(option(first, "mutationFn", site))
            if any(closure.form is function.code for closure in given):
                yield site


def _may_trigger(call: form.Call) -> bool:
    return bool(call.arguments) and (isinstance(call.callee, form.Name) or callee_name(call) in _TRIGGERS)


def _triggers(site: Site, hook: Site, own: Site | None) -> bool:
    return any(
        isinstance(owner, Result)
        and owner.site.form is hook.form
        and (own is None or getattr(owner.site.frame.arguments, "form", None) is own.form)
        for callee in alternatives(site.callee)
        if isinstance(callee, Attribute) and callee.name in _TRIGGERS
        for owner in alternatives(callee.owner)
    )
