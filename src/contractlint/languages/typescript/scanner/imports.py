"""The imports of TypeScript and JavaScript, and of the script blocks of Vue, Svelte and Astro files."""

import codecs
import re

from contractlint.config.options import ImportKind
from contractlint.languages.scans import Import, Scan
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, DECLARATION_SUFFIXES, MDX_SUFFIX
from contractlint.languages.typescript.scanner.components import mdx_code, script_blocks
from contractlint.languages.typescript.scanner.indirect import documented_imports, meta_import
from contractlint.languages.typescript.scanner.lexer import COMMENT, STRING, Lexer, Unsure
from contractlint.project.checkout import decode

_PARTS = {
    b"gap": rb"\s*+(?:(?:%b)\s*+)*+" % COMMENT,
    b"name": rb"[\w$\\\x80-\xff]++",
    b"string": STRING,
    b"comment": COMMENT,
}
# A clause is a short run of names, `*` and commas, then perhaps braces. Its words are told apart only later.
_STATEMENT = re.compile(
    rb"""(?:import|export)(?![\w$])%(gap)b
    (?: (?P<clause>(?=[^"'])(?:(?:%(name)b|[*,]|"[\w -]++")%(gap)b){0,7}?
            (?:\{(?:[^{}"'/;=:]++|%(string)b|%(comment)b)*+\}%(gap)b)?)
        from%(gap)b )?
    (?P<specifier>%(string)b)"""
    % _PARTS,
    re.S | re.X,
).match
_NEXT_PLAIN = re.compile(
    rb"""[\s;]*+(?:(?:%(comment)b|\#![^\n]*+|["']use\ [\w ]++["'])[\s;]*+)*+
    (?: (?P<start>import|export)\ (?:
            (?P<clause>(?P<type>type\ )?(?:[\w$]++,\ )?
                (?:\{[\w\s$,]*+\}|\*(?:\ as\ [\w$]++)?|[\w$]++))\ from\ )?
        (?P<quote>["'])(?P<specifier>[^"'\\\n]*+)(?P=quote)
      | (?P<call>const|let|var)\ [\w\s$,:{}]++=\ require\(["'](?P<required>[^"'\\\n]*+)["']\)(?=[;\n]) )"""
    % _PARTS,
    re.S | re.X,
).match
_CALL = re.compile(
    rb"""(?:import(?:\.defer|\.source)?|require(?P<resolve>\s*+\.\s*+resolve)?)%(gap)b(?:\?\.)?\(%(gap)b
    (?:(?P<specifier>%(string)b|`[^`$\\]*+`)%(gap)b(?=[,)]))?"""
    % _PARTS,
    re.S | re.X,
).match
# Each search starts two letters into its words, at a rare letter and a common ending, for speed.
_MAY_BE_STATEMENT = re.compile(
    rb"""port(?: (?<=import)(?:\s*+[({"'*]|\s++/[/*]|/\*|\.(?:defer\(|source\(|meta\.(?:glob|url))
                    |\s++(?:type(?:of)?\b|defer\b|source\b|[\w$\\\x80-\xff]++\s*+(?:,|from\b|/[/*])))
               | (?<=export)\s*+(?:type\s*+)?(?:[{*]|/[/*]) )""",
    re.X,
).finditer
_MAY_BE_REQUIRE = re.compile(rb"quire\s*+(?:\(|\.\s*+resolve|\?\.\(|/\*)").finditer
_IS_DEFINITION = re.compile(rb"\)|(?:\.\.\.)?[\w$]++\??\s*+:|[\w$, ]*+\)\s*+\{").match
_IMPORT_EQUALS = re.compile(rb"\bimport\s++(type\s++)?[\w$]++\s*+=\s*+\Z").search
_TYPE_CLAUSE = re.compile(rb"type(?:of)?(?:\s*+[{*]|\s++[\w$\x80-\xff]|\s*+/\*.*?\*/\s*+\S)", re.S).match
_ONLY_FLOW_TYPES = re.compile(rb"\{(?:\s*+type(?:of)?\s++[\w$]++(?:\s++as\s++[\w$]++)?\s*+,?)++\s*+\}").match
_MAY_BE_DOCUMENTED = re.compile(rb"import(?:\(|(?<=@import))").finditer
_PROMISE_METHODS = (b"then", b"catch", b"finally")
_MEMBER = re.compile(rb"\)\s*+\.\s*+([\w$]++)").match
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|\n|(.))")
_MANY_CANDIDATES = 200
IN_NAME = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#") | set(
    range(128, 256)
)


