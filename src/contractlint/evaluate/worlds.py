"""The circumstances in which a path is taken: flags, the environment, and whatever else is not the input.

Each question about such a thing is a boolean variable, and a set of worlds is a reduced ordered decision
diagram over those variables. Equal sets are the same object, so the usual ones cost nothing to combine.
"""

from functools import lru_cache
from weakref import WeakValueDictionary


class Worlds:
    __slots__ = ("__weakref__", "no", "question", "yes")

    def __init__(self, question: float, yes: "Worlds | None" = None, no: "Worlds | None" = None) -> None:
        self.question = question
        self.yes, self.no = yes or self, no or self

    def __and__(self, other: "Worlds") -> "Worlds":
        if self is other or other is ALL or self is NONE:
            return self
        return other if self is ALL or other is NONE else _combined(self, other, True)

    def __or__(self, other: "Worlds") -> "Worlds":
        if self is other or other is NONE or self is ALL:
            return self
        return other if self is NONE or other is ALL else _combined(self, other, False)

    def covers(self, other: "Worlds") -> bool:
        return self & other is other

    def given(self, question: float) -> tuple["Worlds", "Worlds"]:
        return (self.yes, self.no) if self.question == question else (self, self)

    def open_question(self, wider: "Worlds") -> float | None:
        """A question on whose answer it depends whether a world of `wider` is one of these."""
        ours = self
        while ours is not NONE and not ours.covers(wider):
            question = min(ours.question, wider.question)
            sides = list(zip(ours.given(question), wider.given(question), strict=True))
            lacking = [(mine, theirs) for mine, theirs in sides if not mine.covers(theirs)]
            if ours.question == question and all(theirs is not NONE for _, theirs in sides):
                return question
            ours, wider = lacking[0]
        return None


ALL, NONE = Worlds(float("inf")), Worlds(float("inf"))
_NODES: WeakValueDictionary[tuple[float, Worlds, Worlds], Worlds] = WeakValueDictionary()


def where(question: int, answer: bool) -> Worlds:
    return _node(question, ALL, NONE) if answer else _node(question, NONE, ALL)


def _node(question: float, yes: Worlds, no: Worlds) -> Worlds:
    return yes if yes is no else _NODES.setdefault((question, yes, no), Worlds(question, yes, no))


@lru_cache(maxsize=1 << 14)
def _combined(left: Worlds, right: Worlds, is_both: bool) -> Worlds:
    question = min(left.question, right.question)
    sides = zip(left.given(question), right.given(question), strict=True)
    yes, no = (ours & theirs if is_both else ours | theirs for ours, theirs in sides)
    return _node(question, yes, no)
