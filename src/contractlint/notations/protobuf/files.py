"""Which type a name means, in a .proto file and those that it imports."""

from collections.abc import Iterator

from contractlint.core.errors import Unresolved
from contractlint.core.source import Span
from contractlint.notations.protobuf.built_in import WELL_KNOWN
from contractlint.notations.protobuf.syntax import Enum, Message, ProtoFile, qualified
from contractlint.project.checkout import Project
from contractlint.project.paths import join, nearness, parent, upward


class ProtoFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, ProtoFile] = {}

    def file(self, path: str) -> ProtoFile:
        if path not in self._files:
            self._files[path] = ProtoFile(self._project.source(path))
        return self._files[path]

    def resolve(self, name: str, scope: Message, span: Span) -> Message | Enum | str:
        """A well-known type is given by its full name. The innermost scope is searched first."""
        parts = [] if name.startswith(".") else scope.full_name.split(".")
        for depth in range(len(parts), -1, -1):
            full_name = qualified(".".join(parts[:depth]), name.lstrip("."))
            if full_name in WELL_KNOWN:
                return full_name
            if found := scope.file.types.get(full_name):
                return found
            # Only the file itself can declare a type inside one of its messages.
            if ".".join(parts[:depth]) not in scope.file.types:
                for file in self._imported(scope.file, name.rpartition(".")[2], {scope.file.source.path}):
                    if full_name in file.types:
                        return file.types[full_name]
        absent = [other for other in scope.file.imports if not self._locate(scope.file, other)]
        likely = [other for other in absent if other.replace("/", ".").startswith(name.rpartition(".")[0])]
        cause = f"; {(likely or absent)[0]} is not in the checked folder" if absent else ""
        raise Unresolved(f"`{name}` is not declared in this file or in one that it imports{cause}", span)

    def _imported(
        self, file: ProtoFile, word: str, seen: set[str], *, only_public: bool = False
    ) -> Iterator[ProtoFile]:
        """The files whose types are visible in this one. One that cannot declare `word` is not parsed."""
        for name, is_public in file.imports.items():
            path = self._locate(file, name) if is_public or not only_public else None
            if path and path not in seen:
                seen.add(path)
                text = self._project.source(path).text
                if word in text or "public" in text:
                    yield self.file(path)
                    yield from self._imported(self.file(path), word, seen, only_public=True)

    def _locate(self, file: ProtoFile, name: str) -> str | None:
        """The compiler's search path is not in the checkout, so the nearest file of that name is taken."""
        importer = file.source.path
        for folder in upward(parent(importer)):
            if self._project.is_file(join(folder, name)):
                return join(folder, name)
        elsewhere = self._project.files_named((name.rpartition("/")[2],))
        # A search path may also start above the checkout, so that the import begins with the checkout's name.
        fitting = [path for path in elsewhere if path.endswith(f"/{name}") or name.partition("/")[2] == path]
        return max(fitting, key=lambda path: nearness(path, importer), default=None)
