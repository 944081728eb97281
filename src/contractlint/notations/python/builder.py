"""Turns a term into what it reads and what it writes."""

from functools import partial
from itertools import islice

import libcst as cst
from msgspec import structs

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.notations.python import coercions, terms
from contractlint.notations.python.annotations import expand, may_be_none, term_of, unalias
from contractlint.notations.python.classes import Class, class_of, try_class
from contractlint.notations.python.context import Context
from contractlint.notations.python.core_schemas import METHOD, core_schema
from contractlint.notations.python.enums import members_of
from contractlint.notations.python.hooks import (
    converting,
    field_validator,
    only_tidies,
    refined,
    returned_term,
)
from contractlint.notations.python.limits import PASSED_DOWN, is_lax
from contractlint.notations.python.pairs import combine, deferred, same
from contractlint.notations.python.records import ANY_TAG, Record
from contractlint.notations.python.settings import Hook, Settings, settings_of
from contractlint.notations.python.standard import named_views
from contractlint.notations.python.terms import Alias, Declared, Either, Named, Term, substitute
from contractlint.notations.views import Views
from contractlint.project.checkout import Project
from contractlint.shapes.model import (
    Anything,
    Array,
    Const,
    Foreign,
    Lazy,
    Shape,
    Unchecked,
    Union,
    Unknown,
    nullable,
    union,
    unknown,
)
from contractlint.shapes.normal import normalize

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
            return self._views(term, context)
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
            case Either(arguments=members):
                if context.library == "msgspec" and sum(map(_is_struct, members)) > 1:
                    context = structs.replace(context, tag=ANY_TAG)
                return combine(partial(union, term.span), *(self.views(each, context) for each in members))
            case terms.Literals(values=values):
                return _one_of(term.span, values, context, None)
            case terms.Annotated(arguments=(base,), metadata=metadata):
                settings = Settings()
                for item in metadata if context.library else ():
                    settings = settings.then(settings_of(item))
                return self.annotated(base, settings, context)
            case terms.Variable(fallbacks=fallbacks):
                choices = [self.views(term_of(each, {}), context) for each in fallbacks]
                return combine(partial(union, term.span), *choices) if choices else same(Anything(term.span))
        assert isinstance(term, terms.Broken)
        return same(term.shape)

    def annotated(self, term: Term, settings: Settings, context: Context) -> Views:
        try:
            passed = {name: value for name, value in settings.options.items() if name in PASSED_DOWN}
            if passed and context.library:
                context = structs.replace(context, options=tuple((passed | dict(context.options)).items()))
            hooks = settings.hooks
            if stated := settings.options.get("discriminator"):
                named = stated.followed().keywords("discriminator").get("discriminator", stated)
                target = named.target()
                if isinstance(named.node, cst.Lambda) or getattr(target, "kind", "") == "def":
                    hooks = (Hook("choice", named, stated), *hooks)
                else:
                    context = structs.replace(context, tag=named.text())
            views = self.views(term, context)
            for hook in hooks:
                views = self._hooked(views, hook, term, context)
            return views
        except InputError as error:
            return same(unknown(error, term.span))

    def _hooked(self, views: Views, hook: Hook, term: Term, context: Context) -> Views:
        if hook.mode == "serializer":
            skips_none = "unless-none" in hook.at.span.text and may_be_none(term)
            writes = self.serialized(views.writes, hook, context)
            return Views(views.reads, nullable(writes) if skips_none else writes)
        if hook.mode not in ("after", "predicate", "each"):
            return Views(converting(views.reads, hook), views.writes)
        if only_tidies(hook):
            return views
        validator = field_validator(hook, term)

        def apply(shape: Shape) -> Shape:
            if hook.mode == "each" and isinstance(shape, Array):
                return structs.replace(shape, items=apply(shape.items))
            if hook.mode == "each" and isinstance(shape, Union):
                return Union(shape.span, tuple(map(apply, shape.members)))
            return refined(shape, validator)

        return combine(apply, views)

    def serialized(self, declared: Shape, hook: Hook, context: Context) -> Shape:
        """A serializer's return type is mostly vaguer than the field's, so only another kind counts."""

        def build() -> Shape:
            term = returned_term(hook)
            returned = self.views(term, context.inside()).writes if term else declared
            changes_kind = normalize(returned).kinds - normalize(declared).kinds - {None, "null"}
            return Unchecked(hook.at.span, returned if changes_kind else declared, "transform")

        return Lazy(declared.span, build)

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
        if declared.library:
            context = Context(declared.library, tag=context.tag)
        elif declared.family != "plain":
            options = context.options if declared.family == "enum" else ()
            context = structs.replace(context, options=options)
        key = self._key(term, context)
        if key not in self._built:
            self._built[key] = self._class_views(
                declared, structs.replace(term, span=term.definition.span), context
            )
        return self._built[key]

    def _class_views(self, declared: Class, term: Declared, context: Context) -> Views:
        span, name = term.span, term.definition.name
        if declared.family == "enum":
            convert = coercions.to_integer if declared.root("builtins.int", "enum.IntEnum") else None
            views = _one_of(span, tuple(members_of(declared).values()), context, convert)
            if context.library and (missing := declared.find("_missing_")):
                return Views(Unchecked(missing.span, views.reads, "before-validator"), views.writes)
            return views
        if context.library == "pydantic" and (method := declared.find(METHOD)):
            # A model's own method mostly adjusts the schema that the handler gives, as a validator would.
            is_tweak = declared.family == "pydantic" and "handler(" in method.whole_span.text
            stated = None if is_tweak else core_schema(method).term
            build = (
                partial(self.views, stated, context)
                if stated
                else partial(self._by_kind, declared, term, context)
            )
            inner = deferred(span, name, build)
            return Views(Unchecked(method.span, inner.reads, "before-validator"), inner.writes)
        return self._by_kind(declared, term, context)

    def _by_kind(self, declared: Class, term: Declared, context: Context) -> Views:
        span, name = term.span, term.definition.name
        if declared.family != "plain":
            return deferred(span, name, lambda: Record(self, term, context).views())
        for root in declared.roots:
            if isinstance(root, Named):
                base = substitute(root, declared.substitution(term.arguments))
                return deferred(span, name, partial(self.views, base, context))
        return same(declared.gap or Foreign(span, name))


def _one_of(
    span: Span, members: tuple[Shape, ...], context: Context, convert: coercions.Conversion | None
) -> Views:
    shape = union(span, *members)
    values = [member.value for member in members if isinstance(member, Const)]
    reads = shape
    if context.library == "pydantic" and any(isinstance(value, int | float) for value in values):
        # Python finds `True` under the key 1 and the reverse, even in strict mode.
        reads = coercions.lax(coercions.lax(shape, coercions.from_boolean), coercions.number_to_boolean)
        reads = coercions.lax(reads, convert) if convert and is_lax(context) else reads
    return Views(reads, shape)


def _is_struct(term: Term) -> bool:
    term = unalias(term)
    declared = try_class(term.definition) if isinstance(term, Declared) else None
    return declared.family == "msgspec" if declared else isinstance(term, Either)


def _is_huge(term: Term) -> bool:
    return next(islice(terms.walk(term), MAX_TERM_SIZE, None), None) is not None
