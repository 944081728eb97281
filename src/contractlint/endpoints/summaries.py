"""Works out again what a result learned from an edited file, where it did not rest on the whole of it."""

from collections.abc import Iterator

from contractlint.languages.table import load
from contractlint.project.reading import FileReader

_OF_CLIENTS = "contractlint.endpoints.clients."


def summarize_again(reader: FileReader, keys: list[str]) -> Iterator[bytes]:
    """Each is about the text that was searched for calls, or else about imports."""
    for key in keys:
        path, *asked = key.split("\0", 2)
        if asked and asked[0].startswith(_OF_CLIENTS):
            from contractlint.endpoints.clients.scans import scan_again

            load(f"{_OF_CLIENTS}search:Search")  # It imports the modules that declare the scans.
            yield scan_again(path, reader.read_if_there(path), *asked)
        else:
            from contractlint.imports import summaries

            yield from summaries.summarize_again(reader, [key])
