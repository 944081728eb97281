"""The shape of a class with fields: a model, a struct, a dataclass, a TypedDict or a named tuple."""

from typing import TYPE_CHECKING

from msgspec import structs

from contractlint.core.errors import InputError, Unreadable
from contractlint.documents.nodes import Json
from contractlint.languages.python.modules import Definition
from contractlint.notations.python import fields
from contractlint.notations.python.allowlist import require_understood, unread_config
from contractlint.notations.python.annotations import may_be_none, term_of
from contractlint.notations.python.classes import class_of
from contractlint.notations.python.context import Context, config_of
from contractlint.notations.python.dicts import is_nullable
from contractlint.notations.python.fields import Absence, Names
from contractlint.notations.python.hooks import Hooks, hooks_of, returned_term
from contractlint.notations.python.members import Member, all_members, own_members
from contractlint.notations.python.model_hooks import (
    read_through,
    reassigned,
    written_if_valid,
    written_through,
)
from contractlint.notations.python.model_validators import Attribute
from contractlint.notations.python.naming import GENERATORS
from contractlint.notations.python.pairs import same
from contractlint.notations.python.settings import Hook, Settings
from contractlint.notations.python.standard import also_as_pairs
from contractlint.notations.python.terms import (
    NONE,
    SELF,
    Declared,
    Either,
    Named,
    Term,
    substitute,
)
from contractlint.notations.views import Views, ignored
from contractlint.shapes.judging import judge
from contractlint.shapes.model import (
    Coerced,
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

if TYPE_CHECKING:
    from contractlint.notations.python.builder import Builder

ANY_TAG = "*"


class Record:
    def __init__(self, builder: "Builder", term: Declared, context: Context) -> None:
        self._builder = builder
        self._class = owner = class_of(term.definition)
        self._span = term.definition.span
        self._tag = context.tag
        self._substitution = {**owner.substitution(term.arguments), SELF: term}
        has_config = owner.library == "pydantic" or (context.library == "pydantic" and owner.config)
        self._context = Context(
            context.library, config_of(owner) if has_config else context.config, is_nested=True
        )
        self._is_nested = context.is_nested
        self._hooks = Hooks()
        self._reads: dict[str, Field] = {}
        self._writes: dict[str, Field] = {}
        self._attributes: dict[str, Attribute] = {}
        self._written: dict[str, Field] = {}
        self._model = structs.replace(builder.model(self._context), written=self._written)
        self._gap = owner.gap
        try:
            self._hooks = hooks_of(owner) if context.library or owner.family == "dataclass" else Hooks()
            require_understood(owner)
        except InputError as error:
            self._gap = self._gap or unknown(error, self._span)

    def views(self) -> Views:
        owner = self._class
        members = all_members(
            owner, infer=self._context.config.dialect.infers_fields and owner.family == "pydantic"
        )
        typed_extra = members.pop("__pydantic_extra__", None)
        if root := self._root(members):
            self._add(root)
            if not self._reads:
                return same(self._gap or Unknown(self._span, "the root of this model is not understood"))
            if self._gap:
                return same(self._gap)
            views = Views(*(next(iter(view.values())).shape for view in (self._reads, self._writes)))
            return self._with_model_hooks(views, is_record=False)
        if owner.family == "msgspec":
            self._add_tag()
        for member in members.values():
            self._add(member)
        for hook in self._hooks.computed:
            self._add_computed(hook)
        if owner.family == "named-tuple" or self._flag("array_like"):
            return self._with_model_hooks(self._as_arrays(), is_record=False)
        changed = reassigned(self._hooks.on_model, owner, self._model)
        self._writes |= {name: field for name, field in changed.items() if name in self._writes}
        return self._with_model_hooks(self._as_objects(typed_extra), is_record=True)

    def _root(self, members: dict[str, Member]) -> Member | None:
        base = self._class.root("pydantic.RootModel")
        if base is None:
            return members.get("__root__")
        term = base.arguments[0] if base.arguments else Named(base.span, name="typing.Any")
        return members.get("root") or Member("root", self._span, term)

    def _flag(self, name: str) -> bool:
        stated = self._class.inherited_keyword(name) if self._class.family != "pydantic" else None
        return stated is not None and bool(stated.constant())

    def _views_of(self, term: Term, settings: Settings) -> Views:
        return self._builder.annotated(
            substitute(term, self._substitution), settings, self._context, self._model
        )

    def _add(self, member: Member) -> None:
        member = structs.replace(member, term=substitute(member.term, self._substitution))
        try:
            settings = fields.settings_for(member, self._context)
            names = self._names(member, settings)
            absence = fields.absence_of(member, settings, self._context.config)
            is_written = not (settings.flag("exclude") or settings.flag("init_var"))
            is_written = is_written and "dataclasses.InitVar" not in member.qualifiers
        except InputError as error:
            # Not even its name on the wire is certain.
            self._gap = self._gap or unknown(error, member.span)
            return
        term, hooks = member.term, self._hooks.for_field(member.name)
        if (
            absence
            and absence.is_none
            and self._context.config.dialect.has_implicit_none
            and not may_be_none(term)
        ):
            term = Either(term.span, (term, Named(term.span, name=NONE)))
        views = self._builder.annotated(
            term, settings.then(Settings(hooks=hooks)), self._context, self._model
        )
        if settings.flag("const") and absence and absence.default and absence.default.known:
            views = same(Const(absence.default.span, absence.default.value))
        default = absence.default if absence else None
        when_absent = fields.value_when_absent(absence)
        is_validated = self._validates_default(settings) or any(hook.sees_default for hook in hooks)
        if absence and is_validated and fields.refuses_its_default(member, absence, views.reads):
            absence = None
        elif absence and is_validated:
            # What is written is what the validators make of the default.
            absence = structs.replace(absence, is_none=False)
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
        is_read = self._class.family != "dataclass" or settings.flag("init") is not False
        self._reads[read.name] = read if is_read else ignored(read.name, read.span, read.named_explicitly)
        if is_written:
            self._writes[names.written] = self._written[member.name]

    def _validates_default(self, settings: Settings) -> bool:
        stated = settings.flag("validate_default")
        return self._context.config.validates_defaults if stated is None else stated

    def _as_written(
        self, read: Field, names: Names, shape: Shape, absence: Absence | None, settings: Settings
    ) -> Field:
        omits_defaults = absence is not None and self._flag("omit_defaults")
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

    def _names(self, member: Member, settings: Settings) -> Names:
        if self._class.family == "msgspec":
            return self._struct_names(member.name)
        if self._context.library != "pydantic":
            return Names((member.name,), member.name)
        return fields.pydantic_names(member.name, settings, self._context.config)

    def _struct_names(self, name: str) -> Names:
        """A field that is declared again keeps its wire name, unless it is given another."""
        for ancestor in self._class.lineage:
            if isinstance(declared := own_members(ancestor.of).get(name), Member):
                settings = fields.settings_for(declared, self._context)
                names = fields.msgspec_names(name, settings, ancestor.of.inherited_keyword("rename"))
                if names.is_explicit:
                    return names
        return Names((name,), name)

    def _add_computed(self, hook: Hook) -> None:
        assert isinstance(hook.function, Definition)
        method = hook.function
        settings = Settings({name: value for name, value in hook.at.keywords().items() if not value.is_none})
        name = fields.pydantic_names(method.name, settings, self._context.config).written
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

    def _add_tag(self) -> None:
        tag, key = self._class.inherited_keyword("tag"), self._class.inherited_keyword("tag_field")
        stated = tag or key
        if stated is None or (tag and tag.span.text == "False") or (stated.is_none and not key):
            return
        value: Json = self._class.definition.qualified_name
        if tag and not tag.is_none and tag.span.text != "True":
            try:
                value = tag.constant()
            except Unreadable:
                value = known(value) if (known := GENERATORS.get(tag.library_name())) else tag.result(value)
        name = key.text() if key and not key.is_none else "type"
        span = stated.span if tag and "tag" in self._class.keywords else self._span
        written = self._writes[name] = Field(name, span, Const(span, value), named_explicitly=True)
        self._reads[name] = structs.replace(
            written, optional=self._tag is None and not self._flag("array_like")
        )

    def _as_objects(self, typed_extra: Member | None) -> Views:
        owner = self._class
        extra = None
        if typed_extra and typed_extra.term.arguments[1:]:
            extra = self._views_of(typed_extra.term.arguments[1], Settings())
        elif owner.family == "typed-dict" and (items := owner.inherited_keyword("extra_items")):
            extra = self._views_of(term_of(items, owner.parameters), Settings())
        extra = same(self._gap) if self._gap else extra
        strict = not extra and (
            self._context.config.forbids_extra or self._flag("forbid_unknown_fields") or self._flag("closed")
        )
        reads = Object(self._span, self._reads, extra.reads if extra else None, strict)
        if self._reads == self._writes and (not extra or extra.reads is extra.writes):
            return same(reads)
        return Views(reads, Object(self._span, self._writes, extra.writes if extra else None, strict))

    def _as_arrays(self) -> Views:
        if self._gap:
            return same(self._gap)
        is_open = self._class.family == "msgspec" and not self._flag("forbid_unknown_fields")
        rest = self._views_of(Named(self._span, name="typing.Any"), Settings()).reads if is_open else None
        reads: Shape = self._tuple(self._reads, rest)
        if self._context.library == "pydantic":
            by_name = Object(self._span, self._reads, strict=True)
            reads = Coerced(
                self._span, reads, lambda probe: isinstance(probe, dict) and judge(by_name, probe).accepted
            )
        return Views(reads, self._tuple(self._writes, None))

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
        if is_record and owner.family != "dataclass":
            reads = also_as_pairs(reads, self._context)
        defaulted = frozenset(
            self._written[name].name for name, held in self._attributes.items() if held.read.optional
        )
        model = structs.replace(self._model, defaulted=defaulted)
        writes = written_if_valid(views.writes, hooks, owner, attributes, model)
        return Views(reads, written_through(writes, hooks, model, is_nested=self._is_nested))
