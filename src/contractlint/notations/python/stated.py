"""Reads a Python type where it is used."""

from contractlint.core.source import Span
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.values import Class, Frame, Library, Literal, Origin, Type, alternatives
from contractlint.ir import form
from contractlint.ir.form import (
    Form,
)
from contractlint.languages.python import modules
from contractlint.languages.python.libraries import canonical
from contractlint.languages.python.lowering_types import written_as
from contractlint.notations.python.annotations import term_for, term_of
from contractlint.notations.python.builder import Builder
from contractlint.notations.python.context import context_of
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.parsers import parser_of
from contractlint.notations.python.settings import LIMITS, Settings, from_keywords
from contractlint.notations.python.table import PYDANTIC
from contractlint.notations.python.terms import NONE, Named, Term, Variable, substitute
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration, Notation


def read_type(stated: Type) -> Declaration:
    return _declared(stated.frame.tracer.project, stated.annotation.span, _stated_term(stated))


def read_class(named: Class) -> Declaration | None:
    """None for a class that is made inside a function."""
    project = named.frame.tracer.project
    term = _class_term(project, named)
    return _declared(project, term.span, term) if term else None


def read_parsed(stated: Type, limits: Span | None = None) -> Declaration:
    """Reads a type as Pydantic does, with the limits that a call such as `Query(le=50)` states."""
    project, span = stated.frame.tracer.project, stated.annotation.span
    given = _expression(project, limits).keywords("default") if limits else {}
    kept = {name: value for name, value in given.items() if name in LIMITS}
    settings = from_keywords(kept) if kept else Settings()
    context = context_of(PYDANTIC)
    views = project.service(Builder).annotated(_stated_term(stated), settings, context)
    return Declaration(span.text, span, context.notation, views.reads, views.writes)


def parsed_notation() -> Notation:
    """The notation of what `read_parsed` gives."""
    return context_of(PYDANTIC).notation


def as_type(node: form.Form, frame: Frame) -> Type:
    """An expression that stands where a type is wanted, as in `response_model=list[Order]`."""
    is_named = isinstance(node, form.Name) or (isinstance(node, form.Member) and not node.subscript)
    return Type(form.Annotation(node.span, "other", node, node if is_named else None), frame)


def _declared(project: Project, span: Span, term: Term) -> Declaration:
    context = context_of(parser_of(term))
    views = project.service(Builder).views(term, context)
    return Declaration(span.text, span, context.notation, views.reads, views.writes)


def _expression(project: Project, span: Span, node: object = None) -> Expression:
    module = project.service(modules.Modules).get(span.source.path)
    # In a function's body the names of its class are not visible.
    scope = module.scope_at(span) or module
    return Expression(scope, node if isinstance(node, Form) else module.forms.expression(span))


def _stated_term(stated: Type) -> Term:
    """A factory's parameters, and what a function imports, stand for the classes that they hold."""
    annotation, frame = stated.annotation, stated.frame
    project = frame.tracer.project
    if annotation.name and not annotation.arguments and _local_names(annotation.name, frame):
        whole = _origin_term(project, frame.trace(annotation.name))
        if whole:
            return whole
    variables: dict[str, Variable] = {}
    held: dict[object, Term] = {}
    for name in _local_names(annotation, frame):
        if term := _origin_term(project, frame.trace(name)):
            variables[name.name] = Variable(name.span, identity=name)
            held[name] = term
    return substitute(term_of(_expression(project, annotation.span, annotation.syntax), variables), held)


def _local_names(written: form.Annotation | form.Form, frame: Frame) -> list[form.Name]:
    """A function's result is stated outside it, so for that its body need not be parsed."""
    functions = [
        outer.code
        for outer in frame.outward()
        if isinstance(outer.code, form.Function)
        and not (outer.code.result and outer.code.result.span.holds(written.span))
    ]
    if isinstance(written, form.Annotation):
        parts = (written.name, *written.arguments) if written.kind != "other" else (written_as(written),)
        return [name for part in parts if part and functions for name in _local_names(part, frame)]
    return [
        node
        for node in form.walk(written)
        if isinstance(node, form.Name) and any(node.name in flow_of(code).binders for code in functions)
    ]


def _origin_term(project: Project, origin: Origin) -> Term | None:
    match alternatives(origin):
        case [Class() as named]:
            return _class_term(project, named)
        case [Library(name=name)]:
            return Named(origin.span, name=canonical(name))
        case [Literal(value=None)]:
            return Named(origin.span, name=NONE)
    return None


def _class_term(project: Project, named: Class) -> Term | None:
    scope: modules.Scope = project.service(modules.Modules).get(named.span.source.path)
    for frame in reversed(list(named.frame.outward())):
        if isinstance(frame.code, form.ClassOf):
            found = scope.own(frame.code.name)
            if not isinstance(found, modules.Definition) or found.kind != "class":
                return None
            if frame is named.frame:
                return term_for(found)
            scope = found.members
    return None
