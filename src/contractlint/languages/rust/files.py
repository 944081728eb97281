"""A Rust file, parsed without its inline tests. They are never compiled in, and often most of the file."""

import re

from tree_sitter import Node, Parser

from contractlint.languages.grammars import ranges_of
from contractlint.languages.syntax import SyntaxFile

_TESTS = re.compile(rb"\n#\[cfg\(test\)\]\nmod \w+ \{(?=\n)")
_END_OR_ITEM = re.compile(
    rb"\n(?:(\})(?=\n\n\S|\s*\Z)|#\[|(?:pub|fn|impl|struct|enum|type|mod|use|const|static)\b)"
)


class RustSyntaxFile(SyntaxFile):
    def _parse(self) -> Node:
        """The text suggests where the tests end. If the rest does not parse, the whole file is parsed."""
        data = self.source.data
        opening = _TESTS.search(data)
        closing = _END_OR_ITEM.search(data, opening.end()) if opening else None
        if opening and closing and closing[1]:
            around = ranges_of(data, [(0, opening.end()), (closing.start(), len(data))])
            root = Parser(self.parser.language, included_ranges=list(around)).parse(data).root_node
            module = root.first_named_child_for_byte(opening.end() - 1)
            if (
                not root.has_error
                and module
                and (module.type, module.end_byte) == ("mod_item", closing.end())
            ):
                return root
        return super()._parse()
