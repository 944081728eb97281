"""Reads the bytes of one file, and decodes them."""

import io
import os
import tokenize
from codecs import BOM_UTF8

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span

MAX_FILE_BYTES = 64 * 2**20
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class FileReader:
    """The part of a project that can be sent to a worker; get it from `Project.reader`.

    It records nothing, so its user takes the file's stamp first, and notes in `Project.seen` what it learned.
    """

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def read(self, path: str) -> bytes:
        return _read_file(self._prefix, path)

    def read_if_there(self, path: str) -> bytes:
        """Empty for a file that is missing or cannot be read."""
        try:
            return self.read(path) if self._is_file(path) else b""
        except Unreadable:
            return b""

    def _is_file(self, path: str) -> bool:
        return os.path.isfile(self._prefix + path)


def _read_file(prefix: str, path: str) -> bytes:
    try:
        file = os.open(prefix + path, _READING)  # A third faster than `open`, over thousands of files.
        try:
            size = os.fstat(file).st_size
            if size > MAX_FILE_BYTES:
                raise Unreadable(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB", _top_of(path))
            data = os.read(file, size)
            while len(data) < size and (more := os.read(file, size - len(data))):
                data += more
            return data
        finally:
            os.close(file)
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}", _top_of(path)) from None


def decode(path: str, data: bytes) -> Source:
    try:
        is_python = path.endswith((".py", ".pyi"))
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0] if is_python else "utf-8"
        text = (data if is_python else data.removeprefix(BOM_UTF8)).decode(encoding)
        return Source(path, text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        place = Source(path, "\n" * line).line_span(line)
        raise Unreadable(f"{path} is not valid {error.encoding}", place, "Save it as UTF-8.") from None
    except (SyntaxError, LookupError) as error:
        raise Unreadable(f"{path} cannot be decoded: {error}", _top_of(path), "Save it as UTF-8.") from None


def _top_of(path: str) -> Span:
    return Source(path, "").span()
