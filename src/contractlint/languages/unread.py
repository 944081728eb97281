"""Names the languages that nothing here reads, so that a report can say what it passed over."""

import posixpath
from collections import Counter
from collections.abc import Iterable

_SUFFIXES = {
    "C": ".c",
    "C#": ".cs",
    "C++": ".cc .cpp .cxx",
    "Clojure": ".clj .cljs",
    "Dart": ".dart",
    "Elixir": ".ex",
    "Elm": ".elm",
    "F#": ".fs",
    "GraphQL": ".graphql .gql",
    "Haskell": ".hs",
    "Java": ".java",
    "Kotlin": ".kt",
    "Lua": ".lua",
    "Objective-C": ".m .mm",
    "PHP": ".php",
    "Perl": ".pl .pm",
    "Protobuf": ".proto",
    "Ruby": ".rb",
    "Scala": ".scala",
    "Swift": ".swift",
    "Zig": ".zig",
}
_NAMES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def count_by_language(paths: Iterable[str]) -> dict[str, int]:
    """The commonest comes first. Files in none of these languages are not counted."""
    names = (_NAMES.get(posixpath.splitext(path)[1]) for path in paths)
    return dict(Counter(filter(None, names)).most_common())
