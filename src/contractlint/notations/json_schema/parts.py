"""The subschemas that describe the same value as the schema that holds them, and what they say together."""

from collections.abc import Iterator, Sequence

from contractlint.core.errors import InputError
from contractlint.documents.nodes import Node
from contractlint.notations.json_schema.keywords import DEPENDENCIES
from contractlint.notations.json_schema.pointers import REFERENCES, Placed, resolve_ref
from contractlint.notations.json_schema.scalars import flag
from contractlint.project.checkout import Project

ALTERNATIVES = ("anyOf", "oneOf")
BRANCHES = ("then", "else", *DEPENDENCIES)


def parts(project: Project, placed: Placed, also: Sequence[str] = ()) -> Iterator[Placed]:
    """The schema and all that it takes in by reference, `allOf` or a keyword in `also`, the latest first."""
    pending, seen = [placed], set()
    while pending:
        part = pending.pop()
        if part.node.identity in seen:
            continue
        seen.add(part.node.identity)
        entries = part.node.entries
        try:
            pending += [resolve_ref(project, part, keyword) for keyword in REFERENCES if keyword in entries]
        except InputError:
            continue  # Its shape reports the fault, if a contract depends on it.
        if part.dialect.ref_siblings or "$ref" not in entries:
            yield part
            pending += [inner for keyword in ("allOf", *also) for inner in subschemas(part, keyword)]


def subschemas(placed: Placed, keyword: str) -> list[Placed]:
    node = placed.node.entries.get(keyword)
    if node is None:
        return []
    if keyword in (*DEPENDENCIES, "properties", "patternProperties"):
        return [placed.at(child) for child in node.entries.values() if not isinstance(child.content, list)]
    return [placed.at(child) for child in (node.items if isinstance(node.content, list) else [node])]


def properties(placed: Placed) -> dict[str, Placed]:
    table = placed.node.entries.get("properties")
    return {name: placed.at(node) for name, node in table.entries.items()} if table else {}


def annotation(project: Project, placed: Placed, keyword: str) -> Node | None:
    """From the schema itself, or from what it refers to."""
    found = (part.node.entries.get(keyword) for part in parts(project, placed))
    return next(filter(None, found), None)


def marked_properties(project: Project, placed: Placed, marker: str) -> frozenset[str]:
    """Those that `readOnly` or `writeOnly` keeps from travelling, whichever part marks or requires them."""
    marked: set[str] = set()
    required: set[str] = set()
    for part in parts(project, placed):
        for name, child in properties(part).items():
            if (mark := annotation(project, child, marker)) and mark.content is True:
                marked.add(name)
        # From OpenAPI 3.1 on, the marker no longer lifts `required`.
        if part.dialect.ref_siblings and (names := part.node.entries.get("required")):
            required.update(str(name.content) for name in names.items)
    return frozenset(marked - required)


def branch_properties(project: Project, placed: Placed) -> dict[str, list[Placed]]:
    """The properties that only a conditional branch declares, with each schema that they have there."""
    found: dict[str, list[Placed]] = {}
    for part in parts(project, placed):
        for branch in (inner for keyword in BRANCHES for inner in subschemas(part, keyword)):
            for inner in parts(project, branch, (*BRANCHES, *ALTERNATIVES)):
                for name, child in properties(inner).items():
                    found.setdefault(name, []).append(child)
    for part in parts(project, placed, ALTERNATIVES) if found else ():
        for name in properties(part):
            found.pop(name, None)
    return found


def is_loosely_nullable(placed: Placed) -> bool:
    """Whether `nullable` stands where to the letter it adds nothing, yet tools write it to allow null."""
    node, word = placed.node, placed.dialect.nullable
    if word is None or "enum" in node.entries:
        return False
    if "type" in node.entries:
        return flag(node, word) and any(key in node.entries for key in ("$ref", "allOf", *ALTERNATIVES))
    members = (node, *(part.node for part in subschemas(placed, "allOf")))
    return any(flag(member, word) and "type" not in member.entries for member in members)


def spells_null(placed: Placed) -> bool:
    """How schemars writes a null alternative in the dialects that have no type for it."""
    word = placed.dialect.nullable
    return word is not None and placed.node.entries.keys() == {word} and flag(placed.node, word)
