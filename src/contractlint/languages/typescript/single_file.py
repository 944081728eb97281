"""Components and pages as scripts, and the names that a build tool imports without being asked."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial

from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Source
from contractlint.languages.suffixes import COMPONENT_SUFFIXES, PAGE_SUFFIXES
from contractlint.languages.typescript.template_tags import without_template_comments, without_template_tags
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

_SCRIPT = re.compile(
    rb"""(?is)\A\s*---(\n.*?\n)---|<!--.*?-->|<script(?=[\s>])((?:[^>"']++|"[^"]*+"|'[^']*+')*+)(?<!/)>(.*?)</script"""
)
_NOT_MARKUP = re.compile(r"(?is)<!--.*?-->|<(script|style)[\s>].*?</\1\s*>|\A\s*---\n.*?\n---")
_HOLDS_DATA = re.compile(rb"json|type=.(?:importmap|text/(?:x-|template|html))")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_LISTED = re.compile(r"""const ([\w$]+): \(?typeof import\(['"](.+?)['"]\)\)?(?:\.|\[['"])([\w$]+)""")
_NUXT_CONFIGS = ("nuxt.config.ts", "nuxt.config.js", "nuxt.config.mjs")
_AUTO_IMPORTED = tuple(
    f"{root}{folder}/" for root in ("", "app/", "src/") for folder in ("composables", "utils")
)


class _Scripts(Source):
    """The parser sees blanks in place of the markup, so every place is that of the file itself."""

    def __init__(self, whole: Source) -> None:
        super().__init__(whole.path, whole.text)
        self._continuation_bytes = whole._continuation_bytes
        data = bytearray(whole.data.translate(_BLANK))
        is_page = whole.path.endswith(PAGE_SUFFIXES)
        for block in _SCRIPT.finditer(without_template_comments(whole.data) if is_page else whole.data):
            start, end = block.span(1 if block[1] else 3)
            script = whole.data[start:end]
            if script and not _HOLDS_DATA.search(block[2] or b""):
                data[start : end + 1] = (without_template_tags(script) if is_page else script) + b";"
        self.data = bytes(data)


def scripts_of(source: Source) -> Source:
    """The same object each time, so that spans in it can be compared."""
    if not source.path.endswith((*COMPONENT_SUFFIXES, *PAGE_SUFFIXES)):
        return source
    return compute_once_on(source, "scripts", partial(_Scripts, source), lambda: source)


def markup_of(source: Source) -> str:
    """The text with blanks in place of its scripts, styles and comments."""
    return compute_once_on(
        source, "markup", lambda: _NOT_MARKUP.sub(lambda found: " " * len(found[0]), source.text), str
    )


def auto_import_files(project: Project, path: str, name: str) -> Iterator[tuple[str, str]]:
    """The files that may give a name to a file of a Nuxt application, each with the export to take."""
    for root, files in project.service(_auto_imported).items():
        if path.startswith(root):
            named = [(file, name) for file in files_holding(project, files, name) if file != path]
            defaults = [(file, "default") for file in files if _default_name(file) == name]
            for file, export in (*named, *defaults):
                project.dependencies.link(path, file)
                yield file, export


def declared_auto_import(project: Project, path: str, name: str) -> tuple[str, str, str] | None:
    """The file in which unplugin-auto-import lists a name, the specifier that it gives, and the export."""
    for listing, names in project.service(_listed_imports).items():
        if name in names and path.startswith(posixpath.dirname(posixpath.dirname(listing))):
            return listing, *names[name]
    return None


def _listed_imports(project: Project) -> dict[str, dict[str, tuple[str, str]]]:
    return {
        path: {
            name: (specifier, export)
            for name, specifier, export in _LISTED.findall(project.source(path).text)
        }
        for path in project.files_named(("auto-imports.d.ts", "auto-import.d.ts"))
    }


def _auto_imported(project: Project) -> dict[str, list[str]]:
    roots = (config.removesuffix(posixpath.basename(config)) for config in project.files_named(_NUXT_CONFIGS))
    return {
        root: [
            file
            for file in project.files
            if file.endswith((".ts", ".js"))
            and file.startswith(root)
            and file[len(root) :].startswith(_AUTO_IMPORTED)
        ]
        for root in roots
    }


@cache
def _default_name(path: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), posixpath.basename(path).partition(".")[0])
