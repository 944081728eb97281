"""The imports of Python, read one logical line at a time up to the last that could hold one."""

import re
from functools import lru_cache

from msgspec import Struct

from contractlint.config.options import ImportKind
from contractlint.languages.scans import Import, Scan
from contractlint.project.checkout import decode


def _string(quote: str) -> str:
    # Since Python 3.12 a field of an f-string may hold any quotes.
    field = r"""\{(?:[^{}"']++|"[^"\n]*+"|'[^'\n]*+'|\{[^{}]*+\})*+\}"""
    return (
        rf"QQQ(?:[^Q\\]++|\\.|Q(?!QQ))*+QQQ|Q(?<=\W[fFt]Q)(?:[^Q\\{{\n]++|\\[^{{]|\{{\{{|{field})*+Q"
        r"|Q(?:[^Q\\\n]++|\\.)*+Q"
    ).replace("Q", quote)


_TEXT = f"""{_string('"')}|{_string("'")}|#[^\\n]*+"""
# Ranges are matched faster than `\w`. A name in another script takes the general path.
_PLAIN = re.compile(
    r'''(?:\n|#.*+|"""[^"\\]*+"""\n)*+( *+)'''
    r"(?:from ([a-zA-Z0-9_.]++) import (?:([a-zA-Z0-9_ ,]++)|\(([a-zA-Z0-9_ \t\n,]*+)\))"
    r"|import (?!importlib )([a-zA-Z0-9_.]++)(?: as \w++)?)\n"
).match
_LINE_START = re.compile(r"(?:[ \t\f]*+(?:#.*+)?\n)*+\f?([ \t]*+)(\w*+)").match
_TO_BREAK = re.compile(rf"""(?:[^"'#\\\n()\[\]{{}}]++|{_TEXT}|\([^"'#()]*+\)|\\.|["'])*+(.?)""", re.S).match
_STATEMENT = r"(?:^|(?<=[;:]))\s*+(lazy\s++)?(?:from\b([\w\s.]+?)\bimport\b|import\s)([^;]++)"
_MAY_BE_STATEMENT = re.compile(r"(?:^|[;:])\s*+(?:lazy\s++)?(?:(?:from)?[\w\s.]*+(?<=[\s.])|)\Z").search
_ARGUMENTS = r"""(?x)\s*+\(\s*+(?:\#.*+\s*+)?(?:name\s*+=\s*+)?(?:[ru]?["']([\w.]++)["']\s*+
    (?:\)|,\s*+(?:package\s*+=\s*+)?(?:["']([\w.]++)["']\s*+[,)]|(__package__|__name__)\s*+[,)]|)))?"""
_BLOCK_WORDS = frozenset(
    {"def", "async", "class", "if", "elif", "else", "try", "except", "finally", "for", "while", "with"}
    | {"match", "case"}
)


class _Block(Struct):
    indent: int
    kind: ImportKind
    """Of the imports in its body."""
    rest_is_typing: bool = False
    """Whether its `elif` and `else` run only for a type checker."""


def scan_python(path: str, data: bytes) -> Scan:
    is_plain = data.isascii() and b"\r" not in data
    return _Scanner(path, data.decode() if is_plain else decode(path, data).text).scan()


