"""Sets of environments. An environment is one setting of all that is not the input, such as the flags.

Each question about such a thing is a boolean variable, and a set of environments is a reduced ordered
decision diagram over those variables. Equal sets are the same object, so most cost nothing to combine.
"""

from functools import lru_cache
from weakref import WeakValueDictionary


class Environments:
    """A node of the diagram: a question, and the sets for its two answers."""

    __slots__ = ("__weakref__", "no", "question", "yes")

    def __init__(
        self, question: float, yes: "Environments | None" = None, no: "Environments | None" = None
    ) -> None:
        self.question = question
        self.yes, self.no = yes or self, no or self

    def __and__(self, other: "Environments") -> "Environments":
        if self is other or other is EVERYWHERE or self is NOWHERE:
            return self
        return other if self is EVERYWHERE or other is NOWHERE else _combined(self, other, True)

    def __or__(self, other: "Environments") -> "Environments":
        if self is other or other is NOWHERE or self is EVERYWHERE:
            return self
        return other if self is NOWHERE or other is EVERYWHERE else _combined(self, other, False)

    def covers(self, other: "Environments") -> bool:
        return self & other is other

    def given(self, question: float) -> tuple["Environments", "Environments"]:
        return (self.yes, self.no) if self.question == question else (self, self)

    def open_question(self, wider: "Environments") -> float | None:
        """A question whose answer decides whether a member of `wider` is also in this set."""
        ours = self
        while ours is not NOWHERE and not ours.covers(wider):
            question = min(ours.question, wider.question)
            sides = list(zip(ours.given(question), wider.given(question), strict=True))
            lacking = [(mine, theirs) for mine, theirs in sides if not mine.covers(theirs)]
            if ours.question == question and all(theirs is not NOWHERE for _, theirs in sides):
                return question
            ours, wider = lacking[0]
        return None


EVERYWHERE, NOWHERE = Environments(float("inf")), Environments(float("inf"))
_NODES: WeakValueDictionary[tuple[float, Environments, Environments], Environments] = WeakValueDictionary()


def where(question: int, answer: bool) -> Environments:
    """The environments in which a question has this answer."""
    return _node(question, EVERYWHERE, NOWHERE) if answer else _node(question, NOWHERE, EVERYWHERE)


def _node(question: float, yes: Environments, no: Environments) -> Environments:
    if yes is no:
        return yes
    key = (question, yes, no)
    return _NODES.get(key) or _NODES.setdefault(key, Environments(*key))


@lru_cache(maxsize=16_384)
def _combined(left: Environments, right: Environments, is_both: bool) -> Environments:
    question = min(left.question, right.question)
    (left_yes, left_no), (right_yes, right_no) = left.given(question), right.given(question)
    if is_both:
        return _node(question, left_yes & right_yes, left_no & right_no)
    return _node(question, left_yes | right_yes, left_no | right_no)
