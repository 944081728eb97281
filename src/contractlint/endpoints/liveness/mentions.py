"""The places at which a script spells a name."""

import re
from collections.abc import Iterator

from contractlint.core.source import Source
from contractlint.languages.syntax import SyntaxNode, text
from contractlint.languages.typescript.single_file import markup_of
from contractlint.project.search import holds_name

_VARIABLES = ("identifier", "shorthand_property_identifier", "type_identifier")
_BINDING_FIELDS = ("name", "pattern", "parameter", "alias")
_PATTERNS = ("pair_pattern", "array_pattern", "rest_pattern", "import_clause", "namespace_import")
_CALL = r"""\bNAME\(|(?:@|\b(?:v-)?on:?)[\w.:-]+=["'{](?:[\w$]+\.)*NAME["'}]"""
_NAMING_A_USE = ("jsx_opening_element", "jsx_self_closing_element", "export_specifier", "generic_type")


def spellings(scope: SyntaxNode, data: bytes, name: str) -> Iterator[SyntaxNode]:
    """The smallest node at each place inside `scope` where the name stands as a whole word."""
    word = name.encode()
    for found in re.compile(re.escape(word) + rb"(?![\w$])").finditer(data, *scope.byte_range):
        before = data[found.start() - 1 : found.start()]
        is_whole = not (before.isalnum() or before in (b"_", b"$"))
        if is_whole and (node := scope.descendant_for_byte_range(*found.span())):
            yield node


def references(scope: SyntaxNode, data: bytes, name: str) -> Iterator[SyntaxNode]:
    """The uses of a variable. One that an inner variable hides counts too, which errs towards "used"."""
    for node in spellings(scope, data, name):
        if node.type in _VARIABLES and text(node) == name and not _binds(node):
            yield node


def is_in_markup(component: Source, name: str) -> bool:
    """A template may spell `UserCard` as `user-card`, and a Svelte store with a `$` before it."""
    markup = markup_of(component)
    dashed = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name).lower()
    return holds_name(markup, name) or holds_name(markup, f"${name}") or f"<{dashed}" in markup.lower()


def is_called_in(markup: str, name: str) -> bool:
    """As in `save(row)`, or as the handler of an event: `@click="store.save"`, `on:click={save}`."""
    lines = (line for line in markup.split("\n") if name in line)  # The pattern is slow to search with.
    return any(map(re.compile(_CALL.replace("NAME", re.escape(name))).search, lines))


def means_its_own(component: Source, name: str) -> bool:
    """It defines a function of this name, and its markup calls no other."""
    name = re.escape(name)
    is_defined = re.search(rf"\b(?:function |const |let ){name}\b|\b{name}\([^)]*\) {{", component.text)
    return bool(is_defined) and not re.search(rf"\.{name}\(", markup_of(component))


def _binds(name: SyntaxNode) -> bool:
    parent = name.parent
    if parent is None or parent.type in _NAMING_A_USE:
        return False
    return parent.type in _PATTERNS or any(parent.child_by_field_name(key) == name for key in _BINDING_FIELDS)
