"""Works out the summaries of edited files again, for the cache to compare with those that it holds."""

from collections.abc import Iterator

from msgspec import msgpack

from contractlint.imports.quoting import LINE_QUESTION, line_at, lines_of
from contractlint.imports.scanning import scan_files
from contractlint.languages.table import language_of, load
from contractlint.project.reading import FileReader


def summarize_again(reader: FileReader, keys: list[str]) -> Iterator[bytes]:
    """A key that is only a path stands for that file's scan. The cache stops at the first that differs."""
    return (_summary(reader, *key.split("\0", 2)) for key in keys)


def _summary(reader: FileReader, path: str, question: str = "", subject: str = "") -> bytes:
    if not question:
        return scan_files(reader, [path])[0]
    data, language = reader.read_if_there(path), language_of(path)
    if question == LINE_QUESTION:
        return msgpack.encode(line_at(lines_of(path, data), int(subject)))
    if language and language.summarizer:
        return msgpack.encode(load(language.summarizer)(path, data, question, subject))
    return b""
