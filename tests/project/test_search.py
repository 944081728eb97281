"""A search finds the same files before and after they have been split into names."""

import random
import re

import pytest

from contractlint.project.checkout import Project
from contractlint.project.search import Corpus
from tests.support import write_files

PIECES = ["user", "users", "getUser", "$get", "a", "_", "é", "9", ".", "/", '"', " ", "  ", "(", "\n"]


@pytest.mark.parametrize("seed", range(5))
def test_a_search_agrees_with_a_look_at_each_text(tmp_path, seed):
    chance = random.Random(seed)
    texts = {f"{number}.ts": "".join(chance.choices(PIECES, k=12)) for number in range(40)}
    project = Project(str(write_files(tmp_path, texts)))
    texts = {path: (tmp_path / path).read_text(encoding="utf-8") for path in texts}
    # The second list overlaps the first, so some of its files are split before it asks.
    for paths in (list(texts)[:25], list(texts)[15:]):
        corpus = Corpus(project, paths)
        for _ in range(300):
            text, start = texts[chance.choice(paths)], chance.randrange(10)
            word = text[start : start + chance.randint(1, 14)]
            assert corpus.holding(word) == [path for path in paths if word in texts[path]]
            for name in re.findall(r"[\w$]+", word, re.ASCII):
                whole = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])", re.ASCII)
                assert corpus.naming(name) == [path for path in paths if whole.search(texts[path])]
