"""The keys under which Pydantic reads and writes a field."""

from contractlint.notations.python.context import Config
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.naming import GENERATORS, Generators, generated_name
from contractlint.notations.python.settings import Names, Settings


def field_names(name: str, settings: Settings, config: Config) -> Names:
    options = settings.options
    reading = options.get("validation_alias") or options.get("alias")
    writing = options.get("serialization_alias") or options.get("alias")
    read = _choices(reading) if reading else []
    written = writing.text() if writing else None
    read, written = _with_generated(name, read, written, settings, config)
    is_explicit = bool(read or written)
    read = read if config.reads_aliases else []
    read += [name] if config.reads_names or not read else []
    written = written or name
    return Names(tuple(sorted(dict.fromkeys(read), key=lambda key: key != written)), written, is_explicit)


def _choices(alias: Expression) -> list[str]:
    last = alias.followed()
    match last.called_name():
        case "pydantic.AliasChoices":
            flat = [choice for choice in last.positional() if len(choice.positional()) < 2]
            return [name for choice in flat or last.positional() for name in _choices(choice)]
        case "pydantic.AliasPath":
            if len(last.positional()) != 1:
                raise alias.unreadable("reads a field from inside another value")
            return [last.positional()[0].text()]
    return [alias.text()]


def _with_generated(
    name: str, read: list[str], written: str | None, settings: Settings, config: Config
) -> tuple[list[str], str | None]:
    """The model's `alias_generator` fills in what the field does not state, or states with a low priority."""
    priority = settings.options.get("alias_priority")
    overrides = priority is not None and priority.number() <= 1
    if not config.alias_generator or (read and written and not overrides):
        return read, written
    for_reading, for_writing = _generated_aliases(config.alias_generator, name, config.dialect.generators)
    if for_reading and (overrides or not read):
        read = [for_reading]
    if for_writing and (overrides or not written):
        written = for_writing
    return read, written


def _generated_aliases(generator: Expression, name: str, own: Generators) -> tuple[str | None, str | None]:
    """The names that an `alias_generator` gives for reading and for writing. `own` are the library's own."""
    last = generator.followed()
    if last.called_name() != "pydantic.AliasGenerator":
        both = generated_name(generator, name, {**GENERATORS, **own})
        return both, both
    given = last.keywords("alias", "validation_alias", "serialization_alias")
    made = {kind: generated_name(function, name) for kind, function in given.items()}
    return made.get("validation_alias") or made.get("alias"), made.get("serialization_alias") or made.get(
        "alias"
    )
