"""A protobuf message or a GraphQL type, and the record of its name that code declares."""

from collections.abc import Iterator

from contractlint.audit.effects import Case, Effect
from contractlint.audit.inventory import Inventory
from contractlint.pairing.entries import Entry
from contractlint.pairing.pairs import Pair, are_alike, namesake_pairs
from contractlint.project.search import files_holding

_SCHEMAS = ("protobuf", "GraphQL")
_FEWEST_FIELDS = 4


def find(inventory: Inventory) -> Iterator[Pair]:
    """It takes every such pair, since other evidence would mistake a converted model for a copy."""
    for pair in inventory.service(namesake_pairs):
        schema, twin = sorted(pair.entries, key=lambda entry: not _is_schema(entry))
        if _is_schema(schema) and schema.form != "values" and are_alike(schema, twin):
            why = "they have one name, and most fields in common"
            yield Pair(schema, twin, why, is_exact=_is_wire_copy(inventory, schema, twin))


def breaks(case: Case) -> bool:
    """A client may select fewer fields or add its own, but an input refuses a key that it lacks."""
    schema = case.pair.first
    if not case.pair.is_exact:
        return False
    if case.effect is Effect.FIELD:
        is_refused = case.difference.about == "reader lacks" and not case.difference.slips_through
        return schema.notation.name == "GraphQL" and case.lacker is schema and is_refused
    return case.effect is Effect.TYPE or (case.effect is Effect.VALUE and case.is_refused)


def _is_schema(entry: Entry) -> bool:
    return entry.notation.name in _SCHEMAS


def _is_wire_copy(inventory: Inventory, schema: Entry, twin: Entry) -> bool:
    """A server converts its models, and a generator has its own mapping. A script takes the JSON as it is."""
    shared = set(schema.members.values()) & set(twin.members.values())
    if twin.home.language != "typescript" or twin.path in inventory.generated or twin.name != schema.name:
        return False
    if len(shared) < max(_FEWEST_FIELDS, len(schema.members.keys() & twin.members)):
        return False
    # Without a route, a message may never travel as JSON.
    is_routed = files_holding(inventory.project, [schema.path], "google.api.http")
    return schema.notation.name == "GraphQL" or bool(is_routed)
