"""The functions that turn the name of a field into its name on the wire."""

import re
from collections.abc import Callable, Mapping

from contractlint.notations.python.expressions import Expression


def to_pascal(name: str) -> str:
    return re.sub(r"(?<=[0-9A-Za-z])_(?=[0-9A-Z])", "", name.title())


def to_camel(name: str) -> str:
    if re.fullmatch(r"[a-z]+[A-Za-z0-9]*", name) and not re.search(r"\d[a-z]", name):
        return name
    return re.sub(r"^_*[A-Z]", lambda first: first[0].lower(), to_pascal(name))


def to_snake(name: str) -> str:
    between_words = r"(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-z0-9])(?=[A-Z])|(?<=[a-z])(?=[0-9])|-"
    return re.sub(between_words, "_", name).lower()


def joined_words(name: str, first: Callable[[str], str]) -> str:
    """msgspec's camel and Pascal cases, which keep leading underscores and drop all others."""
    head, *rest = [word for word in name.split("_") if word] or [""]
    return name[: len(name) - len(name.lstrip("_"))] + first(head) + "".join(map(str.title, rest))


Generators = Mapping[str, Callable[[str], str]]
GENERATORS: Generators = {
    "pydantic.to_camel": to_camel,
    "pydantic.to_lower_camel": to_camel,
    "pydantic.to_pascal": to_pascal,
    "pydantic.to_snake": to_snake,
    "humps.camelize": lambda name: joined_words(name, str),
    "humps.pascalize": lambda name: joined_words(name, str.title),
    "builtins.lower": str.lower,
    "builtins.upper": str.upper,
    "builtins.title": str.title,
    "builtins.capitalize": str.capitalize,
}


def generated_name(generator: Expression, name: str, known_generators: Generators = GENERATORS) -> str | None:
    """What a function makes of a name; None where it leaves the name to stand."""
    if generator.is_none:
        return None
    if known := known_generators.get(generator.library_name()):
        return known(name)
    made = generator.result(name)
    if made is not None and not isinstance(made, str):
        raise generator.unreadable(f"gives no name for `{name}`")
    return made
