"""What a boundary refuses."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from contractlint.config.options import listed
from contractlint.core.findings import Location
from contractlint.imports.edges import Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.naming import (
    DECLARED,
    TargetList,
    TargetNames,
    TargetPattern,
    names_of_targets,
    paths_of,
    stand_ins,
)
from contractlint.imports.packages import Packages
from contractlint.languages.edges import Edge
from contractlint.languages.table import conventions_of
from contractlint.languages.targets import Target
from contractlint.project.checkout import Project
from contractlint.project.globs import fixed_start, glob_matcher, is_exception
from contractlint.project.paths import is_within
from contractlint.rules.boundary_scope import Area, layers_of, sources_of


class Refusal(Struct, frozen=True):
    clause: str
    """The words that end a sentence about the import."""
    location: Location
    """The part of the rule that refuses it."""
    help: str
    is_unlisted: bool = False
    """Whether its only fault is that `allow` lacks it."""


class _Verdict(Struct):
    """What holds for a target, whichever file of a package imports it."""

    denials: list[tuple[TargetPattern, Refusal, set[str]]]
    """The entries that deny it, each with the dotted modules inside which that does not hold."""
    is_allowed: bool
    layer: int | None
    path: str = ""


_UNJUDGED = _Verdict([], True, None)


class Policy:
    def __init__(self, project: Project, area: Area) -> None:
        self._project = project
        self._rule = area.rule
        self._folder = area.folder
        options = area.rule.options
        self._allow = None if options.allow is None else TargetList(listed(options.allow))
        self._deny = TargetList(listed(options.deny))
        self._denials = [
            (entry, self._denial(index, entry.text)) for index, entry in self._deny.entries.items()
        ]
        self._asks_manifest = DECLARED in (
            text.lstrip("!") for text in listed(options.allow or []) + listed(options.deny)
        )
        self._is_inside = glob_matcher(sources_of(options))
        globs = [
            (glob, list(filter(is_exception, stated)), layer)
            for layer, stated in layers_of(options).items()
            for glob in stated
            if not is_exception(glob)
        ]
        # Where layers overlap, the more exact glob wins, so that `app/core` can lie below `app`.
        globs.sort(key=lambda item: -len(fixed_start(item[0])))
        self._layers = [(glob_matcher([glob, *exceptions]), layer) for glob, exceptions, layer in globs]
        self._verdicts: dict[object, dict[object, _Verdict | None]] = {}
        self._verdicts_of_file: dict[str, dict[object, _Verdict | None]] = {}

    def layer_of(self, path: str) -> int | None:
        return self._layer_among(stand_ins(self._project, path))

    def _layer_among(self, paths: tuple[str, ...]) -> int | None:
        return next((layer for matches, layer in self._layers if any(map(matches, paths))), None)

    def refusals(self, importer: str, edges: list[Edge]) -> Iterator[tuple[Edge, Refusal]]:
        verdicts = self._verdicts_for(importer)
        layer = self.layer_of(importer) if self._layers else None
        for edge in edges:
            verdict = verdicts.get((edge.target, edge.specifier, edge.names), _UNJUDGED)
            if verdict is _UNJUDGED:
                verdict = self._judge(importer, edge)
            if verdict and (refusal := self._refusal(verdict, importer, layer, is_direct=True)):
                yield edge, refusal

    def distant_refusal(self, layer: int | None, link: Link) -> Refusal | None:
        """Why files of this layer may not reach a link's target by any chain."""
        edge = link.edge
        verdict = self._verdicts_for(link.importer).get((edge.target, edge.specifier, edge.names), _UNJUDGED)
        if verdict is _UNJUDGED:
            verdict = self._judge(link.importer, edge)
        return self._refusal(verdict, link.importer, layer, is_direct=False) if verdict else None

    def could_refuse(self, target: Target) -> bool:
        """Whether it matters to the rule where an import that leads nowhere was meant to go."""
        return not target.path or self._restricts_first_party

    @cached_property
    def _restricts_first_party(self) -> bool:
        """False where the rule only keeps libraries out."""
        if self._allow is not None or self._layers or any(entry.is_path for entry, _ in self._denials):
            return True
        patterns = [entry for entry, _ in self._denials if not entry.is_foreign]
        return any(map(self._may_name_folder, patterns)) or any(map(self._names_own_module, patterns))

    def _may_name_folder(self, pattern: TargetPattern) -> bool:
        top = pattern.text.partition("/")[0]
        return pattern.may_be_path if "*" in top else self._project.is_dir(top)

    def _names_own_module(self, pattern: TargetPattern) -> bool:
        project = self._project
        for path in project.service(ImportGraph).files:
            package = project.service(Packages).of_file(path)
            if package and pattern.matched_modules(conventions_of(project, path), package.names):
                return True
            if pattern.modules_around(project, path):
                return True
        return False

    def _verdicts_for(self, importer: str) -> dict[object, _Verdict | None]:
        if importer not in self._verdicts_of_file:
            conventions = conventions_of(self._project, importer)
            declared = conventions.declared(importer) if self._asks_manifest else None
            key = self._project.service(Packages).of_file(importer), conventions, declared
            self._verdicts_of_file[importer] = self._verdicts.setdefault(key, {})
        return self._verdicts_of_file[importer]

    def _judge(self, importer: str, edge: Edge) -> _Verdict | None:
        """Works out and remembers the verdict on a target. It is None if nothing can be wrong with it."""
        verdicts, target = self._verdicts_for(importer), edge.target
        # Every way to spell a relative path has the same verdict.
        key = target, "." if edge.specifier.startswith(".") else edge.specifier, edge.names
        if key not in verdicts:
            verdicts[key] = self._verdict_on(importer, edge)
        verdicts[target, edge.specifier, edge.names] = verdicts[key]
        return verdicts[key]

    def _verdict_on(self, importer: str, edge: Edge) -> _Verdict | None:
        target = edge.target
        taken = names_of_targets(self._project, importer, edge) if self._denials or self._allow else []
        paths = taken[0].paths if taken else paths_of(self._project, target)
        denials = [
            (entry, refusal, self._exempt_modules(entry, taken[0]))
            for entry, refusal in self._denials
            if any(map(entry.matches, taken)) and not self._is_spared(entry, taken)
        ]
        is_allowed = self._is_allowed(target, paths, taken)
        layer = self._layer_among(paths) if self._layers else None
        is_harmless = is_allowed and not denials and layer is None
        return None if is_harmless else _Verdict(denials, is_allowed, layer, target.path)

    def _is_spared(self, entry: TargetPattern, taken: list[TargetNames]) -> bool:
        """What lies in the folder of `each` is never denied, and neither is an exception."""
        folder = self._folder
        if folder is not None and any(is_within(path, folder) for path in taken[0].paths):
            return True
        return all(map(self._deny.excepts, filter(entry.matches, taken)))

    def _exempt_modules(self, pattern: TargetPattern, target: TargetNames) -> set[str]:
        """Under `each`, it is the folder that sets the inside apart, and not the denied module."""
        is_own_module = self._folder is None and target.conventions.has_dotted_modules and target.paths
        return pattern.matched_modules(target.conventions, target.names) if is_own_module else set()

    def _is_allowed(self, target: Target, paths: tuple[str, ...], taken: list[TargetNames]) -> bool:
        allow = self._allow
        if allow is None or target.package == "__future__":
            return True
        if target.kind == "missing" and not target.path:
            return True  # It is reported as unresolved.
        if any(map(self._is_inside, paths)):
            return True
        return bool(taken) and all(map(allow.matches, taken))

    def _refusal(
        self, verdict: _Verdict, importer: str, layer: int | None, *, is_direct: bool
    ) -> Refusal | None:
        for entry, refusal, modules in verdict.denials:
            # The files of a package or folder that is denied by name may import each other.
            if self._folder is None and all(map(entry.names_folder_of, (verdict.path, importer))):
                continue
            if not modules or not modules & entry.modules_around(self._project, importer):
                return refusal
        if layer is not None and verdict.layer is not None and verdict.layer < layer:
            names = [", ".join(listed(self._rule.options.layers[index])) for index in (verdict.layer, layer)]
            return Refusal(
                f"which is in the layer {names[0]}, above its own, {names[1]}",
                self._rule.span("layers", verdict.layer).locate("the higher layer"),
                "A layer may import only those listed after it. Move what both need down.",
            )
        if is_direct and not verdict.is_allowed:
            place = self._rule.span("allow").locate("all that is allowed")
            return Refusal(
                "which `allow` does not list", place, "Remove the import, or add it to `allow`.", True
            )
        return None

    def _denial(self, index: int, text: str) -> Refusal:
        place = self._rule.span("deny", index).locate("denied here")
        return Refusal(f"which `{text}` denies", place, "Remove the import, or move the code that needs it.")
