"""Answers references into Python files."""

import re

from contractlint.core.errors import InputError, Unreadable, Unresolved
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import (
    Call,
    Operation,
    RecordOf,
)
from contractlint.languages.python.idioms import (
    is_dotted_name,
)
from contractlint.languages.python.modules import Definition, External, Modules, Package, Target, member
from contractlint.notations.python.annotations import (
    ALIAS_MAKERS,
    CONSTRAINED,
    term_for,
    term_of,
    unalias,
)
from contractlint.notations.python.builder import Builder
from contractlint.notations.python.classes import class_of, try_class
from contractlint.notations.python.context import context_of
from contractlint.notations.python.enums import members_of
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.members import all_members
from contractlint.notations.python.parsers import parser_of
from contractlint.notations.python.terms import Broken, Declared, Variable
from contractlint.notations.references import Found, Reference
from contractlint.notations.values import value_list
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Const, Foreign
from contractlint.shapes.paths import FieldPath, parse_path

_LOOKS_LIKE_A_SCHEMA = re.compile(r"""["'](?:type|properties|enum|anyOf|oneOf|allOf|\$ref|\$schema)["'] *:""")
_MAY_BE_A_TYPE = re.compile(r"[\[|]|TypeAlias|NewType|TypedDict|NamedTuple|Enum|create_model|con[a-z]+\(")


def read(project: Project, reference: Reference) -> Found:
    definition, rest = _locate(project, reference, fields_first=not (reference.as_ or reference.variable))
    name = definition.qualified_name
    if (reference.as_ == "keys" and _is_enum(definition)) or (
        not reference.as_ and _is_of_graphql(definition)
    ):
        members = members_of(class_of(definition))
        names = (Const(shape.span, key) if key else shape for key, shape in members.items())
        return Found(value_list(name, definition.span, names), rest)
    if reference.as_ in (None, "values") and is_type(definition):
        return Found(_declaration(project, definition, reference), rest)
    from contractlint.evaluate.python.constants import value_of
    from contractlint.notations.evaluated import declare

    return declare(project, reference, name, definition.span, value_of(definition, definition.span), rest)


def symbols(project: Project, path: str) -> list[str]:
    """Its types, and its dict literals that look like JSON Schema."""
    found = []
    pending = project.service(Modules).get(path).definitions()[::-1]
    while pending:
        definition = pending.pop()
        try:
            if _may_state_a_contract(definition):
                found.append(definition.qualified_name)
        except (InputError, RecursionError):
            continue
        if (
            any(inner.keyword == "class" for inner in definition.statement.body)
            and definition.kind == "class"
        ):
            pending += [inner for inner in definition.members.definitions()[::-1] if inner.kind == "class"]
    return found


def symbol_span(project: Project, reference: Reference) -> Span:
    definition, rest = _locate(project, reference, fields_first=False)
    if rest and isinstance(rest[0], str):
        member(definition, rest[0], definition.span)
    if rest:
        raise Unresolved(f"`{reference.fragment}` is not a class, a function or an attribute")
    return definition.whole_span


def _locate(project: Project, reference: Reference, *, fields_first: bool) -> tuple[Definition, FieldPath]:
    """The definition that the fragment names, and the steps that lead on into its shape or value."""
    module = project.service(Modules).get(reference.path)
    path = parse_path(reference.fragment)
    if not path or not isinstance(path[0], str):
        example = next(iter(symbols(project, reference.path)), "Name")
        raise Unresolved(f"{reference.path} needs a symbol, as in `{reference.path}#{example}`")
    target: Target = module.own(path[0]) or module.missing(path[0])
    rest = path[1:]
    while rest and isinstance(rest[0], str):
        if not isinstance(target, Package) and not _is_class_member(target, rest[0], fields_first):
            break
        target, rest = member(target, rest[0]), rest[1:]
    if isinstance(target, External):
        raise Unreadable(
            f"`{path[0]}` is `{target.name}`, which is not in this repository", module.place_of(path[0])
        )
    if isinstance(target, Package):
        raise Unresolved(f"`{reference.fragment}` is a module; name a symbol in it", module.place_of(path[0]))
    return target, rest


