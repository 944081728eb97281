"""What a rule on imports learned from a file, so that an edit which changes none of it keeps the outcome.

A summary is the answer to one question about one file. Its key holds the path, the question and its subject.
"""

from msgspec import msgpack

from contractlint.project.checkout import Project
from contractlint.project.disk import digest


def read_to_summarize(project: Project, path: str) -> bytes:
    """A file's content, on which a result will rest only through `note_summary`."""
    project.disk.stamp(path)  # A stamp vouches only for what is read after it was taken.
    return project.reader.read_if_there(path)


def note_summary(project: Project, path: str, question: str, subject: str, answer: object) -> None:
    if project.use_cache:
        mark = project.disk.stamp(path), digest(msgpack.encode(answer))
        project.seen.scanned[f"{path}\0{question}\0{subject}"] = mark
