"""The words by which a function may be called, and the places in a text that may call it.

They only narrow what is parsed. Whether a call is the one wanted is decided by its origin.
"""

import posixpath
import re
from collections.abc import Iterator

from contractlint.endpoints.clients.parents import parent_of
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form

COMMON = frozenset({"get", "delete", "head", "options", "stream", "raw", "Get", "Delete", "Head"})
"""Collections and other objects have methods of these names too."""
_EXPORT_LISTS = ("export default {", "module.exports = {")
_LISTED_NAMES = re.compile(r"[\w$\s,]*\}")
_DOTTED_KEY = re.compile(r"""(?:\bt\(\s*|^\s+)["'](?:[\w-]+\.)+$""")
_BEFORE = 60
_AFTER = 160
_CALLED = re.compile(r"\s*(?:\?\.)?[(<]|\)\(")
CHOSEN_BY_NAME = re.compile(r"(?i)(?:method|verb|['\"](?:post|put|patch)['\"])[\w.() ]{0,20}\](?=[(<])")
"""The end of a callee such as `client[method]`."""
_CLIENT = re.compile(
    r"(?i)(?:api|client|http|axios|requests|\bky|\$|instance|service|backend|(?<!pre)fetch)\w*(?:\(\))?[\s?!]*\.\s*$"
)
_OWN_CLIENT = re.compile(r"(?:session|this|self|\b\w{1,2})\s*\.\s*$")
_LIKE_A_URL = re.compile(
    r"""\s*(?:<|\(\s*(?:url\s*[=:]|\{\s*(?:url|path|security)\b|(?:`|f?["'])[^"'`\n]*/|(?:`\$\{)?[\w.]*(?i:url|uri\b|path\b|route|endpoint|api)))"""
)
_LIKE_A_KEY = re.compile(r"""\(\s*["'][\w-]*["']""")
_ENDPOINTS = re.compile(r"endpoints\s*[:(]|EndpointBuilder")
_DECORATOR = re.compile(r"@[\w.]*$")
_RARE = frozenset({"post", "put", "patch", "request", "Post", "PostForm"})
"""Unlike `get` and `delete`, these are seldom methods of a collection."""


def names_of(frame: Frame) -> set[str]:
    """What the function of a frame is declared as, assigned to, or the property of."""
    node, outer = frame.code, frame.parent
    names = {getattr(node, "name", "")}
    if outer is None:
        return names - {""}
    holder = None if outer.owner else parent_of(node, outer.code)
    if isinstance(holder, form.Call) and holder.callee.span.text.endswith(
        ("useCallback", "debounce", "cache", "memo", "forwardRef")
    ):
        holder = parent_of(holder, outer.code)
    match holder:
        case form.Assign(target=form.Name(name=name) | form.Member(key=form.Constant(value=name))):
            names.add(name)
        case form.Property(key=form.Constant(value=name)):
            names.add(str(name))
        case form.Variable() | form.Block() if outer.parent is None and outer.definition:
            names.add(outer.definition.name)
    owner = outer.parent.owner if outer.parent else None
    if owner and outer.code is not owner.form and isinstance(outer.code, form.Variable) and not names - {""}:
        names.update(
            field.name
            for field in owner.form.definitions
            if field.extent.start <= node.span.start < field.extent.end
        )
    return names - {""}


def is_returned(frame: Frame) -> bool:
    outer = frame.parent
    holder = parent_of(frame.code, outer.code) if outer and not outer.owner else None
    return isinstance(holder, form.Leave)


def offsets(text: str, word: str) -> Iterator[int]:
    """Where a whole word stands. A plain search is many times faster than a pattern with boundaries."""
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        if not _is_in_word(text[at - 1 : at]) and not _is_in_word(text[end : end + 1]):
            yield at
        at = text.find(word, end)


def is_idle(text: str, start: int) -> bool:
    """Whether a name stands in a comment, a translation's key or a list of exports, which use nothing."""
    before = text[text.rfind("\n", 0, start) + 1 : start]
    if before.lstrip().startswith(("//", "/*", "* ")) or _DOTTED_KEY.search(before[-_BEFORE:]):
        return True
    if text.rfind("{/*", 0, start) > text.rfind("*/", 0, start):
        return True
    opening = text.rfind("{", 0, start) + 1
    is_listed = _LISTED_NAMES.match(text, opening)
    return bool(is_listed and is_listed.end() > start) and text.endswith(_EXPORT_LISTS, 0, opening)


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character in ("_", "$")


def is_called(text: str, start: int, end: int, may_be_passed: bool) -> bool:
    """A function is passed in `retry(client.post, url)`."""
    if _CALLED.match(text, end):
        return not text.endswith(("def ", "function "), 0, start)
    return may_be_passed and text.startswith(", ", end) and text[start - 1] == "."


def names_a_client(receiver: str) -> bool:
    return bool(_CLIENT.search(f"{receiver[-_BEFORE:]}."))


def suggests_request(text: str, start: int, word: str, *, is_home: bool) -> bool:
    before, end = text[max(0, start - _BEFORE) : start], start + len(word)
    if _DECORATOR.search(before):
        return False
    if word == "open":
        return is_home and not before.endswith("window.")  # Windows and dialogs are opened too.
    if word in ("query", "mutation") and _ENDPOINTS.search(text, 0, start):
        return True  # This is how RTK Query declares them.
    if word in _RARE or _LIKE_A_URL.match(text, end, end + _AFTER):
        return True
    return bool(_CLIENT.search(before)) or (
        is_home and bool(_OWN_CLIENT.search(before)) and not _LIKE_A_KEY.match(text, end)
    )


_ASSIGNED = re.compile(
    r"([\w$]+)(?:\s*:\s*[\w$.<> ]+?\s*=|\s*[=:])\s*(?:await |[\w$.?]+ (?:\?\?|\|\|) )?(?:[\w$]+\.)*$"
)


def assigned_name(text: str, start: int) -> str | None:
    found = _ASSIGNED.search(text[max(0, start - _BEFORE * 2) : start].rpartition("\n")[2])
    return found[1] if found else None


def stem_of(path: str) -> str:
    """The last word of the specifier that imports a file."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) or stem if stem == "index" else stem


def default_imports(text: str, stem: str) -> list[str]:
    end = rf"""{re.escape(stem)}(?:/index)?(?:\.[\w.]+)?['"]"""
    whole = rf"""(?:import|const) ([\w$]+)[^;'"]{{0,200}}['"][^'"\n]*\b{end}"""
    # A pattern that starts with plain text is many times quicker, and rules out most files.
    return re.findall(whole, text) if re.search(end, text) else []
