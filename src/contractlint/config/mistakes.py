"""Words the mistakes of a config file, each at its line."""

import re
from typing import Any, TypeVar, get_args

import msgspec

from contractlint.config.options import Options
from contractlint.core.errors import UsageError, suggestion
from contractlint.documents.nodes import Json, Node

T = TypeVar("T", bound=Options)
_TYPE_WORDS = {
    "str": "text",
    "array": "a list",
    "object": "a map",
    "bool": "true or false",
    "null": "nothing",
}
_PATTERN_KEYS = ("forbid", "require", "match", "pattern")
_VALUE_KEYS = ("accepts", "refuses", "enum", "const", "default")
_CONTROL_CHARACTER = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"


def refuse_control_characters(node: Node, key: str = "") -> None:
    r"""In double quotes YAML turns `\b` into a backspace, and the pattern would then never match."""
    content = node.content
    if isinstance(content, dict):
        for name, child in content.items():
            if name not in _VALUE_KEYS:
                refuse_control_characters(child, name)
    elif isinstance(content, list):
        for item in content:
            refuse_control_characters(item, key)
    elif (
        key in _PATTERN_KEYS
        and isinstance(content, str)
        and (found := re.search(_CONTROL_CHARACTER, content))
    ):
        raise UsageError(
            f"`{key}` holds the control character U+{ord(found[0]):04X}, as YAML reads escapes such as \\b "
            "between double quotes; put the pattern in single quotes",
            node.span,
        )


def convert(data: Json, node: Node, options: type[T]) -> T:
    try:
        return msgspec.convert(data, options)
    except msgspec.ValidationError as error:
        raise _explain(str(error), node, options) from None


def _explain(error: str, node: Node, options: type[Options]) -> UsageError:
    """Turns msgspec's `problem - at $.path` into a sentence at a line."""
    problem, _, path = error.partition(" - at `$")
    keys = [int(index) if index else key for key, index in re.findall(r"\.([\w-]+)|\[(\d+)\]", path)]
    node = node.find(*keys) or node
    names = [key for key in keys if isinstance(key, str)]
    expected = _type_at(options, names)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        known = [key for struct in _structs(expected) for key in struct.__struct_encode_fields__]
        hint = suggestion(unknown[1], known, cutoff=0.4) or f"; the keys here are {', '.join(known)}"
        return UsageError(f"unknown key `{unknown[1]}`{hint}", node.entries.get(unknown[1], node).key_span)
    if missing := re.fullmatch(r"Object missing required field (.*)", problem):
        return UsageError(f"the key {missing[1]} is required here", node.key_span)
    if problem.startswith("Invalid enum value"):
        choices = list(dict.fromkeys(leaf for leaf in _leaves(expected) if isinstance(leaf, str)))
        hint = suggestion(str(node.content), choices) or f"; it takes {', '.join(choices)}"
        return UsageError(f"`{names[-1]}` cannot be `{node.content}`{hint}", node.span)
    problem = _in_plain_words(problem)
    return UsageError(f"`{names[-1]}`: {problem}" if names else problem, node.span)


def _type_at(options: type[Options], keys: list[str]) -> Any:
    expected: Any = options
    for key in keys:
        fields = [field for struct in _structs(expected) for field in msgspec.structs.fields(struct)]
        expected = next((field.type for field in fields if field.encode_name == key), None)
    return expected


def _in_plain_words(problem: str) -> str:
    if mismatch := re.fullmatch(r"Expected `(.*)`, got `(.*)`", problem):
        wanted = (_TYPE_WORDS.get(word, word) for word in mismatch[1].split(" | ") if word != "null")
        return f"expected {' or '.join(wanted)}, not {_TYPE_WORDS.get(mismatch[2], 'a number')}"
    return "it cannot be empty" if "length >= 1" in problem else problem


def _leaves(annotation: Any) -> list[Any]:
    return [leaf for part in get_args(annotation) for leaf in _leaves(part)] or [annotation]


def _structs(annotation: Any) -> list[type[Options]]:
    return [leaf for leaf in _leaves(annotation) if isinstance(leaf, type) and issubclass(leaf, Options)]
