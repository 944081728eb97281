"""What kind of class a declaration is, and what it inherits."""

from functools import cached_property
from typing import NoReturn

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.recursion import compute_once_on
from contractlint.ir.form import (
    Call,
    ClassOf,
)
from contractlint.languages.python.idioms import (
    attribute_in,
    is_attribute,
)
from contractlint.languages.python.modules import Definition, External, unsubscripted
from contractlint.notations.python.annotations import parameters_of, term_of, unalias
from contractlint.notations.python.expressions import Expression, decorators_of, keywords_of, reference_to
from contractlint.notations.python.forwarding import arguments_through
from contractlint.notations.python.table import (
    ENUM,
    FAMILIES,
    PARSERS,
    PLAIN,
    Family,
    Parser,
    family_with_base,
)
from contractlint.notations.python.terms import (
    Broken,
    Declared,
    Named,
    Substitution,
    Term,
    is_named,
    substitute,
    variables_of,
)
from contractlint.shapes.model import Unknown

_GENERIC = ("typing.Generic", "typing.Protocol")
_FIELDLESS = (*_GENERIC, "abc.ABC", "typing.Any", "sqlalchemy.AsyncAttrs")
_CONFIG_KEYS = frozenset(
    {"strict", "extra", "alias_generator", "populate_by_name", "validate_by_name", "validate_by_alias"}
    | {"coerce_numbers_to_str", "str_strip_whitespace", "str_min_length", "str_max_length"}
    | {"ser_json_timedelta", "ser_json_temporal", "validate_default", "json_encoders"}
)


class Ancestor(Struct, frozen=True):
    declared: "Class"
    substitution: Substitution
    """Its type parameters, in terms of those of the class that descends from it."""


class Class:
    """A `class` statement, or a call such as `TypedDict("A", {...})`. Get one from `class_of`."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        scope, node = definition.scope, definition.form
        self.parameters = parameters_of(definition)
        self.call = Expression(scope, definition.value) if definition.value else None
        if isinstance(node, ClassOf):
            self.keywords = keywords_of(scope, node.keywords, _config_named_by)
            self._base_expressions = [Expression(scope, base) for base in node.bases]
        else:
            assert self.call
            self.keywords = self.call.keywords(known=_config_named_by)
            self._base_expressions = [self.call.callee(), *self._bases_in_call()]
        self.bases = [unalias(term_of(base, self.parameters)) for base in self._base_expressions]

    def _bases_in_call(self) -> list[Expression]:
        base = self.keywords.get("__base__")
        if base is None or base.is_none:
            return []
        return base.elements() if base.is_tuple else [base]

    def substitution(self, arguments: tuple[Term, ...]) -> dict[object, Term]:
        listed = [base for base in self.bases if is_named(base, *_GENERIC) and base.arguments]
        order = [variable.identity for variable in self.parameters.values()]
        return dict(zip(order or variables_of(*(listed or self.bases)), arguments, strict=False))

    @cached_property
    def parents(self) -> list[Ancestor]:
        declared = [(class_of(base.definition), base) for base in self.bases if isinstance(base, Declared)]
        return [Ancestor(parent, parent.substitution(base.arguments)) for parent, base in declared]

    @cached_property
    def lineage(self) -> list[Ancestor]:
        """Itself, then its first-party ancestors in the order that attributes are looked up."""
        return compute_once_on(self, "_lineage", self._ancestors, self._refuse_circle)

    def _refuse_circle(self) -> NoReturn:
        raise Unreadable(f"`{self.definition.name}` inherits from itself", self.definition.span)

    def _ancestors(self) -> list[Ancestor]:
        found = {self: Ancestor(self, {})}
        for parent in self.parents:
            for ancestor in parent.declared.lineage:
                through = {
                    variable: substitute(given, parent.substitution)
                    for variable, given in ancestor.substitution.items()
                }
                earlier = found.pop(ancestor.declared, None)
                own = parent.substitution if ancestor.declared is parent.declared else through
                found[ancestor.declared] = Ancestor(
                    ancestor.declared, (earlier and earlier.substitution) or own
                )
        return list(found.values())

    @cached_property
    def roots(self) -> list[Term]:
        """The bases, its own or inherited, that are not first-party classes."""
        return [
            substitute(base, ancestor.substitution)
            for ancestor in self.lineage
            for base in ancestor.declared.bases
            if not isinstance(base, Declared) and not is_named(base, *_FIELDLESS)
        ]

    def root(self, *names: str) -> Term | None:
        return next((root for root in self.roots if is_named(root, *names)), None)

    @cached_property
    def decorators(self) -> dict[str, Expression]:
        return {decorator.callee().library_name(): decorator for decorator in decorators_of(self.definition)}

    def is_decorated_with(self, names: tuple[str, ...]) -> bool:
        return any(name in self.decorators for name in names)

    @cached_property
    def family(self) -> Family:
        """Its row in the table. A base counts before a decorator."""
        for root in self.roots:
            if isinstance(root, Named) and (family := family_with_base(root.name)):
                return family
        for family in FAMILIES:
            if any(ancestor.declared.is_decorated_with(family.decorators) for ancestor in self.lineage):
                return family
        return PLAIN

    @property
    def is_enum(self) -> bool:
        return self.family is ENUM

    @property
    def is_plain(self) -> bool:
        return self.family is PLAIN

    @property
    def parser(self) -> Parser | None:
        """The library that parses it, if it says so itself."""
        decorating = (parser for parser in PARSERS if self.is_decorated_with(parser.decorators))
        return self.family.parser or next(decorating, None)

    @cached_property
    def gap(self) -> Unknown | None:
        """Why it may have fields that cannot be seen."""
        for root in self.roots:
            if isinstance(root, Broken):
                return root.shape
            if not isinstance(root, Named) or not (
                family_with_base(root.name) or root.name == "builtins.Exception"
            ):
                return Unknown(
                    root.span, f"the base class `{root.span.text}` is not defined in this repository"
                )
        return None

    @cached_property
    def imported_bases(self) -> list[str]:
        """The third-party classes and the dataclass decorator that it builds on, as they are imported."""
        named = [
            base.part(unsubscripted(base.node))
            for ancestor in self.lineage
            for base, term in zip(ancestor.declared._base_expressions, ancestor.declared.bases, strict=True)
            if isinstance(term, Named)
        ]
        decorators = self.parser.decorators if self.parser else ()
        named += (self.decorators[name].callee() for name in decorators if name in self.decorators)
        return [target.name for base in named if isinstance(target := base.target(), External)]

    def declares(self, name: str) -> bool:
        """Whether its own body binds the name."""
        return name in self.definition.members.bindings.by_name

    def find(self, name: str) -> Definition | None:
        """A member, its own or inherited."""
        owners = (
            ancestor.declared.definition.members
            for ancestor in self.lineage
            if ancestor.declared.declares(name)
        )
        return next((found for scope in owners if isinstance(found := scope.own(name), Definition)), None)

    def inherited_keyword(self, name: str) -> Expression | None:
        return next(
            (
                ancestor.declared.keywords[name]
                for ancestor in self.lineage
                if name in ancestor.declared.keywords
            ),
            None,
        )

    def flag(self, name: str) -> bool:
        """Whether a class keyword, its own or inherited, is true."""
        stated = self.inherited_keyword(name)
        return stated is not None and bool(stated.constant())

    @cached_property
    def config(self) -> dict[str, Expression]:
        """Pydantic's settings for it. Of two bases, the later wins."""
        found: dict[str, Expression] = {}
        for parent in self.parents:
            found |= parent.declared.config
        members = self.definition.members
        for name in ("Config", "model_config", "__pydantic_config__"):
            if isinstance(member := members.own(name), Definition):
                found |= _settings_in(member)
        for name in ("pydantic.dataclass", "pydantic.with_config"):
            if decorator := self.decorators.get(name):
                given = decorator.keywords("config", known=_config_named_by)
                found |= given["config"].entries(_config_named_by) if "config" in given else given
        if self.call:
            found |= (
                self.keywords["__config__"].entries(_config_named_by) if "__config__" in self.keywords else {}
            )
        elif self.family.keywords_are_config:
            found |= self.keywords
        return found


