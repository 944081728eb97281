"""Reads the declarations that a contract names, and narrows each to the part that is compared."""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import ContractOptions, DeclarationOptions, Role
from contractlint.config.rule import Rule
from contractlint.contracts.value_globs import read
from contractlint.core.errors import InputError, Unresolved, UsageError, suggestion
from contractlint.documents.nodes import Node
from contractlint.notations.references import parse_reference
from contractlint.project.checkout import Project
from contractlint.shapes.condition_fields import select_with_conditions
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Const, Shape, Union
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, format_path, parse_path
from contractlint.shapes.rewriting import Rename, camel_case, renamed, snake_case, without_nulls
from contractlint.shapes.selection import Missing, Slot

EXPECT = "expect"


class Side(Struct, eq=False):
    """One declaration of a contract: what it accepts, and what it can write, at the compared field."""

    name: str
    options: DeclarationOptions
    declaration: Declaration
    reads: Slot | Missing
    writes: Slot | Missing
    output: Slot | Missing | None = None
    path: FieldPath = ()
    """From the declaration to what is compared."""
    role: Role | None = None
    index: int = -1
    """Its place in the config's list; -1 for `expect`."""

    @property
    def is_expectation(self) -> bool:
        return self.index < 0

    @property
    def states_defaults(self) -> bool:
        return self.declaration.notation.kind in ("schema", "parser")

    @property
    def key(self) -> str:
        """Names it in a baseline."""
        return self.options.at + (f"@{self.options.rev}" if self.options.rev else "")

    @property
    def stated(self) -> Slot | Missing:
        """The view that speaks for it."""
        return self.writes if self.role == "producer" else self.reads

    @property
    def meant(self) -> Slot | Missing:
        """A plain type such as a Go struct reads almost anything; what it writes is what it declares."""
        is_plain = self.declaration.notation.kind == "type" and self.role != "consumer"
        return self.writes if is_plain else self.stated


def read_side(
    project: Project,
    options: DeclarationOptions,
    field: str = "",
    index: int = 0,
    respell: Rename | None = None,
) -> Side:
    """`respell` changes the field names once more, after the side's own `rename`."""
    reference = parse_reference(options)
    try:
        found = read(_project_at(project, options.rev), reference)
    except InputError as error:
        if options.rev and "revision" not in error.message:
            error.message += f" (at `{options.rev}`)"
        raise
    declaration = found.declaration
    is_list = declaration.notation.kind == "values"
    inner = parse_path(("" if is_list else field) if options.field is None else options.field)
    name = declaration.name + (f"@{options.rev}" if options.rev else "")
    whole = Slot(declaration.reads, declaration.span)
    role = options.side or declaration.role
    side = Side(name, options, declaration, whole, whole, path=(*found.rest, *inner), role=role, index=index)
    if not declaration.applier:
        _narrow(side, found.rest, inner, respell)
    return side


def _narrow(side: Side, referenced: FieldPath, inner: FieldPath, respell: Rename | None) -> None:
    """Follows the reference's own path, which must be there, and then that of `field`, which need not."""
    declaration, options = side.declaration, side.options
    is_list = declaration.notation.kind == "values"

    def view(shape: Shape, change: Callable[[Shape], Shape] = lambda same: same) -> Slot | Missing:
        if options.rename:
            rename = _renamer(options.rename)
            shape = _renamed_values(shape, rename) if is_list else renamed(shape, rename)
        if respell:
            shape = _renamed_values(shape, respell) if is_list else renamed(shape, respell)
        return select_with_conditions(Slot(change(shape), declaration.span), referenced)

    reads = view(declaration.reads)
    if options.omits_null:
        writes = view(declaration.writes, without_nulls)
    else:
        writes = reads if declaration.writes is declaration.reads else view(declaration.writes)
    if isinstance(reads, Missing) and isinstance(writes, Missing):
        raise lacks(side, reads)
    side.reads = select_with_conditions(reads, inner)
    side.writes = side.reads if writes is reads else select_with_conditions(writes, inner)
    if isinstance(side.reads, Missing) and not side.reads.is_object and len(inner) == 1:
        raise lacks(side, side.reads, 'If the declaration is the field\'s own type, give it `field: ""`.')
    if declaration.output:
        side.output = select_with_conditions(view(declaration.output), inner)


