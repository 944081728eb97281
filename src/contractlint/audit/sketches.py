"""What a search of its text tells about each declaration of a TypeScript or JavaScript file.

Parsing and evaluating are what an audit's time goes on, and most types have no counterpart. A sketch may
list more members than its declaration has, but should not list fewer.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from contractlint.audit.names import fold, is_named_after
from contractlint.core.source import Source

_HEAD = 400
"""How many characters of a declaration tell what sort it is."""
_LONGEST_VALIDATOR = 6_000

# Each starts with a literal, which makes a search several times faster.
_TYPES = [
    re.compile(rf"{word}(?<![\w$.]{word})[ \t]+([\w$]+)(?=\s*(?:[=<{{]|/[/*]|(?:extends|implements)\b))")
    for word in ("interface", "type", "enum", "class")
]
_VALUES = [
    re.compile(rf"{start}(?:(?:const|let|var)[ \t]+|(?=function ))((?:function )?([\w$]+))")
    for start in (r"\n", r"export[ \t]+")
] + [re.compile(r"exports\.(([\w$]+))(?= =)")]
# Only what spells out its members: a type computed from others cannot drift from them.
_TYPE = re.compile(
    r"""interface|enum|class|type\s+\w+\s*(?:<[^{]*>\s*)?=\s*(?:
        \{(?!\s*(?:readonly\ )?\[\w+\ in) | [^<;]*(?:[|&"']|typeof) | \w+<[^;]*[{}] | \w+;?\s*\Z
    )""",
    re.VERBOSE,
)
_SCHEMA = re.compile(
    r"""[^=]*=\s*(?:/\*[^*]*\*/\s*)?(?:[\w.]+\(\s*)??(?:
        (?:z|v|t|zod|Type)\s*\.\s*\w                 # a builder's call
      | (?:\w+\s*\.\s*)?(?:(?:strict|loose)O|o)bject\(\s*\{ | \w+\.(?:enum|discriminatedUnion)\(
      | \w*[sS]chema\b | toZod\b | \w+\s*\.(?:extend|merge|omit|pick|partial|and|or)\(
      | \{[^{}]*\b(?:properties|enum|anyOf|oneOf)["']?\s*:
    )""",
    re.VERBOSE,
)
_STRINGS = re.compile(r"""[^=]*=\s*(?:[\w.]+\(\s*)?\[\s*(?://.*+\s*+)*+["']""")
_INDENT = re.compile(r"[ \t]*")
_STATEMENT = re.compile(r"\s*(?:export|import|const|function|interface) ")
_OBJECT = re.compile(r"[^=]*=\s*\{")
_AS_CONST = re.compile(r"as const\W*\Z")
_VALIDATOR_NAME = re.compile(r"(?:is|validate|assert)_?[A-Za-z]|\w+(?:Problem|_problem)$")
_FUNCTION = re.compile(
    r"(?:(?:export )?(?:function|def) \w+|\w+\s*(?::[^=]+)?=\s*(?:function\s*)?)\([^(),]*,?\s*\)"
)
_LOOSE_TYPE = r"(?i:unknown|any|object|record|dict|mapping|partial)\b|(?i:json)|str(?:ing)?\b(?! \|)"
_TYPED_PARAMETER = re.compile(rf"[^(]*\(\s*\w++(?:\??: (?!{_LOOSE_TYPE})|[^{{]* is \{{)")
_TYPED_FUNCTION = re.compile(r"\w+: \w+<")
_LINK = re.compile(
    r"\b\w+ is (\w+)\b(?![\[<])"
    r"|\b(?:ZodType|ZodSchema|Schema|toZod|JSONSchemaType|GenericSchema|schemaForType)<\s*(\w+)\s*[,>]"
    r"|\b(?:TypeGuard|TypeIs)\[(\w+)\]|\bsatisfies (\w+)\W*\Z"
)
_DOC_LINK = re.compile(r"\{@link (\w+)\}(?:(?!\*/).)*\*/\s*(?:export )?(?:const )?\Z", re.DOTALL)
_EXPORT_LIST = re.compile(r"export (?:type )?\{([^}]*)\}")
_COMMENT = re.compile(r"(?<!\S)//.*+|(?<![\w\"'*])/\*(?s:.*?)(?:\*/|\Z)")
_NAMED_IN_A_TYPE = re.compile(r"type(?:of)? [\w$]+")
_MEMBER = re.compile(r"\n[ \t]*+(?:readonly )?\w++\??(?:([(<]|: \([^()]*\) =>)|:)")
_METHOD = re.compile(r"\)(?::.*)? \{\n|\bconstructor\(")
_FIELD = re.compile(r"""\b(\w++)["']?\??:\s*+(["'|])?""")
_STRING = re.compile(r"""["']([^"'\n]*)["']""")
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_INNERMOST_BRACES = re.compile(r"\{[^{}]*+\}")
_TRIMMED = re.compile(r"\b(?:Omit|Pick)\b")
_MAX_NESTING = 8
_LONGEST = 200_000
_MOST_LINES_AT_THE_MARGIN = 200

Sort = Literal["type", "values", "validator", "schema", "table"]
"""A table is an object that states no contract, but from which a type takes its members."""


class Sketch(Struct, array_like=True):
    path: str
    package: str
    name: str
    sort: Sort
    is_private: bool = False
    members: list[str] = []
    """Folded: each field and string in its text, at any depth."""
    parts: list[str] = []
    """The words that may name a part of it: fields of literals, and the tags of variants."""
    mentions: list[str] = []
    """The names outside its braces, from which it may get more members."""
    width: int | None = None
    """If it is an interface that takes its bases whole, how many fields it adds."""
    links: list[str] = []
    """The names of the types that it says it stands for."""


def sketches_of(source: Source, package: str) -> Iterator[Sketch]:
    """Only of the declarations that may state a contract."""
    for name, start, own, sort in _declarations(f"\n{source.text}"):
        start -= 1
        sketch = Sketch(source.path, package, name, sort, is_private(source, name, start))
        _fill(sketch, own, cited_name(source.text, start))
        yield sketch


def is_private(source: Source, name: str, start: int) -> bool:
    """Whether the file keeps the declaration at `start` to itself."""
    line = source.text[max(0, start - _HEAD) : start].rpartition("\n")[2]
    is_exported = "export" in line or source.text.startswith("export ", start)
    return not (is_exported or source.path.endswith(".d.ts") or name in _exported_by_list(source.text))


def _declarations(text: str) -> Iterator[tuple[str, int, str, Sort]]:
    """The name, place, text and sort of each."""
    for found in chain.from_iterable(pattern.finditer(text) for pattern in _TYPES):
        own = _text_from(text, found.start())
        has_code = own.startswith("class") and _METHOD.search(own)
        if not has_code and _is_data(own := _COMMENT.sub("", own)):
            yield found[1], found.start(), own, "type"
    in_types = cache(lambda: set(_NAMED_IN_A_TYPE.findall(text)))
    for found in chain.from_iterable(pattern.finditer(text) for pattern in _VALUES):
        name, start = found[2], found.start(1)
        if not found[1].startswith("function ") or _VALIDATOR_NAME.match(name):
            own = _text_from(text, start)
            if sort := _sort_of_a_value(name, own, in_types):
                yield name, start, own, sort


def _text_from(text: str, start: int) -> str:
    """Up to the next line that is indented no further, outside its braces."""
    indent = _INDENT.match(text, text.rfind("\n", max(0, start - _HEAD), start) + 1)
    ends = _closing(len(indent[0]) if indent else 0).finditer(text, start)
    depth, counted = 0, start
    for end in islice(ends, _MOST_LINES_AT_THE_MARGIN):
        depth += text.count("{", counted, end.start()) - text.count("}", counted, end.start())
        counted = end.start()
        if depth <= 0 or _STATEMENT.match(text, counted):
            return text[start:counted]
    return text[start : counted if depth > 0 and next(ends, None) else start + _LONGEST]


@lru_cache(maxsize=1)
def _exported_by_list(text: str) -> set[str]:
    return {name for names in _EXPORT_LIST.findall(text) for name in _NAME.findall(names)}


def cited_name(text: str, start: int) -> str:
    """What the doc comment of the declaration at `start` links to."""
    before = text[max(0, start - _HEAD) : start]
    return cited[1] if "{@link" in before and (cited := _DOC_LINK.search(before)) else ""


def is_validator(name: str, text: str) -> bool:
    """A short function of one value, named like a check."""
    return len(text) < _LONGEST_VALIDATOR and bool(
        _VALIDATOR_NAME.match(name) and _FUNCTION.match(text, 0, _HEAD)
    )


def takes_a_type(validator: str) -> bool:
    return bool(_TYPED_PARAMETER.match(validator) or _TYPED_FUNCTION.match(validator))


def linked_names(text: str) -> Iterator[str]:
    """The types that a schema or a guard says it stands for."""
    signature = text[:_HEAD].partition("{")[0] + "\n" + text[-80:].rpartition("}")[2]
    return filter(None, chain.from_iterable(_LINK.findall(signature)))


@cache
def _closing(indent: int) -> re.Pattern[str]:
    """The next line that is indented no further, and neither closes nor continues what came before."""
    return re.compile(rf"\n[ \t]{{0,{indent}}}(?:(?!extends\b)[\w@$]|/[/*])")


def _is_data(text: str) -> bool:
    are_methods = _MEMBER.findall(text)
    return bool(_TYPE.match(text[:_HEAD])) and sum(map(bool, are_methods)) * 4 <= len(are_methods)


def _sort_of_a_value(name: str, text: str, named_in_types: Callable[[], set[str]]) -> Sort | None:
    if is_validator(name, text):
        return "validator"
    if _SCHEMA.match(text, 0, _HEAD):
        return "schema"
    if _STRINGS.match(text, 0, _HEAD):
        return "values"
    if not _OBJECT.match(text, 0, _HEAD) or named_in_types().isdisjoint((f"type {name}", f"typeof {name}")):
        return None
    # A constant that shares its name with a type: generated clients write enums so.
    return "values" if _AS_CONST.search(text[-20:]) and f"type {name}" in named_in_types() else "table"


def _fill(sketch: Sketch, text: str, cited: str) -> None:
    if sketch.sort == "schema" or (sketch.sort == "validator" and takes_a_type(text)):
        return
    text = text if sketch.sort == "type" else _COMMENT.sub("", text)
    strings = _STRING.findall(text)
    sketch.links = [cited] if cited and sketch.sort != "type" else []
    if sketch.sort == "validator":
        sketch.links += [name for name in linked_names(text) if is_named_after(sketch.name, name)]
        sketch.members = list(set(map(fold, (*_NAME.findall(text), *strings))))
        return
    fields = _FIELD.findall(text)
    sketch.members = list(set(map(fold, (*(field for field, _ in fields), *strings))))
    sketch.parts = [*{field for field, literal in fields if literal}, *(strings if fields else ())]
    outside = _STRING.sub("", text)
    for _ in range(_MAX_NESTING):
        outside = _INNERMOST_BRACES.sub("", outside) if "{" in outside else outside
    sketch.mentions = list(set(_NAME.findall(outside)))
    if text.startswith("interface") and not _TRIMMED.search(outside):
        first = _MEMBER.search(text)
        indent = first[0][: -len(first[0].lstrip())] if first else "\n"
        sketch.width = len(re.findall(rf"{indent}(?:readonly )?\w+\??:", text))
