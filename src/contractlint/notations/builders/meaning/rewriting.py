"""Steps such as `trim`, which change a string before the checks that follow them see it."""

from contractlint.notations.builders import schemas
from contractlint.notations.builders.meaning.narrowing import Test
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.verdicts import Probe


def rewrites_of(schema: schemas.Schema) -> list[schemas.Rewrite]:
    return [check for check in schema.checks if isinstance(check, schemas.Rewrite)]


def checks_rewritten_text(schema: schemas.Schema) -> bool:
    """Whether a check comes after a rewrite, and so does not see the text as it was sent."""
    kinds = [isinstance(check, schemas.Rewrite) for check in schema.checks]
    return True in kinds and not all(kinds[kinds.index(True) :])


def after_rewriting(
    shape: shapes.Shape, rewrites: list[schemas.Rewrite], *, is_reading: bool
) -> shapes.Shape:
    """Holds the rewritten text to `shape`. Reading also takes text that fits only once it is rewritten."""

    def passes(probe: Probe) -> bool:
        for rewrite in rewrites if isinstance(probe, str) else ():
            probe = rewrite.change(probe)
        return not judge(shape, probe).refused

    span = rewrites[0].span
    test = Test(span, lambda probe: isinstance(probe, str) and not passes(probe), facet="pattern")
    refined = shapes.Refined(shape.span, shape, test)
    return shapes.Coerced(shape.span, refined, passes) if is_reading else refined
