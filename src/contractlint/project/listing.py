"""Lists the files of a folder that git would not ignore."""

import os

from pathspec import GitIgnoreSpec


def list_files(root: str) -> list[str]:
    found: list[str] = []

    def walk(folder: str, specs: list[tuple[str, GitIgnoreSpec]]) -> None:
        entries = list(os.scandir(os.path.join(root, folder)))
        for entry in entries:
            if entry.name == ".gitignore":
                with open(entry.path, encoding="utf-8-sig", errors="replace") as lines:
                    specs = [(folder, GitIgnoreSpec.from_lines(lines)), *specs]
        for entry in entries:
            is_dir = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + "/" * is_dir
            answers = (spec.check_file(path[len(base) :]).include for base, spec in specs)
            if entry.name in (".git", "node_modules") or next((a for a in answers if a is not None), False):
                continue
            if is_dir:
                walk(path, specs)
            else:
                found.append(path)

    walk("", [])
    return sorted(found)
