"""`match`: group 1 of each match of a regular expression is a value, in any text file or in one symbol."""

import posixpath

from contractlint.core.errors import Unresolved
from contractlint.core.expressions import compile_expression, search
from contractlint.languages.comments import without_comments
from contractlint.notations.references import Found, Reference
from contractlint.notations.table import reader_for
from contractlint.notations.text_lists import text_list
from contractlint.project.checkout import Project
from contractlint.shapes.model import Const


def read(project: Project, reference: Reference) -> Found:
    expression = compile_expression(reference.match or "", None)
    source = project.linked_source(reference.path)
    within = source.span(0, len(source.text))
    if reference.fragment:
        within = reader_for(reference.path).symbol_span(project, reference)
    # A value that is commented out is not declared. An expression that finds nothing else means the comments.
    for text in (without_comments(within.source), within.source.text):
        values = []
        for found in search(expression, text[within.start : within.end], reference.path):
            group = next((n for n in range(1, expression.groups + 1) if found[n] is not None), 0)
            if found[0] and (group or not expression.groups):
                start, end = found.span(group)
                values.append(
                    Const(within.source.span(within.start + start, within.start + end), found[group])
                )
        if values:
            return Found(text_list(posixpath.basename(reference.path), values[0].span, values))
    place = "#".join(filter(None, (reference.path, reference.fragment)))
    raise Unresolved(f"nothing in {place} matches `{expression.pattern}`")
