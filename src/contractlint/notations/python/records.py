"""The shape of a class with fields: a model, a struct, a dataclass, a TypedDict or a named tuple."""

from typing import Protocol

from msgspec import structs

from contractlint.core.errors import InputError
from contractlint.languages.python.modules import Definition
from contractlint.notations.python import fields
from contractlint.notations.python.allowlist import require_understood, unread_config
from contractlint.notations.python.annotations import may_be_none
from contractlint.notations.python.both_directions import same
from contractlint.notations.python.classes import class_of
from contractlint.notations.python.context import Context
from contractlint.notations.python.custom_code.dicts import is_nullable
from contractlint.notations.python.custom_code.hooks import Hooks, hooks_of, returned_term
from contractlint.notations.python.custom_code.model_hooks import (
    read_through,
    reassigned,
    written_if_valid,
    written_through,
)
from contractlint.notations.python.custom_code.model_validators import Attribute
from contractlint.notations.python.custom_code.serializers import Model
from contractlint.notations.python.fields import Absence
from contractlint.notations.python.members import Member, all_members
from contractlint.notations.python.named_types import also_as_pairs
from contractlint.notations.python.settings import Hook, Names, Settings
from contractlint.notations.python.terms import (
    NONE,
    SELF,
    Declared,
    Named,
    Term,
    UnionOf,
    substitute,
)
from contractlint.notations.views import Views, ignored
from contractlint.shapes.model import (
    Const,
    Field,
    Object,
    Shape,
    Tuple,
    Unchecked,
    Unknown,
    nullable,
    unknown,
)


class TypeReader(Protocol):
    """What a record needs of the builder, to read the types of its fields."""

    def annotated(
        self, term: Term, settings: Settings, context: Context, model: Model | None = None
    ) -> Views: ...

    def model(self, context: Context) -> Model: ...


