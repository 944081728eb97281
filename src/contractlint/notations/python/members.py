"""The fields that a class declares and inherits, as they are written."""

import re
import textwrap
from functools import partial

from msgspec import Struct, structs

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Span
from contractlint.evaluate.python.enums import member_value
from contractlint.ir import form
from contractlint.ir.form import (
    Call,
    Constant,
    Form,
    ListOf,
    Operation,
    RecordOf,
    Template,
)
from contractlint.languages.python.idioms import (
    is_lambda,
)
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.scoped import MAX_HOPS
from contractlint.languages.python.statements import STRING
from contractlint.notations.python.annotations import expand, is_plain_alias, term_of
from contractlint.notations.python.classes import Class
from contractlint.notations.python.evaluation import EVALUATION
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.settings import field_settings
from contractlint.notations.python.table import Family
from contractlint.notations.python.terms import Annotated, Broken, Declared, Named, Term, is_named, substitute
from contractlint.shapes.model import unknown

_QUALIFIERS = ("typing.Required", "typing.NotRequired", "typing.Final", "dataclasses.InitVar")
_NOT_FIELDS = ("typing.ClassVar", "dataclasses.KW_ONLY")
_NOT_FIELD_VALUES = ("pydantic.PrivateAttr", "pydantic.Relationship")
_DESCRIPTORS = ("builtins.property", "builtins.classmethod", "builtins.staticmethod")
_ANNOTATED = re.compile(r"\w+[ \t]*:")
_DOCSTRING = re.compile(rf"\s*[rRuU]?({STRING})[ \t]*(?:#[^\n]*)?(?:\n|\Z)", re.S)
_TRAILING_COMMENT = re.compile(rf"""(?:[^'"#]++|{STRING})*+#(.*)""", re.S)
_PRAGMA = re.compile(r"(?:^|#)\s*(?:type:|noqa|pyright:|pylint:|fmt:|ty:|contractlint[:-]).*")


class Member(Struct, frozen=True):
    name: str
    span: Span
    term: Term
    """Without the `Annotated` and the qualifiers around it."""
    metadata: tuple[Expression, ...] = ()
    qualifiers: tuple[str, ...] = ()
    value: Expression | None = None
    doc: str = ""


def all_members(owner: Class, *, infer: bool = False) -> dict[str, Member]:
    """`infer` makes a field of an attribute that has only a value, as Pydantic 1 does."""
    found: dict[str, Member] = {}
    for ancestor in reversed(owner.lineage):
        if not _gives_fields(ancestor.declared, owner.family):
            continue
        for name, member in own_members(ancestor.declared).items():
            earlier = found.get(name)
            if isinstance(member, Member):
                found[name] = structs.replace(member, term=substitute(member.term, ancestor.substitution))
                if earlier and not member.value and owner.family.inherits_defaults:
                    found[name] = structs.replace(found[name], value=_class_attribute(earlier))
            elif member is None:
                found.pop(name, None)
            elif infer and member.value and not _is_method(Expression(member.scope, member.value)):
                value = Expression(member.scope, member.value)
                base = earlier or Member(name, member.span, _inferred_type(value))
                found[name] = structs.replace(base, value=value)
    return found


def _gives_fields(ancestor: Class, family: Family) -> bool:
    if family.decorators:
        return ancestor.is_decorated_with(family.decorators)
    return family.takes_fields_from_mixins or not ancestor.is_plain


def _class_attribute(member: Member) -> Expression | None:
    """A default stays on the class, where a subclass still finds it. A factory does not."""
    return member.value if member.value and "default_factory" not in member.value.span.text else None


def _is_method(value: Expression) -> bool:
    """Whether an assignment makes a method, as `check = validator("name")(function)` does."""
    is_decorated = isinstance(value.node, Call) and isinstance(value.node.callee, Call)
    return is_decorated or is_lambda(value.node) or value.called_name() in _DESCRIPTORS


def own_members(owner: Class) -> dict[str, Member | Definition | None]:
    """A `Definition` is an attribute with no annotation; None is an annotated one that is not a field."""
    return compute_once_on(owner, "own_members", partial(_declared_members, owner), if_circular=dict)


def _declared_members(owner: Class) -> dict[str, Member | Definition | None]:
    return {**_listed_in_call(owner, owner.call)} if owner.call else _in_body(owner)


def _in_body(owner: Class) -> dict[str, Member | Definition | None]:
    scope = owner.definition.members
    scope.require_understood()
    text = scope.module.source.text
    found: dict[str, Member | Definition | None] = {}
    for binding in scope.bindings.in_order:
        name = binding.name
        if (
            binding.kind != "assignment"
            or _is_reserved(name, owner.family)
            or (binding.is_fallback and name in found)
        ):
            continue
        definition = scope.define(binding)
        try:
            if _ANNOTATED.match(text, binding.statement.start) and definition.annotation:
                value = Expression(scope, definition.value) if definition.value else None
                annotation = Expression(scope, definition.annotation)
                found[name] = _member(owner, name, definition.span, annotation, value, doc_of(definition))
            elif isinstance(earlier := found.get(name), Member) and definition.value:
                found[name] = structs.replace(earlier, value=Expression(scope, definition.value))
            else:
                found[name] = definition
        except InputError as error:
            found[name] = Member(
                name, definition.span, Broken(definition.span, shape=unknown(error, definition.span))
            )
    return found


