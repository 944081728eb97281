"""Answers references into TypeScript and JavaScript files."""

from contractlint.core.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.typescript.classes import is_code, members_by_name
from contractlint.languages.typescript.modules import Binding, Declared, External, Scope, Space, module
from contractlint.languages.typescript.statements import DECLARATION_KINDS, Alias
from contractlint.notations.references import Found, Reference
from contractlint.notations.typescript.declarations import decorated_declaration, type_declaration
from contractlint.notations.typescript.types.checker import checker_for
from contractlint.notations.typescript.types.model import Deferred
from contractlint.notations.typescript.types.names import instance
from contractlint.notations.typescript.types.operators import keys_of
from contractlint.notations.typescript.types.program import Programs
from contractlint.project.checkout import Project
from contractlint.shapes.paths import FieldPath, format_path, parse_path

_SPACES: tuple[Space, ...] = ("type", "value", "namespace")


class _Symbol:
    """What the start of a fragment names. One name may be both a type and a value."""

    def __init__(self, project: Project, reference: Reference) -> None:
        scope = module(project, reference.path)
        first, *rest = parse_path(reference.fragment) or ("",)
        if not first or not isinstance(first, str):
            raise Unresolved(f"name a symbol of {reference.path}, as in `{reference.path}#{_example(scope)}`")
        self.scope, self.name = scope, first
        self.type, self.value, inner = _meanings(scope, first, is_inside=True)
        if not (self.type or self.value or inner):
            raise _missing(scope, first, reference.path, is_inside=True)
        while rest and isinstance(step := rest[0], str) and isinstance(inner, Scope):
            meanings = _meanings(inner, step, is_inside=inner.parent is not None)
            if not any(meanings):
                if self.type or self.value is not inner:
                    break
                raise _missing(inner, step, f"`{self.name}`", is_inside=inner.parent is not None)
            self.type, self.value, inner = meanings
            self.name, rest = f"{self.name}.{step}", rest[1:]
        self.rest: FieldPath = tuple(rest)
        if isinstance(self.value, External):
            message = f"`{self.name}` comes from the package {self.value.package}, which is not read"
            raise Unreadable(message, _mention(scope, first))


def read(project: Project, reference: Reference) -> Found:
    project.service(Programs).begin_reference()
    symbol = _Symbol(project, reference)
    type_, value = symbol.type, symbol.value
    if isinstance(type_, Declared) and not (value and _means_value(project, reference, symbol, type_, value)):
        return _read_type(reference, symbol, type_)
    from contractlint.notations.evaluated import declare
    from contractlint.notations.typescript.constants import value_of

    assert isinstance(value, Declared | Scope)
    return declare(
        project, reference, symbol.name, value.span, value_of(project, value, value.span), symbol.rest
    )


def symbols(project: Project, path: str) -> list[str]:
    """What the file itself declares, exported or not."""
    found: list[str] = []
    pending = [(module(project, path), "")]
    while pending:
        scope, prefix = pending.pop(0)
        for name in scope.names():
            kinds = {DECLARATION_KINDS[node.type] for node in scope.index.declared.get(name, ())}
            if kinds - {"namespace"} or isinstance(scope.index.exported.get(name), SyntaxNode):
                found.append(prefix + format_path((name,)))
            if inner := scope.namespace(name):
                pending.append((inner, f"{prefix}{format_path((name,))}."))
    return found


def symbol_span(project: Project, reference: Reference) -> Span:
    symbol = _Symbol(project, reference)
    binding = symbol.value if isinstance(symbol.value, Declared) else symbol.type or symbol.value
    if not isinstance(binding, Declared):
        assert isinstance(binding, Scope)
        return binding.span
    node, name = binding.node, symbol.name
    for step in (*binding.keys, *symbol.rest):
        members = members_by_name(node)
        if not isinstance(step, str) or step not in members:
            raise Unresolved(f"`{name}` has no member `{step}`{suggestion(str(step), members)}", binding.span)
        node, name = members[step], f"{name}.{step}"
    return binding.scope.file.span(node)


def _meanings(scope: Scope, name: str, is_inside: bool) -> list[Binding | None]:
    """As a type, a value and a namespace. From inside, what is not exported counts too."""
    own = scope.own if scope.parent else scope.lookup
    found = [own(name, space) if is_inside else None for space in _SPACES]
    if not (is_inside and name in scope.index.declared and _is_itself(name, scope.index.exported.get(name))):
        found = [mine or scope.member(name, space) for mine, space in zip(found, _SPACES, strict=True)]
    if any(isinstance(binding, Declared | Scope) for binding in found):
        # `export * from "a-package"` could hold any name, so it never competes with a declaration.
        return [None if isinstance(binding, External) else binding for binding in found]
    return found


def _is_itself(name: str, export: object) -> bool:
    """Whether a file exports under a name nothing but what it declares under it."""
    return export is None or (isinstance(export, Alias) and export.names == (name,))


def _means_value(
    project: Project, reference: Reference, symbol: _Symbol, type_: Declared, value: Binding
) -> bool:
    if reference.as_ in ("default", "keys") or reference.variable:
        return True
    if isinstance(value, Declared) and value.kind == "class":
        member = members_by_name(value.node).get(str(symbol.rest[0])) if symbol.rest else None
        return member is not None and (is_code(member) or reference.as_ == "values")
    if not isinstance(value, Declared) or value.kind == "function":
        return False
    if value.kind == "enum":
        return bool(symbol.rest)
    if reference.as_ == "values":
        return True
    from contractlint.notations.evaluated import is_schema
    from contractlint.notations.typescript.constants import value_of

    if is_schema(value_of(project, value, value.span)):
        return True
    member = members_by_name(value.node).get(str(symbol.rest[0])) if symbol.rest else None
    return member is not None and is_code(member)


def _read_type(reference: Reference, symbol: _Symbol, declared: Declared) -> Found:
    span = declared.span
    if reference.as_ == "default" or reference.variable:
        raise Unreadable(f"`{symbol.name}` is a type, not a function", span)
    context = checker_for(declared.scope, symbol.scope)
    whole = type_ = instance(context, declared, (), span)
    if reference.as_ == "keys":
        if symbol.rest:
            raise Unreadable("`as: keys` takes a whole type or a constant, not a field of a type", span)
        type_ = Deferred(span, lambda: keys_of(span, whole))
    elif declared.kind == "class" and (decorated := decorated_declaration(symbol.name, span, whole)):
        return Found(decorated, symbol.rest)
    return Found(type_declaration(symbol.name, span, type_), symbol.rest)


def _missing(scope: Scope, name: str, owner: str, is_inside: bool) -> InputError:
    if hidden := scope.why_hidden(name):
        return hidden
    known = [*(scope.names() if is_inside else ()), *scope.exported_names()]
    return Unresolved(f"{owner} has no symbol `{name}`{suggestion(name, known)}")


def _mention(scope: Scope, name: str) -> Span:
    entry = scope.index.imported.get(name) or scope.index.exported.get(name)
    return scope.span if entry is None or isinstance(entry, SyntaxNode) else scope.file.span(entry.node)


def _example(scope: Scope) -> str:
    return next(iter(scope.index.exported or scope.index.declared), "Name")
