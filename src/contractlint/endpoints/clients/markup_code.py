"""The code in the markup of a Vue or Svelte component, as in `@click="remove(row.id)"`, ready to be traced.

Each expression is read on its own, after assignments that give its names their meaning in the markup.
"""

import re
from collections.abc import Iterator

from contractlint.core.source import Source, Span
from contractlint.endpoints.clients.markup import Expression, markup_expressions, markup_uses
from contractlint.endpoints.clients.states import WITH_MARKUP
from contractlint.evaluate.origins.queries import is_from_under
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.state import is_derived
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Frame, Origin, Record, alternatives
from contractlint.ir import form
from contractlint.ir.form import Definition, Form
from contractlint.ir.modules import External
from contractlint.languages.typescript.outline import ScriptModule
from contractlint.languages.typescript.single_file import markup_of
from contractlint.project.checkout import Project

_SETUP = re.compile(r"<script\s[^>]*\bsetup\b")
_GLOBALS_OF_VUE = frozenset(
    {"undefined", "encodeURI", "encodeURIComponent", "parseInt", "parseFloat", "Math", "Date", "JSON"}
    | {"Number", "Array", "Object", "Boolean", "String"}
)
"""A template sees these. Any other name that its script does not give it is one of the component's own."""
_REFERENCES = ("vue.Ref", "vue.ShallowRef", "vue.ComputedRef")


def expressions_around(source: Source, ends: list[int]) -> Iterator[Expression]:
    """Those in which a word ends at one of the places."""
    if not source.path.endswith(WITH_MARKUP):
        return
    inside = [end for end in ends if markup_of(source)[end - 1] != " "]
    for expression in markup_expressions(source) if inside else ():
        if any(expression.span.start < end <= expression.span.end for end in inside):
            yield expression


def frame_in_markup(tracer: Tracer, expression: Expression) -> Frame:
    """The same one each time. Raises `InputError` for a syntax error."""
    known = tracer.project.service(_definitions)
    if expression.span not in known:
        known[expression.span] = _define(tracer, expression)
    return tracer.frame_of(known[expression.span])


def _definitions(_: Project) -> dict[Span, Definition]:
    return {}


def _define(tracer: Tracer, expression: Expression) -> Definition:
    module = tracer.module_at(expression.span)
    assert isinstance(module, ScriptModule)
    span, code = expression.span, module.lower_embedded(expression.span)
    names = {node.name: node for node in form.walk(code) if isinstance(node, form.Name)}
    bindings = [
        form.Assign(name.span, form.Name(name.span, name.name), value, "function")
        for name in names.values()
        if (value := _meaning(tracer, module, name, expression))
    ]
    return Definition("", "statement", span, span, lambda: form.Block(span, (*bindings, code)))


def _meaning(tracer: Tracer, module: ScriptModule, name: form.Name, expression: Expression) -> Form | None:
    """None if it is the same as in the script."""
    span = name.span
    if not name.name.strip("$").isidentifier() or name.name == "this":
        return None
    if name.name in expression.bound or name.name == "$event" or _is_tested(name.name, expression.span):
        return form.Unsupported(span, "the markup around it decides this value")
    if not span.source.path.endswith(".vue") or name.name in _GLOBALS_OF_VUE:
        return None
    target = tracer.target_of(name) if _SETUP.search(span.source.text) else None
    if target is None or (target == External(name.name) and not module.imports(name.name)):
        return _member(form.Name(span, "this"), name.name)
    is_reference = _is_reference(tracer.origin_of(target, span))
    return _member(form.Made(span, lambda: target), "value") if is_reference else None


def _is_tested(name: str, code: Span) -> bool:
    """A `v-if` or a disabled button may keep some values of a state from the code that hands it on."""
    tests = {use.span.text for use in markup_uses(code.source) if use.is_tested and use.path[:1] == (name,)}
    return any(re.search(rf"(?<![\w$.]){re.escape(test)}(?![\w$.(])", code.text) for test in tests)


def _is_reference(origin: Origin) -> bool:
    """Vue's markup sees the value in place of the reference."""
    records = (choice for choice in alternatives(origin) if isinstance(choice, Record))
    holds_value = any(list(contents_of(record).entries) == ["value"] for record in records)
    return holds_value or is_derived(origin) or is_from_under(origin, *_REFERENCES)


def _member(owner: Form, key: str) -> Form:
    return form.Member(owner.span, owner, form.Constant(owner.span, key))
