"""The files that stand in for a module on one platform, as `Pad.ios.tsx` does for `./Pad`."""

from collections.abc import Iterable
from posixpath import splitext

from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.languages.targets import Target
from contractlint.languages.typescript.resolver.entry_points import EntryPoints

PLATFORMS = (".native", ".ios", ".android", ".web")


def variants_of(entries: EntryPoints, target: Target, suffixes: Iterable[str]) -> list[Target]:
    """Those that exist, in the order of the suffixes. The empty suffix stands for the target itself."""
    is_script = target.path.endswith(JAVASCRIPT_SUFFIXES)
    if not target.path or not (is_script or target.kind == "missing"):
        return []
    stems = [_stem_of(target.path)] if is_script else [target.path, f"{target.path}/index"]
    paths = (
        entries.file_at(stem + suffix) if suffix else target.file for stem in stems for suffix in suffixes
    )
    return [Target("file", path, target.module) for path in dict.fromkeys(paths) if path]


def on_every_platform(entries: EntryPoints, importer: str, specifier: str, target: Target) -> list[Target]:
    """All the files that an import may load. One platform's file never loads another's."""
    if target.kind != "file" or _platform_of(f"{specifier}.js") or _platform_of(specifier):
        return [target]
    plain = _stem_of(target.path).removesuffix(_platform_of(target.path))
    own = _platform_of(importer)
    suffixes = {"": PLATFORMS, ".native": PLATFORMS[:3], ".web": (own,)}.get(own, (own, ".native"))
    found = [] if _platform_of(target.path) else [target]
    if target.path.endswith(JAVASCRIPT_SUFFIXES):
        found += variants_of(entries, Target("missing", f"{plain}.js", target.module), suffixes)
    return [variant for variant in found if variant.path != importer] or [target]


def _stem_of(path: str) -> str:
    return splitext(path)[0].removesuffix(".d")


def _platform_of(path: str) -> str:
    suffix = splitext(_stem_of(path))[1]
    return suffix if suffix in PLATFORMS else ""