class Script:
    """Code in one dialect. `sites` holds, for each import, where it starts and its clause, if it has one."""

    def __init__(self, path: str, data: bytes) -> None:
        self.imports: list[Import] = []
        self.sites: list[tuple[int, bytes | None]] = []
        self.computed = 0
        self._line, self._counted = 1, 0
        self.is_component = path.endswith(COMPONENT_SUFFIXES)
        suffix = path.rpartition(".")[2]
        self.data, suffix, linked = script_blocks(data, suffix) if self.is_component else (data, suffix, [])
        if path.endswith(MDX_SUFFIX):
            self.data, suffix = mdx_code(data), "jsx"
        self.is_typed = "ts" in suffix
        self.has_jsx = suffix.endswith("x") or not self.is_typed
        self.body_start = self._read_header()
        self._siteless = linked
        """Imports whose kind is plain. They come last, since one of them may have many edges."""
        self._read_body()
        if not self.is_typed:
            self._read_untyped()
        self.imports += self._siteless
        if path.endswith(DECLARATION_SUFFIXES):
            for found in self.imports:
                found.kind, found.or_kind = "type", None

    def in_code(self, offsets: list[int], *, comments: bool = False) -> list[int]:
        """Those of some rising offsets, all past the header, that are in code, or start a comment there."""
        try:
            return list(filter(Lexer(self.data, self.body_start, self.has_jsx).is_code, offsets))
        except Unsure:
            from contractlint.languages.typescript.scanner.tree import ScriptTree

            tree = ScriptTree(self.data, self.has_jsx)
            return list(filter(tree.starts_comment if comments else tree.is_code, offsets))

    def _read_header(self) -> int:
        """Most files have all their imports at the top, in plain form, and need no lexing."""
        data, imports, sites = self.data, self.imports, self.sites
        erasable: ImportKind | None = "type" if self.is_typed else None
        at, line, counted = 0, 1, 0
        while found := _NEXT_PLAIN(data, at):
            word, clause, is_type, _, specifier, _, required = found.groups()
            start, at = found.start(1 if word else 6), found.end()
            line += data.count(b"\n", counted, start)
            counted = start
            sites.append((start, clause))
            if not word:
                imports.append(Import(required.decode(errors="replace"), line, "load", "", None, True))
            elif is_type:
                imports.append(Import(specifier.decode(errors="replace"), line, "type"))
            else:
                or_kind = erasable if clause and clause != b"*" else None
                imports.append(Import(specifier.decode(errors="replace"), line, "load", "", or_kind))
        self._line, self._counted = line, counted
        return at

    def _read_body(self) -> None:
        candidates = self._candidates()
        for offset in self.in_code(sorted(candidates)) if candidates else ():
            found = candidates[offset]
            if isinstance(found, Import):
                self._add_meta(offset, found)
            elif "clause" in found.re.groupindex:
                self._add_statement(offset, _unquote(found["specifier"]), found["clause"])
            elif found["specifier"]:
                self._add_call(found)
            elif not _IS_DEFINITION(self.data, found.end()):
                self.computed += 1

    def _read_untyped(self) -> None:
        """JavaScript states its types in Flow's syntax, or in comments."""
        data = self.data
        for found, (_, clause) in zip(self.imports, self.sites, strict=True):
            if clause and _ONLY_FLOW_TYPES(clause):
                found.kind = "type"
        if data.find(b"/**") < 0:
            return
        ends: dict[int, int] = {}
        searched = 0
        for word in _MAY_BE_DOCUMENTED(data):
            start, searched = data.rfind(b"/**", searched, word.start()), max(searched, word.start())
            if start >= 0 and (end := data.find(b"*/", start + 2)) > searched:
                ends[start] = searched = end
        in_header = [start for start in ends if start < self.body_start]
        line, counted = 1, 0
        for start in in_header + self.in_code(list(ends)[len(in_header) :], comments=True):
            for at, specifier in documented_imports(data, start, ends[start]):
                line, counted = line + data.count(b"\n", counted, at), at
                self._siteless.append(Import(specifier, line, "type"))

    def _add_meta(self, at: int, found: Import) -> None:
        found.line = self._line_at(at)
        if found.specifier:
            self._siteless.append(found)
        else:
            self.computed += 1

    def _candidates(self) -> dict[int, re.Match[bytes] | Import]:
        data, start = self.data, self.body_start + 2
        candidates: dict[int, re.Match[bytes] | Import] = {}
        offsets = [
            word.start() - 2 for word in (*_MAY_BE_STATEMENT(data, start), *_MAY_BE_REQUIRE(data, start))
        ]
        # Matching first spares most files the lexer, but many matches inside one comment would each read it.
        for at in self.in_code(sorted(offsets)) if len(offsets) > _MANY_CANDIDATES else offsets:
            if at and data[at - 1] in IN_NAME:
                continue
            is_meta = data.startswith(b"import.meta", at)
            found = meta_import(data, at) if is_meta else _STATEMENT(data, at) or _CALL(data, at)
            if found and not _is_member(data, at):
                candidates[at] = found
        return candidates

    def _add_statement(self, at: int, specifier: str, clause: bytes | None) -> None:
        if clause is None:
            self._add(at, specifier, "load")
        elif clause.startswith(b"type") and _TYPE_CLAUSE(clause):
            self._add(at, specifier, "type", None, clause)
        else:
            may_be_erased = self.is_typed and clause.rstrip() != b"*"
            self._add(at, specifier, "load", "type" if may_be_erased else None, clause)

    def _add_call(self, call: re.Match[bytes]) -> None:
        at, specifier = call.start(), _unquote(call["specifier"])
        before = self.data[max(0, at - 120) : at]
        if call["resolve"]:
            self._add(at, specifier, "lazy", is_require=True)
        elif call[0].startswith(b"import"):
            member = _MEMBER(self.data, call.end())
            if not self.is_typed or before.endswith(b"await ") or (member and member[1] in _PROMISE_METHODS):
                self._add(at, specifier, "lazy")
            elif member or before.rstrip().endswith(b"typeof"):
                self._add(at, specifier, "type")
            else:
                self._add(at, specifier, "lazy", "type")
        elif named := _IMPORT_EQUALS(before):
            clause = b"* as " + named[0].rstrip(b"= \t\n").split()[-1]
            is_exported = before[: named.start()].rstrip().endswith(b"export")
            or_kind: ImportKind | None = None if named[1] or is_exported else "type"
            self._add(at, specifier, "type" if named[1] else "load", or_kind, clause, is_require=True)
        else:
            self._add(at, specifier, "load", "lazy", is_require=True)

    def _add(
        self,
        at: int,
        specifier: str,
        kind: ImportKind,
        or_kind: ImportKind | None = None,
        clause: bytes | None = None,
        is_require: bool = False,
    ) -> None:
        self.imports.append(Import(specifier, self._line_at(at), kind, "", or_kind, is_require))
        self.sites.append((at, clause))

    def _line_at(self, offset: int) -> int:
        self._line += self.data.count(b"\n", self._counted, offset)
        self._counted = offset
        return self._line


def scan_javascript(path: str, data: bytes) -> Scan:
    if not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            decode(path, data)  # This raises the error with its line.
    script = Script(path, script_bytes(data))
    return Scan(script.imports, script.computed)


def script_bytes(data: bytes) -> bytes:
    """The content with no byte order mark, and with `\\n` at the end of each line."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removeprefix(codecs.BOM_UTF8)


def _is_member(data: bytes, at: int) -> bool:
    """As in `loader.import("x")`. A comment on the line before may end in a full stop too."""
    before = data[max(0, at - 200) : at]
    code = before.rstrip()
    if not code.endswith(b".") or code.endswith((b"...", b"module.")):
        return False
    return b"\n" not in before[len(code) :] or b"//" not in code.rpartition(b"\n")[2]


def _unquote(literal: bytes) -> str:
    def unescape(found: re.Match[str]) -> str:
        digits = found[1] or found[2] or found[3]
        return chr(int(digits, 16)) if digits else found[4] or ""

    text = _ESCAPE.sub(unescape, literal[1:-1].decode(errors="replace"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