def class_of(definition: Definition) -> Class:
    memory: dict[str, Class] = definition.__dict__
    if "class" not in memory:
        memory["class"] = Class(definition)
    return memory["class"]


def _config_named_by(expression: Expression) -> dict[str, Expression] | None:
    """The settings that `Model.model_config` stands for; None for any other expression."""
    if not is_attribute(expression.node) or attribute_in(expression.node) != "model_config":
        return None
    owner = expression.part(expression.node.target).target()
    if isinstance(owner, Definition) and owner.kind == "class":
        return class_of(owner).config
    if isinstance(owner, External):
        return {}
    raise expression.unreadable("is not the config of a class")


def _settings_in(member: Definition) -> dict[str, Expression]:
    if member.kind != "class":
        return _config_in(Expression(member.scope, member.value)) if member.value else {}
    found = {}
    for ancestor in reversed(class_of(member).lineage):
        for setting in ancestor.declared.definition.members.definitions():
            if setting.kind == "def":
                found[setting.name] = reference_to(setting, setting.whole_span)
            elif setting.value:
                found[setting.name] = Expression(setting.scope, setting.value)
    return found


def _config_in(value: Expression) -> dict[str, Expression]:
    last = value.followed()
    is_call = isinstance(last.node, Call) and not last.callee().span.text.endswith(".copy")
    maker = last.callee().target() if is_call else None
    if isinstance(maker, Definition) and maker.kind == "def":
        return arguments_through(last, maker, (), _CONFIG_KEYS)
    if (
        isinstance(maker, Definition)
        and maker.kind == "class"
        and class_of(maker).root("pydantic.ConfigDict")
    ):
        return last.keywords(known=_config_named_by)
    return value.entries(_config_named_by)


def try_class(definition: Definition) -> Class | None:
    try:
        found = class_of(definition)
        return found if found.family else None
    except InputError:
        return None