def _is_reserved(name: str, family: Family) -> bool:
    is_private = name.startswith("_") and name not in ("__root__", "__pydantic_extra__")
    return name == "model_config" or (is_private and family.has_private_attributes)


def _listed_in_call(owner: Class, call: Expression) -> dict[str, Member | None]:
    found = {}
    if call.called_name() == "pydantic.create_model":
        for name, given in owner.keywords.items():
            if not name.startswith("_"):
                annotation, *rest = given.elements() if given.is_tuple else [given]
                found[name] = _member(owner, name, given.span, annotation, rest[0] if rest else None)
        return found
    fields = call.keywords("typename", "fields").get("fields")
    if fields is None:
        entries = {
            name: (value.span, value)
            for name, value in owner.keywords.items()
            if name not in ("total", "closed", "extra_items")
        }
    elif owner.root("typing.NamedTuple"):
        pairs = [pair.elements() for pair in fields.elements()]
        entries = {pair[0].text(): (pair[0].span, pair[-1]) for pair in pairs if pair}
    else:
        entries = fields.keyed_entries()
    return {
        name: _member(owner, name, span, annotation, None) for name, (span, annotation) in entries.items()
    }


def _member(
    owner: Class, name: str, span: Span, annotation: Expression, value: Expression | None, doc: str = ""
) -> Member | None:
    if value and value.called_name() in _NOT_FIELD_VALUES:
        return None
    term, metadata, qualifiers = _peeled(term_of(annotation, owner.parameters))
    if is_named(term, *_NOT_FIELDS) or (
        "typing.Final" in qualifiers and value and owner.family.final_is_constant
    ):
        return None
    if value and is_named(term, "typing.Any") and "typing.Final" in qualifiers:
        term = _inferred_type(value)
    total = owner.keywords.get("total")
    if total and not total.constant() and "typing.Required" not in qualifiers:
        qualifiers += ("typing.NotRequired",)
    return Member(name, span, term, metadata, qualifiers, value, doc)


def _peeled(term: Term) -> tuple[Term, tuple[Expression, ...], tuple[str, ...]]:
    metadata: tuple[Expression, ...] = ()
    qualifiers: tuple[str, ...] = ()
    inner = term
    for _ in range(MAX_HOPS):
        if isinstance(inner, Annotated):
            metadata = inner.metadata + metadata
            term = inner = inner.arguments[0]
        elif isinstance(inner, Named) and inner.name in _QUALIFIERS:
            qualifiers += (inner.name,)
            term = inner = inner.arguments[0] if inner.arguments else Named(inner.span, name="typing.Any")
        elif is_plain_alias(inner):
            inner = expand(inner)  # type: ignore[arg-type]
        else:
            break
    return term, metadata, qualifiers


def _inferred_type(value: Expression) -> Term:
    if (made := field_settings(value)) and "default" in made.options:
        return _inferred_type(made.options["default"])
    value = value.followed()
    if isinstance(value.node, Operation) and value.node.operator == "unary -":
        return _inferred_type(value.part(value.node.operands[0]))
    target = value.target()
    if isinstance(target, Definition) and target.scope.owner and member_value(target, EVALUATION):
        return Declared(value.span, definition=target.scope.owner)
    if name := _class_of_literal(value.node):
        return Named(value.span, name=name)
    return Broken(value.span, shape=unknown(value.unreadable("gives a field with no annotation"), value.span))


def _class_of_literal(node: Form) -> str | None:
    match node:
        case Constant(value=bool() | int() | float() | str() as value):
            return f"builtins.{type(value).__name__}"
        case Template() | form.NonJson() if node.span.text.endswith(("'", '"')):
            return "builtins.str"
        case ListOf(kind=kind):
            return f"builtins.{kind}"
    return "builtins.dict" if isinstance(node, RecordOf) else None


def doc_of(definition: Definition) -> str:
    """The comments just above an attribute and after it, and the string under it."""
    text, statement = definition.module.source.text, definition.statement
    parts: list[str] = []
    end = text.rfind("\n", 0, statement.whole_start)
    while end > 0 and (line := text[(start := text.rfind("\n", 0, end)) + 1 : end].strip()).startswith("#"):
        parts.insert(0, line)
        end = start
    if trailing := _TRAILING_COMMENT.match(
        text, max(text.rfind("\n", 0, statement.end), statement.start), statement.end
    ):
        parts.append(trailing[1])
    parts = [_PRAGMA.sub("", part.lstrip("#:")).strip() for part in parts]
    if docstring := _DOCSTRING.match(text, statement.end):
        quotes = 3 if docstring[1][:3] in ('"""', "'''") else 1
        first, _, rest = docstring[1][quotes:-quotes].partition("\n")
        parts.append(f"{first}\n{textwrap.dedent(rest)}".strip())
    return "\n".join(filter(None, parts))
