"""What a plugin of Vue or Nuxt gives to every component, as in `this.$http` and `useNuxtApp().$api`."""

import re

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.parents import parents_in
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Instance, Library, Origin, alternatives
from contractlint.ir import form

_GIVES = re.compile(r"(?:prototype|globalProperties)\.\$|\bprovide\s*:")


def provided(libraries: Libraries) -> dict[str, Origin]:
    found: dict[str, Origin] = {}
    for frame in libraries.frames_matching(_GIVES, "prototype.$", "globalProperties.$", "defineNuxtPlugin"):
        for write in flow_of(frame.code).writes:
            if _GIVES.search(write.target.span.text):
                found[write.target.span.text.rpartition(".")[2]] = frame.trace(write.value)
        for node in parents_in(frame.code):
            match node:
                case form.Property(key=form.Constant(value="provide"), value=form.RecordOf(parts=parts)):
                    for part in parts:
                        if isinstance(part, form.Property) and isinstance(part.key, form.Constant):
                            found[f"${part.key.value}"] = frame.trace(part.value)
    return found


def callable_names(libraries: Libraries) -> set[str]:
    """Of those that may be clients themselves."""
    return {
        name
        for name, value in libraries.once(provided).items()
        if library_names(value) and not closures(value)
    }


def through_plugins(callee: Origin, libraries: Libraries) -> Origin | None:
    """The callee, if it is reached through such a name."""
    steps = _steps(callee)
    index = next((index for index, name in enumerate(steps) if index and name.startswith("$")), None)
    if index is None:
        return None
    value = libraries.once(provided).get(steps[index])
    if value is None and steps[index] == "$axios":
        # Nuxt's own module gives this one.
        value = Instance(callee.span, Library(callee.span, "@nuxtjs/axios.NuxtAxiosInstance"))
    for name in steps[index + 1 :]:
        value = value and libraries.texts.project.service(Tracer).member(value, name)
    return value


def _steps(origin: Origin) -> list[str]:
    match alternatives(origin):
        case [Library(name=name)]:
            return name.split(".")
        case [Attribute(owner=owner, name=name)]:
            return [*_steps(owner), name]
    return [""]
