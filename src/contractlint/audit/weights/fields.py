"""The weight of a field that one side lacks."""

from contractlint.audit import intent
from contractlint.audit.cases import DOUBTFUL, LOOSE, UNLIKELY, Case, End
from contractlint.audit.names import fold, words
from contractlint.audit.weights.slots import fields_at, is_tag, kinds, never_travels, objects_at, overlap
from contractlint.shapes.model import Anything, Field
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot, select


def of_a_field(case: Case) -> float:
    difference = case.difference
    name, around = str(difference.path[-1]), difference.path[:-1]
    is_demanded = difference.about == "writer lacks"
    holder, lacker = (case.reader, case.writer) if is_demanded else case.ends
    ours, theirs = fields_at(holder, around), fields_at(lacker, around)
    if len({field.name for field in ours if fold(field.name) == fold(name)}) > 1:
        return DOUBTFUL  # It has both spellings, one of them for its own use.
    if any(field.name != name and fold(field.name) == fold(name) for field in theirs):
        return _of_a_spelling(case, name, ours, theirs)
    if f"{{{name}}}" in lacker.side.options.at or (name == "error" and "response" in case.roles):
        return UNLIKELY  # It travels in the operation's path, or in another of its responses.
    held = select(holder.side.stated, difference.path)
    if not isinstance(held, Slot) or is_tag(held) or never_travels(held) or not kinds(held):
        return DOUBTFUL
    gap = difference.written_at if is_demanded else difference.read_at
    if intent.is_set_apart(held.span) or intent.is_known_to(gap, name):
        return DOUBTFUL
    if overlap(case, around) < 0.7 or any(each.extra for each in objects_at(lacker, around)):
        return DOUBTFUL
    if case.is_one_language and normalize(held.shape).shapes(Anything):
        return DOUBTFUL
    # `SearchOptions` beside `SearchRequest`: the subject is passed on its own.
    if not case.is_surely_one and (case.is_one_language or not (held.optional or around)):
        return DOUBTFUL
    if not (case.pair.is_linked and not lacker.is_view) and not _is_missed(case, holder, lacker, held):
        return DOUBTFUL if held.optional and holder.is_view else LOOSE
    return 0.72 if is_demanded and holder.kind != "type" else 0.58


def _of_a_spelling(case: Case, name: str, ours: list[Field], theirs: list[Field]) -> float:
    """Each language has its own case, and code converts between them. It is a slip only in some places."""
    # Two clients never read each other.
    if not case.is_surely_one or all(end.is_client and end.kind != "schema" for end in case.ends):
        return DOUBTFUL
    if any(end.is_view and end.entry.language != "typescript" for end in case.ends):
        return DOUBTFUL
    declared = any(field.named_explicitly for field in (*ours, *theirs) if fold(field.name) == fold(name))
    if all(end.entry.language != "go" for end in case.ends):
        return 0.85 if declared else DOUBTFUL
    # Go needs a tag on every field, so a tag shows no wish to meet the other side, unless the others do.
    agreeing = {field.name for field in ours if len(words(field.name)) > 1} & {field.name for field in theirs}
    return 0.85 if declared and agreeing and not any(end.is_view for end in case.ends) else DOUBTFUL


def _is_missed(case: Case, holder: End, lacker: End, held: Slot) -> bool:
    """Whether the side that lacks it is one that should be complete."""
    if lacker.is_view or (lacker.is_app and not lacker.output):
        # An application declares the fields that it uses, and so must have only those that it must send.
        is_demanded = not held.optional and holder.kind == "parser" and not holder.is_client
        return is_demanded and lacker.is_message and "request" in lacker.roles
    if holder.is_view or (holder.is_app and not holder.output):
        # It counts on a field that it is never sent, unless it adds that field for itself.
        is_its_own = held.optional or holder.entry.is_private or "request" in holder.roles
        return not is_its_own and not lacker.is_client and not case.is_one_language
    holders = {(end.entry.language, end.entry.package) for end in case.holders()}
    if lacker.kind == "schema" or lacker.output:
        # An optional field that neither the published schema nor any client has is the server's own.
        has_clients = sum(end.is_client for end in case.group.ends) > 1
        is_its_own = bool(held.optional) and len(holders) == 1 and has_clients and not holder.is_client
        return bool(lacker.output) or not is_its_own
    if held.optional and lacker.is_client and not all(end.is_client for end in case.holders()):
        return False  # A client need not offer or read all that its server can.
    return not case.is_one_language and (len(holders) > 1 or holder.kind == "schema" or not held.optional)