class Record:
    """Reads a class field by field. Each library's reader overrides the steps in which its classes differ."""

    def __init__(self, builder: TypeReader, term: Declared, context: Context) -> None:
        self._builder = builder
        self._class = owner = class_of(term.definition)
        self._span = term.definition.span
        self._tag = context.tag
        self._substitution = {**owner.substitution(term.arguments), SELF: term}
        config = context.library.config_for(owner, context.config) if context.library else context.config
        self._context = Context(context.library, config, is_nested=True)
        self._is_nested = context.is_nested
        self._hooks = Hooks()
        self._reads: dict[str, Field] = {}
        self._writes: dict[str, Field] = {}
        self._attributes: dict[str, Attribute] = {}
        self._written: dict[str, Field] = {}
        self._model = structs.replace(builder.model(self._context), written=self._written)
        self._gap = owner.gap
        try:
            self._hooks = (
                hooks_of(owner) if context.library or owner.family.runs_hooks_without_parser else Hooks()
            )
            require_understood(owner)
        except InputError as error:
            self._gap = self._gap or unknown(error, self._span)

    def views(self) -> Views:
        return self._views_of_members(self._members())

    def _members(self) -> dict[str, Member]:
        return all_members(self._class)

    def _views_of_members(self, members: dict[str, Member]) -> Views:
        library = self._context.library
        typed_extra = members.pop(library.extra_attribute, None) if library else None
        for member in members.values():
            self._add(member)
        for hook in self._hooks.computed:
            self._add_computed(hook)
        if arrays := self._as_arrays():
            return self._with_model_hooks(arrays, is_record=False)
        changed = reassigned(self._hooks.on_model, self._class, self._model)
        self._writes |= {name: field for name, field in changed.items() if name in self._writes}
        return self._with_model_hooks(self._as_objects(typed_extra), is_record=True)

    def _names(self, name: str, settings: Settings) -> Names:
        library = self._context.library
        return library.field_names(name, settings, self._context.config) if library else Names((name,), name)

    def _is_read(self, settings: Settings) -> bool:
        return True

    def _omits_defaults(self) -> bool:
        return False

    def _forbids_extra(self) -> bool:
        return self._context.config.forbids_extra

    def _extra_term(self) -> Term | None:
        """The type of the keys that are no fields."""
        return None

    def _as_arrays(self) -> Views | None:
        """None for a class that is sent as an object."""
        return None

    def _also_converted(self, reads: Shape) -> Shape:
        """Adds what the library turns into an object before it reads the fields."""
        return also_as_pairs(reads, self._context)

    def _views_of(self, term: Term, settings: Settings) -> Views:
        return self._builder.annotated(
            substitute(term, self._substitution), settings, self._context, self._model
        )

    def _add(self, member: Member) -> None:
        member = structs.replace(member, term=substitute(member.term, self._substitution))
        try:
            settings = fields.settings_for(member, self._context)
            names = self._names(member.name, settings)
            absence = fields.absence_of(member, settings, self._context.config)
            is_written = not (settings.flag("exclude") or settings.flag("init_var"))
            is_written = is_written and "dataclasses.InitVar" not in member.qualifiers
        except InputError as error:
            # Not even its name on the wire is certain.
            self._gap = self._gap or unknown(error, member.span)
            return
        term = self._with_implied_none(member.term, absence)
        hooks = self._hooks.for_field(member.name)
        views = self._builder.annotated(
            term, settings.then(Settings(hooks=hooks)), self._context, self._model
        )
        default = absence.default if absence else None
        if settings.flag("const") and default and default.known:
            views = same(Const(default.span, default.value))
        when_absent = fields.value_when_absent(absence)
        if self._validates_default(settings, hooks) and absence:
            # What is written is what the validators make of the default.
            is_refused = fields.refuses_its_default(member, absence, views.reads)
            absence = None if is_refused else structs.replace(absence, is_none=False)
        read = Field(
            names.read[0],
            member.span,
            views.reads,
            optional=absence is not None and member.name != self._tag,
            default=default,
            doc=fields.description_of(member, settings),
            aliases=names.read[1:],
            named_explicitly=names.is_explicit,
        )
        self._attributes[member.name] = Attribute(read, term, when_absent)
        self._written[member.name] = self._as_written(read, names, views.writes, absence, settings)
        is_read = self._is_read(settings)
        self._reads[read.name] = read if is_read else ignored(read.name, read.span, read.named_explicitly)
        if is_written:
            self._writes[names.written] = self._written[member.name]

    def _with_implied_none(self, term: Term, absence: Absence | None) -> Term:
        is_implied = absence and absence.is_none and self._context.config.dialect.has_implicit_none
        return (
            UnionOf(term.span, (term, Named(term.span, name=NONE)))
            if is_implied and not may_be_none(term)
            else term
        )

    def _validates_default(self, settings: Settings, hooks: tuple[Hook, ...]) -> bool:
        stated = settings.flag("validate_default")
        is_asked = self._context.config.validates_defaults if stated is None else stated
        return is_asked or any(hook.sees_default for hook in hooks)

    def _as_written(
        self, read: Field, names: Names, shape: Shape, absence: Absence | None, settings: Settings
    ) -> Field:
        omits_defaults = absence is not None and self._omits_defaults()
        optional = "exclude_if" in settings.options or omits_defaults or bool(absence and absence.is_left_out)
        if absence and absence.is_none:
            shape = (
                fields.without_null(shape)
                if omits_defaults
                else shape
                if is_nullable(shape)
                else nullable(shape)
            )
        if (names.written, shape, optional, ()) == (read.name, read.shape, read.optional, read.aliases):
            return read
        return structs.replace(read, name=names.written, shape=shape, optional=optional, aliases=())

    def _add_computed(self, hook: Hook) -> None:
        assert isinstance(hook.function, Definition)
        method = hook.function
        settings = Settings({name: value for name, value in hook.at.keywords().items() if not value.is_none})
        name = self._names(method.name, settings).written
        term = returned_term(hook)
        missing = Unknown(method.span, f"the computed field `{method.name}` has no return type")
        shape = (
            self._views_of(term, Settings(hooks=self._hooks.for_field(method.name))).writes
            if term
            else missing
        )
        optional = "exclude_if" in settings.options
        self._writes[name] = Field(name, method.span, shape, optional, named_explicitly=name != method.name)
        if not self._context.config.forbids_extra:
            self._reads.setdefault(name, ignored(name, method.span, name != method.name))

    def _as_objects(self, typed_extra: Member | None) -> Views:
        value_types = typed_extra.term.arguments[1:] if typed_extra else ()
        extra_term = value_types[0] if value_types else self._extra_term()
        extra = self._views_of(extra_term, Settings()) if extra_term else None
        extra = same(self._gap) if self._gap else extra
        strict = not extra and self._forbids_extra()
        reads = Object(self._span, self._reads, extra.reads if extra else None, strict)
        if self._reads == self._writes and (not extra or extra.reads is extra.writes):
            return same(reads)
        return Views(reads, Object(self._span, self._writes, extra.writes if extra else None, strict))

    def _tuples(self, rest: Shape | None) -> Views:
        """Its fields by position. `rest` is what it reads after them."""
        if self._gap:
            return same(self._gap)
        return Views(self._tuple(self._reads, rest), self._tuple(self._writes, None))

    def _tuple(self, view: dict[str, Field], rest: Shape | None) -> Tuple:
        required = max(
            (index for index, field in enumerate(view.values(), 1) if not field.optional), default=0
        )
        return Tuple(self._span, tuple(field.shape for field in view.values()), required, rest)

    def _with_model_hooks(self, views: Views, *, is_record: bool) -> Views:
        hooks, owner = self._hooks.on_model, self._class
        attributes = self._attributes if is_record else {}
        reads = read_through(views.reads, hooks, owner, attributes)
        for name, value in unread_config(owner).items():
            reads = Unchecked(
                value.span, reads, "refinement", reason=f"the setting `{name}` is not understood"
            )
        if is_record:
            reads = self._also_converted(reads)
        defaulted = frozenset(
            self._written[name].name for name, held in self._attributes.items() if held.read.optional
        )
        model = structs.replace(self._model, defaulted=defaulted)
        writes = written_if_valid(views.writes, hooks, owner, attributes, model)
        return Views(reads, written_through(writes, hooks, model, is_nested=self._is_nested))
