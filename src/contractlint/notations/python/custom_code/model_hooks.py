"""Puts the code that sees a whole model around what the model reads and writes."""

from msgspec import structs

from contractlint.notations.python.classes import Class
from contractlint.notations.python.custom_code.model_validators import Attributes, usage_of, validated
from contractlint.notations.python.custom_code.serializers import Model, after_assignment, serialized_model
from contractlint.notations.python.settings import Hook
from contractlint.notations.python.table import DUMP_METHODS
from contractlint.shapes.model import Field, Object, Refined, Shape


def read_through(reads: Shape, hooks: list[Hook], owner: Class, attributes: Attributes) -> Shape:
    """What runs first on the input is put outermost."""
    order = ("after", "before", "wrap", "opaque", "init")
    for hook in sorted(
        (hook for hook in hooks if hook.mode in order), key=lambda hook: order.index(hook.mode)
    ):
        reads = validated(reads, hook, owner, attributes)
    return reads


def written_through(writes: Shape, hooks: list[Hook], model: Model, *, is_nested: bool) -> Shape:
    """Of several serializers the last counts, and of the overridden methods the one nearest to JSON."""
    serializers = [hook for hook in hooks if hook.mode == "serializer"][-1:]
    overrides = [hook for hook in hooks if hook.mode == "dump" and not is_nested]
    method = min((hook.function.span.text for hook in overrides), key=DUMP_METHODS.index, default="")
    for hook in (*serializers, *(hook for hook in overrides if hook.function.span.text == method)):
        writes = serialized_model(writes, hook, model)
    return writes


def written_if_valid(
    writes: Shape, hooks: list[Hook], owner: Class, attributes: Attributes, model: Model
) -> Shape:
    """A model that its validators refuse is never made, and so is never written."""
    if not isinstance(writes, Object) or any(hook.mode in ("serializer", "dump") for hook in hooks):
        return writes
    as_written = {
        name: structs.replace(
            held, read=structs.replace(held.read, name=model.written[name].name, aliases=())
        )
        for name, held in attributes.items()
    }
    excluded = {name for name, field in model.written.items() if field.name not in writes.fields}
    for hook in (hook for hook in hooks if hook.mode == "after"):
        touched = usage_of(hook, owner).touched
        if excluded.isdisjoint(attributes if touched is None else touched):
            checked = validated(writes, hook, owner, as_written)
            writes = checked if isinstance(checked, Refined) else writes
    return writes


def reassigned(hooks: list[Hook], owner: Class, model: Model) -> dict[str, Field]:
    """The written fields that validators assign to, by their wire names."""
    changed: dict[str, Field] = {}
    for hook in hooks:
        for name, function, value in usage_of(hook, owner).assigned if hook.mode in ("after", "init") else ():
            if name in model.written:
                field = changed.get(model.written[name].name, model.written[name])
                shape = after_assignment(field.shape, function, value, model)
                changed[field.name] = structs.replace(field, shape=shape)
    return changed
