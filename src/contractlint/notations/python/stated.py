"""Reads a Python annotation where it is used."""

import libcst as cst

from contractlint.evaluate.origins.values import Type
from contractlint.languages.python.expressions import Expression
from contractlint.languages.python.modules import Modules
from contractlint.notations.python.annotations import term_of
from contractlint.notations.python.builder import Builder
from contractlint.notations.python.context import Context
from contractlint.notations.python.reader import NOTATIONS, _library
from contractlint.shapes.declarations import Declaration


def read_type(stated: Type) -> Declaration:
    span, node = stated.annotation.span, stated.annotation.syntax
    assert isinstance(node, cst.BaseExpression)
    project = stated.frame.tracer.project
    term = term_of(Expression(project.service(Modules).get(span.source.path), node), {})
    library = _library(term, set())
    views = project.service(Builder).views(term, Context(library))
    return Declaration(span.text, span, NOTATIONS[library], views.reads, views.writes)
