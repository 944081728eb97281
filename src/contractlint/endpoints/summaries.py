"""Works out again what a result learned from an edited file, where it did not rest on the whole of it."""

from collections.abc import Iterator
from importlib import import_module

from contractlint.project.reading import FileReader

_DECLARING = {
    "contractlint.endpoints.clients": "contractlint.endpoints.clients.search",
    "contractlint.endpoints.servers": "contractlint.endpoints.servers.registrations",
    "contractlint.evaluate": "contractlint.evaluate.importers",
}
"""For each package with scans, a module whose import declares all of them."""


def summarize_again(reader: FileReader, keys: list[str]) -> Iterator[bytes]:
    """Each is the answer to a scan, or else about imports."""
    for key in keys:
        path, *asked = key.split("\0", 2)
        if package := next((name for name in _DECLARING if asked and asked[0].startswith(name)), None):
            from contractlint.languages.text_scans import scan_again

            import_module(_DECLARING[package])
            yield scan_again(path, reader.read_if_there(path), *asked)
        else:
            from contractlint.imports import summaries

            yield from summaries.summarize_again(reader, [key])
