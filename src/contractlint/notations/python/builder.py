"""Turns a term into what it reads and what it writes."""

from functools import partial
from itertools import islice

from msgspec import structs

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.languages.python.idioms import (
    is_lambda,
)
from contractlint.notations.python import coercions, terms
from contractlint.notations.python.allowlist import require_understood
from contractlint.notations.python.annotations import expand, term_of
from contractlint.notations.python.both_directions import combine, deferred, same
from contractlint.notations.python.classes import Class, class_of
from contractlint.notations.python.context import Context, context_of
from contractlint.notations.python.custom_code import field_validators
from contractlint.notations.python.custom_code.encoders import encoder_for
from contractlint.notations.python.custom_code.hooks import overrides_dump
from contractlint.notations.python.custom_code.serializers import Model, after_validator, serialized_field
from contractlint.notations.python.enums import members_of
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.limits import PASSED_DOWN, is_lax
from contractlint.notations.python.metadata import settings_in
from contractlint.notations.python.named_types import from_json_text, named_views, unvalidated
from contractlint.notations.python.scalars import SCALARS
from contractlint.notations.python.settings import Hook, Settings
from contractlint.notations.python.table import load
from contractlint.notations.python.terms import Alias, Declared, Named, Term, UnionOf, substitute
from contractlint.notations.views import Views
from contractlint.project.checkout import Project
from contractlint.shapes.model import (
    Anything,
    Const,
    Foreign,
    Shape,
    Unchecked,
    Unknown,
    union,
    unknown,
)

MAX_TERM_SIZE = 400
MAX_INSTANCES = 2000
MAX_EAGER_ALIASES = 12


class Builder:
    """One for each project: the same type in the same context is always the same pair of shapes."""

    def __init__(self, _: Project) -> None:
        self._built: dict[tuple[Term, Context], Views] = {}
        self._instances: dict[object, int] = {}
        self._open_aliases = 0

    def views(self, term: Term, context: Context) -> Views:
        try:
            return self._encoded(self._views(term, context), term, context)
        except InputError as error:
            return same(unknown(error, term.span))

    def _views(self, term: Term, context: Context) -> Views:
        match term:
            case Named():
                return named_views(term, context, self.views)
            case Declared():
                return self._declared(term, context)
            case Alias():
                return self._alias(term, context)
            case UnionOf(arguments=members):
                if context.library and (tag := context.library.union_tag(members)):
                    context = structs.replace(context, tag=tag)
                return combine(
                    partial(union, term.span), *(self.views(member, context) for member in members)
                )
            case terms.Literals(values=values):
                return _one_of(term.span, _taken_literals(values, context), context, None)
            case terms.Annotated(arguments=(base,), metadata=metadata):
                return self.annotated(base, settings_in(metadata, context), context)
            case terms.Variable(fallbacks=fallbacks):
                choices = [self.views(term_of(fallback, {}), context) for fallback in fallbacks]
                return combine(partial(union, term.span), *choices) if choices else same(Anything(term.span))
        assert isinstance(term, terms.Broken)
        return same(term.shape)

    def annotated(
        self, term: Term, settings: Settings, context: Context, model: Model | None = None
    ) -> Views:
        try:
            passed = {name: value for name, value in settings.options.items() if name in PASSED_DOWN}
            if passed and context.library:
                context = structs.replace(context, options=tuple((passed | dict(context.options)).items()))
            hooks = settings.hooks
            if stated := settings.options.get("discriminator"):
                context, hooks = _discriminated(stated, context, hooks)
            views = self.views(term, context)
            last_serializer = next((hook for hook in reversed(hooks) if hook.mode == "serializer"), None)
            for hook in hooks:
                if hook.mode != "serializer":
                    views = _validated(views, hook, term, model or self.model(context))
            if last_serializer:
                writes = serialized_field(views.writes, last_serializer, term, model or self.model(context))
                views = Views(views.reads, writes)
            return views
        except InputError as error:
            return same(unknown(error, term.span))

    def model(self, context: Context) -> Model:
        """What a serializer that is no method sees."""
        plain = structs.replace(context.inside(), config=structs.replace(context.config, encoders=None))
        return Model(lambda term: self.views(term, plain).writes)

    def _encoded(self, views: Views, term: Term, context: Context) -> Views:
        """Applies the model's `json_encoders` to what is written."""
        encoder = encoder_for(term, context.config) if context.config.encoders else None
        if encoder is None:
            return views
        hook = Hook("serializer", encoder, encoder)
        return Views(views.reads, serialized_field(views.writes, hook, term, self.model(context)))

    def _key(self, term: Declared | Alias, context: Context) -> tuple[Term, Context]:
        key = (structs.replace(term, span=term.definition.span), context)
        if term.arguments and (_is_huge(term) or self._instances.get(term.definition, 0) > MAX_INSTANCES):
            raise Unreadable(f"the type arguments of `{term.definition.name}` grow without end", term.span)
        if term.arguments and key not in self._built:
            self._instances[term.definition] = self._instances.get(term.definition, 0) + 1
        return key

    def _alias(self, term: Alias, context: Context) -> Views:
        key = self._key(term, context)
        if key not in self._built:
            definition = term.definition

            def build() -> Views:
                return self.views(expand(term), context)

            # A use of the alias inside itself gets the deferred pair, which leads to the finished one.
            if self._open_aliases >= MAX_EAGER_ALIASES:
                self._built[key] = deferred(definition.span, definition.name, build)
                return self._built[key]
            made = same(Unknown(definition.span, f"`{definition.name}` is defined by itself"))
            circular = self._built[key] = deferred(definition.span, definition.name, lambda: made)
            self._open_aliases += 1
            try:
                found = build()
                made = made if found is circular else found
            except InputError as error:
                made = same(unknown(error, definition.span))
            finally:
                self._open_aliases -= 1
                del self._built[key]
            self._built[key] = made
        return self._built[key]

    def _declared(self, term: Declared, context: Context) -> Views:
        declared = class_of(term.definition)
        if declared.parser:
            is_nested = context.is_nested and overrides_dump(declared)
            context = structs.replace(context_of(declared.parser), tag=context.tag, is_nested=is_nested)
        elif not declared.is_plain:
            options = context.options if declared.is_enum else ()
            context = structs.replace(context, options=options)
        key = self._key(term, context)
        if key not in self._built:
            self._built[key] = self._class_views(
                declared, structs.replace(term, span=term.definition.span), context
            )
        return self._built[key]

    def _class_views(self, declared: Class, term: Declared, context: Context) -> Views:
        span, name = term.span, term.definition.name
        if declared.is_enum:
            require_understood(declared)
            integers = context.config.dialect.scalars.get("builtins.int", SCALARS["builtins.int"])
            convert = integers.lax if declared.root("builtins.int", "enum.IntEnum") else None
            views = _one_of(span, tuple(members_of(declared).values()), context, convert)
            if context.library and (missing := declared.find("_missing_")):
                return Views(Unchecked(missing.span, views.reads, "fallback"), views.writes)
            return views
        schema = context.library.custom_schema(declared) if context.library else None
        if schema is None:
            return self._by_family(declared, term, context)
        build = (
            partial(self.views, schema.term, context)
            if schema.term
            else partial(self._by_family, declared, term, context)
        )
        return _validated(deferred(span, name, build), schema.hook, term, self.model(context))

    def _by_family(self, declared: Class, term: Declared, context: Context) -> Views:
        span, name = term.span, term.definition.name
        if not declared.is_plain:
            return deferred(span, name, lambda: load(declared.family.reader)(self, term, context).views())
        for root in declared.roots:
            if isinstance(root, Named):
                base = substitute(root, declared.substitution(term.arguments))
                return deferred(span, name, partial(self.views, base, context))
        return same(declared.gap or Foreign(span, name))