class _Scanner:
    def __init__(self, path: str, text: str) -> None:
        self._text = text
        self._is_package = path.rpartition("/")[2].startswith("__init__.")
        self._blocks = [_Block(-1, "type" if path.endswith(".pyi") else "load")]
        self._flags = {"TYPE_CHECKING", "MYPY", "False"}
        self._loaders = {"importlib.import_module", "__import__", "importlib.__import__"}
        self._found = Scan([])
        self._end = self._last_candidate()

    def _last_candidate(self) -> int:
        text = self._text
        at = len(text)
        while (at := text.rfind("import", 0, at)) >= 0:
            if text.startswith(("import_module", "import__"), at):
                return len(text) if text.startswith("import_module as", at) else at
            before = text[text.rfind("\n", 0, at) + 1 : at]
            if not text[at + 6 : at + 7].isidentifier() and (
                before[:5] == "from " or _MAY_BE_STATEMENT(before[-300:])
            ):
                break
        return at

    def scan(self) -> Scan:
        text, blocks, imports = self._text, self._blocks, self._found.imports
        at, line, counted = 0, 1, 0
        while at <= self._end:
            while plain := _PLAIN(text, at):
                indent, module, listed, wrapped, whole = plain.groups()
                start = plain.end(1)
                line += text.count("\n", counted, start)
                counted, at = start, plain.end()
                while blocks[-1].indent >= len(indent):
                    blocks.pop()
                if whole:
                    imports.append(Import(whole, line, blocks[-1].kind))
                    continue
                listed = listed or wrapped
                names = listed if listed.isidentifier() else _names(listed)
                imports.append(Import(module, line, blocks[-1].kind, names))
                if module == "importlib" or ("TYPE_CHECKING" in names and "as" in listed):
                    self._note_aliases(module, listed)
            if at > self._end:
                break
            head = _LINE_START(text, at)
            assert head
            start = head.start(2)
            at = self._end_of_line(start)
            line += text.count("\n", counted, start)
            counted = start
            self._read_line(text[start:at], line, len(head[1].expandtabs()), head[2])
            at += 1
        return self._found

    def _end_of_line(self, at: int) -> int:
        depth = 0
        while (found := _TO_BREAK(self._text, at)) and (char := found[1]):
            at = found.end()
            if char != "\n":
                depth += 1 if char in "([{" else -1
            # A bracket that is never closed must not hide the statements after it.
            elif (
                depth <= 0
                or self._text.startswith(("import ", "def ", "class "), at)
                or ((plain := _PLAIN(self._text, at)) and not plain[1])
            ):
                return at - 1
        return len(self._text)

    def _read_line(self, source: str, line: int, indent: int, word: str) -> None:
        blocks = self._blocks
        closed = None
        while blocks[-1].indent >= indent:
            closed = blocks.pop()
        outer = kind = blocks[-1].kind
        if word in _BLOCK_WORDS:
            blocks.append(self._open(source, indent, word, closed))
            kind = blocks[-1].kind
        elif "TYPE_CHECKING" in source and re.match(r"\w+[\w\s:]*=\s*[\w.]*TYPE_CHECKING\s*(?:#|$)", source):
            self._flags.add(word)
        if "import" in source or (len(self._loaders) > 3 and any(name in source for name in self._loaders)):
            code = _code_of(source)
            self._read_statements(code, line, kind)
            if "(" in code:
                # The defaults of a function's parameters are worked out where it is defined.
                self._read_calls(source, code, line, outer if code.rstrip().endswith(":") else kind)

    def _open(self, source: str, indent: int, word: str, closed: _Block | None) -> _Block:
        kind = self._blocks[-1].kind
        if word == "def" or (word == "async" and re.match(r"async[\s\\]+def\b", source)):
            return _Block(indent, "type" if kind == "type" else "lazy")
        if word in ("elif", "else") and closed and closed.rest_is_typing:
            return _Block(indent, "type", True)
        if word in ("if", "elif") and any(flag in source for flag in self._flags):
            runs = self._at_run_time(_code_of(source)[len(word) :].partition(":")[0])
            return _Block(indent, "type" if runs is False else kind, runs is True)
        return _Block(indent, kind)

    def _at_run_time(self, condition: str) -> bool | None:
        """The truth of a condition when no type checker is looking, if the flags settle it."""
        if condition.strip().removeprefix("typing.") in self._flags:
            return False
        import ast

        def truth(node: ast.expr) -> bool | None:
            match node:
                case ast.Name(id=name) | ast.Attribute(attr=name) if name in self._flags:
                    return False
                case ast.Constant(value=False):
                    return False
                case ast.UnaryOp(op=ast.Not(), operand=operand):
                    return None if (value := truth(operand)) is None else not value
                case ast.BoolOp(op=operator, values=operands):
                    values, deciding = set(map(truth, operands)), isinstance(operator, ast.Or)
                    return deciding if deciding in values else None if None in values else not deciding
            return None

        try:
            return truth(ast.parse(f"({condition})", mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None

    def _read_statements(self, code: str, line: int, kind: ImportKind) -> None:
        counted = 0
        for found in re.finditer(_STATEMENT, code):
            is_lazy, module, names = found.groups()
            start = found.end() - len(found[0].lstrip())
            line += code.count("\n", counted, start)
            counted = start
            own_kind: ImportKind = "lazy" if is_lazy and kind == "load" else kind
            if module:
                module = "".join(module.split())
                self._found.imports.append(Import(module, line, own_kind, _names(names.strip("() \t\n"))))
                self._note_aliases(module, names.strip("() \t\n"))
                continue
            for part in names.split(","):
                module, *alias = ("".join(words.split()) for words in re.split(r"\sas\s", part))
                if module.replace(".", "").isidentifier():
                    self._found.imports.append(Import(module, line, own_kind))
                if module == "importlib" and alias:
                    self._loaders.add(f"{alias[0]}.import_module")

    def _note_aliases(self, module: str, names: str) -> None:
        for words in filter(None, map(str.split, names.split(","))):
            if words[0] == "TYPE_CHECKING":
                self._flags.add(words[-1])
            elif module == "importlib" and words[0] in ("import_module", "*"):
                self._loaders.add(words[-1].replace("*", "import_module"))
                self._end = len(self._text) - 1

    def _read_calls(self, source: str, code: str, line: int, kind: ImportKind) -> None:
        if not any(loader in code for loader in self._loaders):
            return
        first_lambda = re.search(r"\blambda\b", code)
        counted = 0
        for call in re.finditer(r"(?<![\w.])(?<!def )[\w.]++(?=\s*+\()", code):
            arguments = re.compile(_ARGUMENTS).match(source, call.end()) if call[0] in self._loaders else None
            if not arguments:
                continue
            if module := self._named_module(*arguments.groups()):
                is_deferred = kind == "load" and first_lambda and first_lambda.start() < call.start()
                line += code.count("\n", counted, call.start())
                counted = call.start()
                self._found.imports.append(Import(module, line, "lazy" if is_deferred else kind))
            else:
                self._found.computed += 1

    def _named_module(self, name: str | None, package: str | None, own: str | None) -> str | None:
        if not name or not name.startswith("."):
            return name
        if own:
            from_module = own == "__name__" and not self._is_package
            return name if not from_module else name[1:] if name.startswith("..") else None
        rest = name.lstrip(".")
        return package and f"{package.rsplit('.', len(name) - len(rest) - 1)[0]}.{rest}".rstrip(".")


@lru_cache(4096)  # Files of one project take the same names again and again.
def _names(listed: str) -> str:
    words = listed.replace(",", " ").split()
    if "as" not in words:
        return " ".join(words)
    return " ".join([part[0] for part in map(str.split, listed.split(",")) if part])


def _code_of(source: str) -> str:
    """The line with its strings and comments blanked, and every offset and line break where it was."""

    def blank(found: re.Match[str]) -> str:
        filler = " " if found[0][0] == "#" else "0"
        return "\n".join(filler * len(part) for part in found[0].split("\n"))

    return re.sub(_TEXT, blank, source, flags=re.S).replace("\\\n", " \n")