def lacks(side: Side, missing: Missing, help: str = "") -> Unresolved:
    step = missing.step
    if isinstance(step, str):
        return Unresolved(
            f"{side.name} has no field `{step}`{suggestion(step, missing.known.values())}", help=help
        )
    return Unresolved(f"{side.name} has no `{format_path((step,))}` on the way to `{format_path(side.path)}`")


def field_name(sides: list[Side]) -> FieldPath:
    """What to call the compared part when the references, and not the contract, name a field."""
    return next((side.path[-1:] for side in sides if side.path and isinstance(side.path[-1], str)), ())


def sides_of(project: Project, declarations: list[DeclarationOptions]) -> list[Side]:
    """In their order. It raises `InputError` at the first that cannot be read."""
    return [read_side(project, options, index=index) for index, options in enumerate(declarations)]


def tell_apart(sides: Sequence[Side]) -> None:
    """Adds as much of the path to a name as it takes to make it unique."""
    for qualify in (posixpath.basename, str):
        counts = Counter(side.name for side in sides)
        for side in sides:
            if counts[side.name] > 1 and not side.is_expectation:
                path, _, fragment = side.key.partition("#")
                side.name = f"{qualify(path)}#{fragment}".removesuffix("#")


def expectation(project: Project, rule: Rule[ContractOptions]) -> Side | None:
    """`expect` is one more schema, which abstains on what it leaves out."""
    node = rule.node.find(EXPECT)
    if node is None or rule.options.expect is None:
        return None
    from contractlint.notations.json_schema import keywords
    from contractlint.notations.json_schema.schemas import schema_declaration

    known = keywords.KEYWORDS | keywords.ANNOTATIONS | {"optional"}
    for key, child in node.entries.items():
        if key not in known:
            raise UsageError(f"unknown key `{key}`{suggestion(key, known, cutoff=0.4)}", child.key_span)
    declaration = schema_declaration(project, EXPECT, node)
    declaration.notation = replace(
        declaration.notation, has_limits=_mentions(node, keywords.LIMITS), has_forms=False
    )
    span = node.key_span
    says_what = not node.entries.keys().isdisjoint(
        ("type", "properties", "items", *keywords.COMBINING_KEYWORDS)
    )
    reads = Slot(declaration.reads, span, _optional(node))
    writes = reads if says_what else replace(reads, shape=Union(span, ()))
    return Side(EXPECT, DeclarationOptions(at=EXPECT), declaration, reads, writes)


def _mentions(node: Node, keys: frozenset[str]) -> bool:
    children = (*node.entries.values(), *node.items)
    return not keys.isdisjoint(node.entries) or any(_mentions(child, keys) for child in children)


def _optional(expect: Node) -> bool | None:
    node = expect.entries.get("optional")
    if node and not isinstance(node.content, bool):
        raise UsageError("`optional`: expected true or false", node.span)
    return node.content is True if node else None


def _renamer(rename: str | dict[str, str]) -> Rename:
    if isinstance(rename, dict):
        return lambda name: rename.get(name, name)
    return camel_case if rename == "camelCase" else snake_case


def _renamed_values(shape: Shape, rename: Rename) -> Shape:
    members = (option.shape for option in normalize(shape).options)
    return Union(
        shape.span,
        tuple(
            Const(member.span, rename(member.value))
            if isinstance(member, Const) and isinstance(member.value, str)
            else member
            for member in members
        ),
    )


def _project_at(project: Project, revision: str | None) -> Project:
    if not revision:
        return project
    # Few contracts name a revision, and this imports the means to run git.
    from contractlint.project.revisions import at_revision

    return at_revision(project, revision)
