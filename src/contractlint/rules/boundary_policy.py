"""What a boundary refuses."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from contractlint.config.options import BoundaryOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.findings import Location
from contractlint.imports.edges import Edge, Link
from contractlint.imports.graph import ImportGraph
from contractlint.imports.naming import Entry, Namer, Naming, language_of, stand_ins
from contractlint.imports.packages import Packages
from contractlint.project.checkout import Project
from contractlint.project.globs import fixed_start, glob_matcher


class Refusal(Struct, frozen=True):
    clause: str
    """Ends a sentence about the import."""
    location: Location
    """The part of the rule that refuses it."""
    help: str


class _Verdict(Struct):
    """What holds for a target, whichever file of a package imports it."""

    denials: list[tuple[Entry, Refusal, set[str]]]
    """Each with the Python modules inside which it does not hold."""
    is_allowed: bool
    layer: int | None
    path: str = ""


class Policy:
    def __init__(self, project: Project, rule: Rule[BoundaryOptions]) -> None:
        self._project = project
        self._rule = rule
        self._namer = Namer(project)
        options = rule.options
        self._allow = None if options.allow is None else list(map(Entry, listed(options.allow)))
        self._deny = [
            (Entry(text), self._denial(index, text)) for index, text in enumerate(listed(options.deny))
        ]
        self._is_inside = glob_matcher(listed(options.from_))
        globs = [(glob, layer) for layer, stated in enumerate(options.layers) for glob in listed(stated)]
        # Where layers overlap, the more exact glob wins, so that `app/core` can lie below `app`.
        globs.sort(key=lambda pair: -len(fixed_start(pair[0])))
        self._layers = [(glob_matcher([glob]), layer) for glob, layer in globs]
        self._verdicts: dict[object, dict[object, _Verdict | None]] = {}

    def layer_of(self, path: str) -> int | None:
        return next((layer for matches, layer in self._layers if any(map(matches, stand_ins(path)))), None)

    def refusals(self, importer: str, edges: list[Edge]) -> Iterator[tuple[Edge, Refusal]]:
        verdicts = self._verdicts_for(importer)
        layer = self.layer_of(importer) if self._layers else None
        for edge in edges:
            verdict = verdicts.get((edge.target, edge.specifier, edge.names), _UNKNOWN)
            if verdict is _UNKNOWN:
                verdict = self._judge(importer, edge)
            if verdict and (refusal := self._refusal(verdict, importer, layer, is_direct=True)):
                yield edge, refusal

    def distant_refusal(self, layer: int | None, link: Link) -> Refusal | None:
        """Why files of this layer may not reach a link's target by any chain."""
        edge = link.edge
        verdict = self._verdicts_for(link.importer).get((edge.target, edge.specifier, edge.names), _UNKNOWN)
        if verdict is _UNKNOWN:
            verdict = self._judge(link.importer, edge)
        return self._refusal(verdict, link.importer, layer, is_direct=False) if verdict else None

    @cached_property
    def restricts_first_party(self) -> bool:
        """False where the rule only keeps libraries out."""
        if self._allow is not None or self._layers or any(entry.is_path for entry, _ in self._deny):
            return True
        tops = (
            entry.text.partition("/")[0]
            for entry, _ in self._deny
            if entry.may_be_path or "*" not in entry.text
        )
        if any("*" in top or self._project.is_dir(top) for top in tops):
            return True
        entries = [entry for entry, _ in self._deny if not entry.is_standard]
        package_of = self._project.service(Packages).of_file
        for path in self._project.service(ImportGraph).files if entries else ():
            language, package = language_of(path), package_of(path)
            naming = Naming.of(package.names if package else (), language)
            modules = self._namer.module_names(path) if language == "python" else []
            if any(entry.matches(naming) or entry.matched_modules(modules) for entry in entries):
                return True
        return False

    def _verdicts_for(self, importer: str) -> dict[object, _Verdict | None]:
        package = self._project.service(Packages).of_file(importer)
        return self._verdicts.setdefault((package, language_of(importer)), {})

    def _judge(self, importer: str, edge: Edge) -> _Verdict | None:
        """None if nothing can be wrong with it."""
        target = edge.target
        namings = self._namer.namings(importer, edge) if self._deny or self._allow else []
        is_own_python = language_of(importer) == "python" and bool(target.path)
        denials = [
            (entry, refusal, entry.matched_modules(namings[0].names) if is_own_python else set())
            for entry, refusal in self._deny
            if any(map(entry.matches, namings))
        ]
        is_allowed = (
            self._allow is None
            or target.package == "__future__"
            or (target.kind == "missing" and not target.path)
            or bool(target.path and any(map(self._is_inside, stand_ins(target.path))))
            or bool(
                namings and all(any(entry.matches(naming) for entry in self._allow) for naming in namings)
            )
        )
        layer = self.layer_of(target.path) if self._layers and target.path else None
        verdict = (
            _Verdict(denials, is_allowed, layer, target.path)
            if denials or not is_allowed or layer is not None
            else None
        )
        self._verdicts_for(importer)[target, edge.specifier, edge.names] = verdict
        return verdict

    def _refusal(
        self, verdict: _Verdict, importer: str, layer: int | None, *, is_direct: bool
    ) -> Refusal | None:
        for entry, refusal, modules in verdict.denials:
            # The files of a package or folder that is denied by name may import each other.
            if verdict.path and entry.names_folder_of(verdict.path) and entry.names_folder_of(importer):
                continue
            if not modules or not modules & entry.matched_modules(self._namer.module_names(importer)):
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
            return Refusal("which `allow` does not list", place, "Remove the import, or add it to `allow`.")
        return None

    def _denial(self, index: int, text: str) -> Refusal:
        place = self._rule.span("deny", index).locate("denied here")
        return Refusal(f"which `{text}` denies", place, "Remove the import, or move the code that needs it.")


_UNKNOWN = _Verdict([], True, None)