def _is_class_member(owner: Target, name: str, fields_first: bool) -> bool:
    if not isinstance(owner, Definition) or owner.kind != "class":
        return False
    declared = try_class(owner)
    if declared is None or declared.is_plain:
        return not (declared and declared.roots and fields_first) or declared.find(name) is not None
    found = declared.find(name)
    if found is None or not fields_first:
        return found is not None
    if found.kind == "def":
        return "computed_field" not in found.whole_span.text.partition("def ")[0]
    field = all_members(declared).get(name) if not declared.is_enum else None
    return field is None and (found.kind != "assignment" or found.value is not None)


def _is_enum(definition: Definition) -> bool:
    term = term_for(definition) if definition.kind == "class" or definition.value else None
    return isinstance(term, Declared) and class_of(definition).is_enum


def _is_of_graphql(definition: Definition) -> bool:
    """GraphQL carries the names of an enum's members, whatever their values are."""
    if definition.kind != "class" or not _is_enum(definition):
        return False
    return class_of(definition).is_decorated_with(("strawberry.enum",))


def is_type(definition: Definition) -> bool:
    """Whether it declares a type, and not a value for the evaluator to read."""
    if definition.kind != "assignment":
        return definition.kind != "def"
    if definition.value is None:
        return False
    if definition.annotation:
        annotation = Expression(definition.scope, definition.annotation)
        if annotation.library_name() == "typing.TypeAlias":
            return True
    return isinstance(term_for(definition), Declared) or _spells_a_type(
        Expression(definition.scope, definition.value)
    )


def _spells_a_type(value: Expression, depth: int = 0) -> bool:
    match value.node:
        case _ if depth > 20 or value.is_none:
            return False
        case form.Member(target=head, subscript=True):
            return _spells_a_type(value.part(head), depth + 1)
        case Operation(operator="|", operands=(left, right)):
            return any(_spells_a_type(value.part(side), depth + 1) for side in (right, left))
        case Call():
            return value.called_name() in (*ALIAS_MAKERS, *CONSTRAINED, "pydantic.TypeAdapter")
    return is_dotted_name(value.node) and _names_a_type(value, depth)


def _names_a_type(value: Expression, depth: int) -> bool:
    try:
        target = value.target()
    except InputError:
        return False
    if isinstance(target, External):
        return not target.name.startswith(("os.environ", "sys.", "math."))
    if isinstance(target, Definition):
        return not (target.kind == "assignment" and target.scope.owner) and is_type(target)
    last = value.followed()
    return last != value and (_spells_a_type(last, depth + 1) or _names_a_made_class(value))


def _names_a_made_class(value: Expression) -> bool:
    return isinstance(unalias(term_of(value, {})), Declared)


def _declaration(project: Project, definition: Definition, reference: Reference) -> Declaration:
    term = term_for(definition)
    name, span = definition.qualified_name, definition.span
    context = context_of(parser_of(term))
    views = project.service(Builder).views(term, context)
    if definition.kind == "class" and isinstance(views.reads, Foreign):
        return _constants_of(definition, reference)
    forced = views.forced()
    writes = views.reads if forced.reads is forced.writes else views.writes
    return Declaration(name, span, context.notation, views.reads, writes)


def _constants_of(definition: Definition, reference: Reference) -> Declaration:
    """A plain class states a contract only as a holder of constants."""
    members = members_of(class_of(definition))
    is_holder = all(name.isupper() for name in members) or reference.as_ == "values"
    if not members or not is_holder:
        hint = (
            "Name a Pydantic model, msgspec struct, TypedDict, dataclass or enum, or one member of the class."
        )
        raise Unreadable(
            f"`{definition.name}` is a plain class, which declares no fields", definition.span, hint
        )
    return value_list(definition.qualified_name, definition.span, members.values())


def _may_state_a_contract(definition: Definition) -> bool:
    if definition.kind == "class":
        text = definition.module.source.text[definition.statement.whole_start : definition.statement.end]
        return ("(" in text or "@" in text) and not class_of(definition).is_plain
    if definition.kind != "assignment":
        return definition.kind == "type"
    text = definition.whole_span.text
    if _LOOKS_LIKE_A_SCHEMA.search(text) and isinstance(definition.value, RecordOf):
        from contractlint.evaluate.python.constants import value_of
        from contractlint.notations.evaluated import is_schema

        return is_schema(value_of(definition, definition.span))
    value = text.partition("=")[2].lstrip()
    if value[:1] in "[{\"'" or not _MAY_BE_A_TYPE.search(text) or "TypeAdapter(" in text:
        return "TypeAlias" in text.partition("=")[0]
    return is_type(definition) and not isinstance(unalias(term_for(definition)), Variable | Broken)
