"""What the markup of a Vue or Svelte component reads, each as a path from a name of its script."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Source, Span
from contractlint.languages.typescript.single_file import markup_of

_TAG = re.compile(r"""(?s)\{\{(.*?)\}\}|<(/?)([A-Za-z][\w.:-]*+)((?:[^>"']++|"[^"]*+"|'[^']*+')*+)>""")
_ATTRIBUTE = re.compile(r'(?<!\S)([^\s="]++)="([^"]*+)"')
_TEXT = re.compile(r"""'[^'\n]*'|"[^"\n]*"|`[^`$]*(?:`|\$)|(?<=})[^`${}\n]*`""")
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_CHAIN = re.compile(r"(?<![\w$.])[A-Za-z_$][\w$]*+(?:[?!]?\.[A-Za-z_$][\w$]*+|(?:\?\.)?\[\d+\])*+")
_STEP = re.compile(r"[A-Za-z_$][\w$]*|\[\d+\]")
_LOOP = re.compile(r"(?s)\s*\(?\s*(?P<item>[\w$]+)?(?P<rest>.*?)\s(?:in|of)\s+(?P<list>.*)")
_EACH = re.compile(r"(?s)#each\s+(?P<list>.*?)\s+as\s+(?P<item>[\w$]+)?(?P<rest>[^(]*)")
_DECLARING = re.compile(r"(?:@const|#snippet|:then|:catch)\s([^=]*)|#await\s.*\sthen\s(.*)")
_GIVING = re.compile(r"(?s)@const\s[^=]*=(.*)|#await\s(.*)\sthen\s.*")
_KEYWORD = re.compile(r"(?:#if|:else if|#await|#key|@html|@render|@attach)\s|\.\.\.")
_INDEX = re.compile(r"(?i)[\s)]*|\s*,\s*(?:[ij_]|\w*(?:idx|index))[\s)]*")
_SAME_LIST = re.compile(r"\s*(?:(?:\|\||\?\?)\s*\[\]\s*)?|\([^()]*\)\s*")
_PARAMETERS = re.compile(r"(\([^()]*\)|[\w$]+)\s*=>")
_ASSIGNED = re.compile(r"\s*=(?![=>])")
_TESTED = re.compile(r"\s*(?:\?|\|\||&&|[!=]=)")
_CHOICES = ("||", "??", "&&", "!")
_TESTING = ("v-if", "v-else-if", "v-show", "#if", ":else if")
_BINDING = ("v-model", "bind:")
_SLOTS = ("#", "v-slot", "slot-scope")
_ROWS = (":data", ":data-source", ":dataSource", ":items", ":rows")
_ROW_NAMES = ("row", "record", "item")
_VOID_TAGS = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"})


class Use(Struct):
    path: tuple[str, ...]
    """`[]` is a step into a list."""
    span: Span
    is_tested: bool = False
    is_written: bool = False
    may_be_list: bool = False
    """The markup asks whether it is one."""
    prop: tuple[str, str] | None = None
    """The tag and the prop that are given the value whole."""


class Expression(Struct):
    span: Span
    bound: set[str]
    """The names that the loops and slots around it bind."""


class _Scope(Struct):
    """The names that a loop or a slot binds, and the stretch of text in which it does."""

    start: int
    end: int
    names: list[str]
    items: list[tuple[str, ...]] = []
    """How an item of the list is spelled, such as `scope.row`."""
    of: tuple[int, int] | None = None
    """Where the list is written."""


class _Tag(Struct):
    name: str
    rows: tuple[int, int] | None
    scopes: list[_Scope]


def markup_uses(source: Source) -> list[Use]:
    return compute_once_on(source, "markup_uses", lambda: list(_scanned(source).uses()), list)


def markup_expressions(source: Source) -> list[Expression]:
    return compute_once_on(source, "markup_expressions", lambda: list(_scanned(source).expressions()), list)


def _scanned(source: Source) -> "_Markup":
    scan = partial(_Markup, source)
    return compute_once_on(source, "scanned_markup", scan, scan)


class _Markup:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = markup_of(source)
        self._scopes: list[_Scope] = []
        self._expressions: list[tuple[int, int, str, str]] = []
        """Each with the tag and the attribute or block that it stands in."""
        self._columns: list[tuple[tuple[int, int], re.Match[str]]] = []
        if source.path.endswith(".vue"):
            self._scan_tags()
        else:
            self._scan_braces()

    def expressions(self) -> Iterator[Expression]:
        for start, end, _, _ in self._expressions:
            keyword = _KEYWORD.match(self._text, start, end)
            bound = {name for one in self._scopes if one.start <= start < one.end for name in one.names}
            yield Expression(self._source.span(keyword.end() if keyword else start, end), bound)

    def uses(self) -> Iterator[Use]:
        for start, end, tag, role in self._expressions:
            code = _TEXT.sub(_blank, self._text[start:end])
            local = {name for given in _PARAMETERS.findall(code) for name in _NAME.findall(given)}
            for chain in _CHAIN.finditer(code):
                steps, before, after = _steps(chain[0]), code[: chain.start()].strip(), code[chain.end() :]
                if steps[0] in local or not (path := self._resolve(steps, start)):
                    continue
                is_whole = not (before or after.strip())
                yield Use(
                    path[:-1] if after.startswith("(") and steps[1:] else path,
                    self._source.span(start + chain.start(), start + chain.end()),
                    role.startswith(_TESTING) or before.endswith(_CHOICES) or bool(_TESTED.match(after)),
                    role.startswith(_BINDING) or role.endswith(".sync") or bool(_ASSIGNED.match(after)),
                    before.endswith("Array.isArray("),
                    (tag, role.removeprefix(":")) if tag and is_whole else None,
                )
        for rows, key in self._columns:
            if path := self._item_of(rows):
                yield Use((*path, *key[2].split(".")), self._source.span(*key.span(2)))

    def _resolve(self, steps: tuple[str, ...], at: int) -> tuple[str, ...] | None:
        for scope in reversed(self._scopes):
            if steps[0] in scope.names and scope.start <= at < scope.end:
                item = next((item for item in scope.items if steps[: len(item)] == item), None)
                path = self._item_of(scope.of) if item and scope.of else None
                return (*path, *steps[len(item) :]) if item and path else None
        return steps

    def _item_of(self, place: tuple[int, int]) -> tuple[str, ...] | None:
        chain = _CHAIN.match(self._text, *place)
        if not chain or not _SAME_LIST.fullmatch(self._text, chain.end(), place[1]):
            return None
        steps = _steps(chain[0])
        if self._text.startswith("(", chain.end()):
            steps = steps[:-1] if steps[-1] == "slice" else ()
        # A loop's own names do not hold in its list, which is looked up from before the loop.
        own = (scope.start for scope in self._scopes if scope.of == place and scope.start <= place[0])
        path = self._resolve(steps, next(own, place[0]) - 1) if steps else None
        return (*path, "[]") if path else None

    def _scan_tags(self) -> None:
        opened: list[_Tag] = []
        for found in _TAG.finditer(self._text):
            if found[1] is not None:
                self._expressions.append((*found.span(1), "", ""))
                continue
            if not found[2]:
                opened.append(self._open(found, opened))
            is_closed = found[2] or found[4].endswith("/") or found[3] in _VOID_TAGS
            while is_closed and any(tag.name == found[3] for tag in opened):
                tag = opened.pop()
                for scope in tag.scopes:
                    scope.end = found.end()
                is_closed = tag.name != found[3]

    def _open(self, found: re.Match[str], around: list[_Tag]) -> _Tag:
        tag = _Tag(found[3], None, [])
        table = next((outer for outer in reversed(around) if _is_table(outer.name)), None)
        for attribute in _ATTRIBUTE.finditer(self._text, *found.span(4)):
            name, place = attribute[1], attribute.span(2)
            if name == "v-for" and (loop := _LOOP.fullmatch(self._text, *place)):
                # With a key in place of an index, it goes through an object.
                tag.scopes.append(self._loop(loop, found.start(), bool(_INDEX.fullmatch(loop["rest"]))))
            elif name.startswith(_SLOTS):
                names = _NAME.findall(attribute[2])
                is_whole = names == [attribute[2].strip()]
                items = [(*names, row) if is_whole else (row,) for row in _ROW_NAMES]
                is_cell = table and all(map(_is_part_of_table, [tag, *around[around.index(table) + 1 :]]))
                rows = table.rows if table and is_cell else None
                tag.scopes.append(_Scope(found.end(), len(self._text), names, items, rows))
            elif name.startswith((":", "@", "v-")):
                self._expressions.append((*place, tag.name, name))
                tag.rows = place if name in _ROWS else tag.rows
            elif name == "prop" and table and table.rows and _is_plain_column(found):
                self._columns.append((table.rows, attribute))
        self._scopes += tag.scopes
        return tag

    def _loop(self, loop: re.Match[str], start: int, is_over_list: bool) -> _Scope:
        self._expressions.append((*loop.span("list"), "", ""))
        item = loop["item"] or ""
        items = [(item,)] if item and is_over_list else []
        names = _NAME.findall(f"{item} {loop['rest']}")
        return _Scope(start, len(self._text), names, list(items), loop.span("list"))

    def _scan_braces(self) -> None:
        loops: list[_Scope] = []
        for name in re.findall(r"\blet:(?:\w+=\{)?([\w$]+)", self._text):
            self._scopes.append(_Scope(0, len(self._text), [name]))
        for start, end in _braces(self._text):
            code = self._text[start:end]
            if loop := _EACH.match(self._text, start, end):
                loops.append(self._loop(loop, start, True))
                self._scopes.append(loops[-1])
            elif code.startswith("/each") and loops:
                loops.pop().end = end
            elif declared := _DECLARING.match(code):
                names = _NAME.findall(declared[1] or declared[2] or "")
                self._scopes.append(_Scope(end, len(self._text), names))
                if given := _GIVING.match(self._text, start, end):
                    self._expressions.append((*given.span(1 if given[1] else 2), "", ""))
            else:
                self._expressions.append((start, end, *self._holder_of(start, code)))

    def _holder_of(self, start: int, code: str) -> tuple[str, str]:
        """The tag and the attribute around a pair of braces, or the block that they open."""
        if code.startswith(_TESTING):
            return "", code
        opening = self._text.rfind("<", 0, start)
        before = self._text[opening : start - 1].replace("=>", "")
        tag = _NAME.match(before, 1)
        if not tag or ">" in before or before.count('"') % 2:
            return "", ""
        return tag[0], before[:-1].split()[-1] if before.endswith("=") else code


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _steps(chain: str) -> tuple[str, ...]:
    return tuple("[]" if step[0] == "[" else step for step in _STEP.findall(chain))


def _is_table(name: str) -> bool:
    return name.lower().endswith("table") and name != "table"


def _is_part_of_table(tag: _Tag) -> bool:
    return tag.name == "template" or tag.name.lower().endswith("column")


def _is_plain_column(tag: re.Match[str]) -> bool:
    """One with a slot or a formatter may use its `prop` only as a name."""
    is_empty = tag[4].endswith("/") or tag.string[tag.end() : tag.end() + 80].lstrip().startswith("</")
    return tag[3].lower().endswith("column") and is_empty and "formatter" not in tag[4]


def _braces(text: str) -> Iterator[tuple[int, int]]:
    """What stands between each outermost pair."""
    depth = start = 0
    for brace in re.finditer(r"[{}]", text):
        if brace[0] == "{":
            start, depth = start if depth else brace.end(), depth + 1
        elif depth and not (depth := depth - 1):
            yield start, brace.start()