def _discriminated(
    stated: Expression, context: Context, hooks: tuple[Hook, ...]
) -> tuple[Context, tuple[Hook, ...]]:
    """A discriminator is the name of a field, or a function that may refuse a value."""
    named = stated.followed().keywords("discriminator").get("discriminator", stated)
    target = named.target()
    if is_lambda(named.node) or getattr(target, "kind", "") == "def":
        return context, (Hook("narrows", named, stated), *hooks)
    return structs.replace(context, tag=named.text()), hooks


def _validated(views: Views, hook: Hook, term: Term, model: Model) -> Views:
    reads, writes = views.reads, views.writes
    match hook.mode:
        case "none":
            return views
        case "skip":
            return unvalidated(views)
        case "json":
            return from_json_text(views)
        case "after" | "predicate" | "each":
            views = combine(lambda shape: field_validators.narrowed(shape, hook, term), views)
            is_kept = hook.mode != "after" or field_validators.returns_its_argument(hook)
            return views if is_kept else Views(views.reads, after_validator(views.writes, hook, term, model))
        case "before" | "plain":
            return Views(field_validators.prepared(reads, hook), writes)
        case "wrap":
            return Views(field_validators.wrapped(reads, hook), writes)
        case "narrows":
            return Views(field_validators.may_narrow(reads, hook), writes)
    problem = "is not understood, and may change what is read and written"
    return combine(lambda shape: field_validators.not_evaluated(shape, hook, problem), views)


def _taken_literals(values: tuple[Const, ...], context: Context) -> tuple[Const, ...]:
    if context.config.dialect.literals_take_none:
        return values
    return tuple(literal for literal in values if literal.value is not None) or values


def _one_of(
    span: Span, members: tuple[Shape, ...], context: Context, convert: coercions.Conversion | None
) -> Views:
    shape = union(span, *members)
    values = [member.value for member in members if isinstance(member, Const)]
    reads = shape
    if context.coerces and any(isinstance(value, int | float) for value in values):
        # Python finds `True` under the key 1 and the reverse, even in strict mode.
        reads = coercions.lax(coercions.lax(shape, coercions.from_boolean), coercions.number_to_boolean)
        reads = coercions.lax(reads, convert) if convert and is_lax(context) else reads
    return Views(reads, shape)


def _is_huge(term: Term) -> bool:
    return next(islice(terms.walk(term), MAX_TERM_SIZE, None), None) is not None
