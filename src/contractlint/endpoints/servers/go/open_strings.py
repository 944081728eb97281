"""Go takes any text for a named string, so its constants may be only the cases that have a name."""

import re

from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.suffixes import GO_SUFFIX
from contractlint.project.checkout import Project
from contractlint.project.paths import parent
from contractlint.shapes.model import Field
from contractlint.shapes.normal import normalize

_FIELD = re.compile(r"(?P<name>\w+)\s+[*\[\]]*(?:\w+\.)?(?P<type>\w+)")
FAR_MORE = 3


def may_take(project: Project, read: Field, written: Field, value: object) -> bool:
    """Whether something shows that the field is for more than its constants, and no tag lists its values."""
    if not read.span.source.path.endswith(GO_SUFFIX):
        return False
    source, constants = read.span.source, normalize(read.shape).literals
    line = source.text[source.text.rfind("\n", 0, read.span.start) + 1 :].partition("\n")[0].strip()
    if not constants or not isinstance(value, str) or "oneof" in line:
        return False
    if value == "" or len(normalize(written.shape).literals) > FAR_MORE * len(constants):
        return True
    field = _FIELD.match(line)
    if field is None:
        return False
    # The server's own code gives the field this value, or tests for it, with no constant.
    text = re.escape(f'"{value}"')
    use = re.compile(rf"\b(?:{field['name']}\s*(?::|[=!]?=)\s*|{field['type']}\(){text}")
    folder = parent(source.path)
    files = (path for path in project.files if path.endswith(GO_SUFFIX) and not path.endswith("_test.go"))
    package = folder.rpartition("/")[2]
    texts = (
        project.source(path).text
        for path in paths_mentioning(project, files, f'"{value}"')
        if parent(path) == folder or f'/{package}"' in project.source(path).text
    )
    return any(map(use.search, texts))
