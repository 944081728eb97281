"""A `MarshalJSON` that only hands a struct of its own to encoding/json, as one does that hides a secret."""

from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.queries import is_from
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import stated_types
from contractlint.evaluate.origins.values import Closure, Result, alternatives
from contractlint.languages.go.files import Symbol
from contractlint.languages.go.outline import Definitions
from contractlint.notations.go.types import Type, Types
from contractlint.project.checkout import Project


def closure_of(project: Project, function: Symbol) -> Closure | None:
    origin = project.service(Tracer).origin_of(project.service(Definitions).of(function), function.span)
    return origin if isinstance(origin, Closure) else None


def encoded_instead(project: Project, method: Symbol) -> Type | None:
    """The type of what it always encodes. None if it does anything else."""
    function = closure_of(project, method)
    match alternatives(returned(enter(function))) if function else []:
        case [Result(site=site)] if is_from(site.callee, "encoding/json.Marshal") and site.positional:
            stated = next(stated_types(site.positional[0]), None)
            return project.service(Types).of_annotation(stated.annotation, {}) if stated else None
    return None
