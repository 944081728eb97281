"""Holds the `inputSchema` that a tool publishes to what its handler holds the arguments to."""

from collections.abc import Iterator

from msgspec.structs import replace

from contractlint.core.findings import Code, Finding
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.endpoints.contents import field_names, fields_at
from contractlint.endpoints.mismatches import Mismatch, Mismatches
from contractlint.endpoints.servers.mcp.dispatch import Handling
from contractlint.endpoints.servers.mcp.tools import Tool
from contractlint.ir.form import Member
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.descriptions import describe_refused
from contractlint.shapes.model import Anything, Field, Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import format_path
from contractlint.shapes.renames import is_respelling
from contractlint.shapes.scalars import spell

_HELP = "Bring the schema and the handler in line, or list the tool in `ignore`."


def tool_findings(tool: Tool, *, strict: bool) -> Iterator[Finding]:
    """What only leaves a feature unpublished, or may be a looser type, is a warning."""
    if handler := tool.refused_by():
        yield _unhandled(tool, handler)
        return
    schema, handling = tool.exchange.body, tool.read_handling()
    if not (schema and handling):
        return
    found = [*_misread_keys(tool, schema, handling), *_other_defaults(tool, schema, handling)]
    names = field_names(schema.reads)
    rivals = handling.schemas or handling.types
    if held := max(rivals, key=lambda one: len(set(names) & set(field_names(one.reads))), default=None):
        onward = Mismatches(schema.notation, held.notation, extras=True, defaults=True)
        for mismatch in onward.between(schema.reads, held.reads):
            if claim := _refusal(mismatch, handling):
                found.append(_finding(tool, mismatch, *claim, by_handler=False))
        back = Mismatches(held.notation, schema.notation, extras=False)
        for mismatch in back.between(held.reads, schema.reads):
            if claim := _needless_demand(mismatch, handling):
                found.append(_finding(tool, mismatch, *claim, by_handler=True))
    for finding in {finding.id: finding for finding in reversed(found)}.values():
        yield replace(finding, severity="error") if strict else finding


def _unhandled(tool: Tool, handler: Span) -> Finding:
    return Finding(
        code="missing-endpoint",
        message=f"the tool `{tool.path}` is listed, and the handler of calls has no branch for it",
        locations=(tool.span.locate(f"lists `{tool.path}`"), handler.locate("the handler")),
        subject=("tool", tool.path),
        help="Add the branch, or take the tool off the list.",
    )


def _refusal(mismatch: Mismatch, handling: Handling) -> tuple[str, bool] | None:
    """What is wrong with a call that keeps to the schema, and whether that is sure to break it."""
    written, read, path = mismatch.written, mismatch.read, mismatch.difference.path
    is_enforced, key = bool(handling.schemas), path[0] if len(path) == 1 else None
    is_mended = key in handling.with_fallback
    if mismatch.kind == "lacking":
        if written:
            return f"the schema calls it `{written.name}`", True
        if mismatch.is_certain and not is_mended:
            return "the handler requires it, and the schema does not list it", True
        return "the handler takes it, and the schema does not list it", False
    if mismatch.kind == "extra":
        known = {name for one in (*handling.schemas, *handling.types) for name in field_names(one.reads)}
        if read or key in handling.read or key in known:
            return None
        fate = "refuses it" if mismatch.is_refused else "drops it" if is_enforced else "does not declare it"
        return f"the schema lists it, and the handler {fate}", is_enforced
    if mismatch.kind == "absence":
        claim = "the handler requires it, and the schema does not"
        return None if is_mended else (claim, is_enforced)
    if mismatch.kind == "default" and written and written.default and read and read.default:
        return _on_defaults(written.default.value, read.default.value), True
    refused = describe_refused(mismatch.difference)
    return f"the schema allows {refused}, and the handler does not", mismatch.is_certain


def _needless_demand(mismatch: Mismatch, handling: Handling) -> tuple[str, bool] | None:
    """Where the schema refuses a call that the handler is made for."""
    path = mismatch.difference.path
    if mismatch.kind == "absence" and mismatch.written:
        has_default = mismatch.written.default or (len(path) == 1 and path[0] in handling.with_fallback)
        return "the schema requires it, and the handler lets it be absent", bool(has_default)
    if mismatch.kind == "value" and mismatch.is_certain and mismatch.difference.code == "value-drift":
        return f"the handler allows {describe_refused(mismatch.difference)}, and the schema does not", False
    return None


def _misread_keys(tool: Tool, schema: Declaration, handling: Handling) -> Iterator[Finding]:
    """The keys that are read and not published."""
    if handling.schemas or handling.types:
        return
    records = normalize(schema.reads).shapes(Object)
    fields = [field for record in records for field in record.fields.values()]
    is_whole = bool(records) and all(record.extra is None for record in records)
    unread = [field for field in fields if field.name not in handling.read]
    unlisted = sorted(handling.read.keys() - {field.name for field in fields})
    for key in unlisted:
        node = handling.read[key]
        read = Field(key, node.span, Anything(node.span))
        is_own = is_whole and key in handling.own
        # A caller gives the one required key that nothing reads, and never the one that is read.
        is_swapped = is_own and len(handling.own.intersection(unlisted)) == len(unread) == 1
        is_swapped &= key not in handling.with_fallback
        rivals = (one for one in unread if is_respelling(one, read) or (is_swapped and not one.optional))
        if meant := next(rivals, None):
            yield _worded(
                tool, "field-drift", key, f"the schema calls it `{meant.name}`", meant.span, read.span
            )
        elif is_own:
            # In Python, a subscript fails if the key is not there.
            is_needed = isinstance(node, Member) and node.span.source.path.endswith(".py")
            claim = f"the handler {'requires' if is_needed else 'takes'} it, and the schema does not list it"
            finding = _worded(tool, "field-drift", key, claim, schema.span, read.span)
            yield replace(finding, severity="error" if is_needed else "warning")


def _other_defaults(tool: Tool, schema: Declaration, handling: Handling) -> Iterator[Finding]:
    """A blank fallback mostly leaves the choice to later code, and a parser applies its own default first."""
    for key, field in fields_at(schema.reads, ()).items() if not handling.schemas else ():
        stated, applied = field.default, handling.defaults.get(key)
        if not (stated and stated.known and applied and isinstance(applied.value, str | int | float)):
            continue
        if stated.value is not None and applied.value and applied.value != stated.value:
            claim = _on_defaults(stated.value, applied.value)
            yield _worded(tool, "default-drift", key, claim, stated.span, applied.span)


def _on_defaults(stated: Json, applied: Json) -> str:
    return f"the default is {spell(stated)} in the schema and {spell(applied)} in the handler"


def _finding(tool: Tool, mismatch: Mismatch, claim: str, breaks: bool, *, by_handler: bool) -> Finding:
    difference = mismatch.difference
    places = (difference.written_at, difference.read_at)[:: -1 if by_handler else 1]
    finding = _worded(tool, difference.code, format_path(difference.path), claim, *places)
    return replace(finding, severity="error" if breaks else "warning", witness=difference.witness())


def _worded(tool: Tool, code: Code, field: str, claim: str, in_schema: Span, in_handler: Span) -> Finding:
    return Finding(
        code=code,
        message=f"{f'`{field}` of ' if field else ''}the tool `{tool.path}`: {claim}",
        locations=(in_schema.locate("the schema"), in_handler.locate("the handler")),
        subject=("tool", tool.path, field),
        facts=(claim,),
        field=field or None,
        help=_HELP,
    )
