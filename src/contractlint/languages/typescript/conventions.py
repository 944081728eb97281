"""How JavaScript names modules, and which of them a build makes."""

from collections.abc import Iterable, Sequence

from contractlint.languages.linker import Conventions
from contractlint.languages.typescript.resolver.specifiers import external


class ScriptConventions(Conventions):
    def spellings(self, pattern: str) -> list[str]:
        """`fs` also stands for `node:fs`, and `npm:zod` for `zod`."""
        return [pattern, external(pattern).module] if pattern else [pattern]

    def dependencies_of(self, folder: str) -> Iterable[str]:
        from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver

        return self.project.service(TypeScriptResolver).around(folder).needed_to_run

    def generated_as(self, path: str) -> tuple[str, Sequence[str]] | None:
        name = path.rpartition("/")[2]
        # SvelteKit and React Router generate the types of each route.
        if name.partition(".")[0] == "$types" or "/+types/" in f"/{path}":
            return None
        # Paraglide writes a folder of messages, and the .gitignore for it, only at build time.
        if "/paraglide/" in f"/{path}" and not self.project.is_dir(
            path.rpartition("paraglide/")[0] + "paraglide"
        ):
            return None
        if name.endswith((".js", ".jsx", ".mjs", ".cjs")):
            stem, _, suffix = path.rpartition(".")
            return stem, (f".{suffix}", ".ts", ".tsx")
        return path, ("", ".ts", ".js")
