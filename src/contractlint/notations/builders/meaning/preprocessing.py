"""Code that changes a value before it is validated."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span, excerpt
from contractlint.notations.builders.conversions import Unfollowed
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Validator, Verdict
from contractlint.shapes.witnesses import sample

_OTHER_KINDS: tuple[Probe, ...] = ("text", 7, True, None, [], {})


class _Preprocessor(Struct, eq=False):
    span: Span
    change: Callable[[Probe], Probe]
    verdict_on: Callable[[Probe], Verdict]

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if path or isinstance(probe, Marker | Sized):
            return Verdict("accepted", self.span)
        try:
            return self.verdict_on(self.change(probe))
        except InputError as error:
            return Verdict("undecided", error.span or self.span, error.message)

    def hints(self, path: FieldPath) -> Hints:
        return Hints()

    def also_reads(self, probe: Probe) -> bool | Verdict:
        try:
            return self.verdict_on(self.change(probe)).accepted
        except InputError as error:
            # `JSON.parse` is not evaluated. It throws on most texts, but not on one that holds JSON.
            holds_json = isinstance(probe, str) and probe.startswith(("{", "["))
            return holds_json and Verdict("undecided", error.span or self.span, error.message)

    def obstacle(self, target: shapes.Shape) -> str | None:
        """Why `target` may not be the form of what is sent."""
        valid = sample(target)
        for probe in (*valid, *_OTHER_KINDS):
            try:
                changed = self.change(probe)
            except InputError as error:
                # Code may well throw on a value of the wrong type.
                if isinstance(error, Unfollowed) or (valid and probe is valid[0]):
                    return error.message
                continue
            is_reshaped = isinstance(probe, dict | list) and value_key(changed) != value_key(probe)
            if valid and probe is valid[0] and is_reshaped and self.verdict_on(changed).refused:
                return "it takes values of another form than it gives"
        return None


def _without_coercions(shape: shapes.Shape) -> shapes.Shape:
    """A coercion answers for a value alone, and so would let it past a refinement around it."""
    normal = normalize(shape)
    if not (normal.coercions or normal.conjunctions):
        return shape
    bare = shapes.union(shape.span, *(option.as_shape() for option in normal.options))
    for error_text in normal.wordings:
        bare = shapes.Worded(shape.span, bare, error_text)
    for code in normal.unchecked:
        bare = replace(code, base=bare)
    return bare


def refined_after_coercion(shape: shapes.Shape, validator: Validator) -> shapes.Shape:
    """What `shape` reads beyond its type must pass the validator too."""

    def also_reads(probe: Probe) -> bool:
        return judge(shape, probe).accepted and not validator.judge((), probe).refused

    def build() -> shapes.Shape:
        bare = _without_coercions(shape)
        refined = shapes.Refined(shape.span, bare, validator)
        return refined if bare is shape else shapes.Coerced(shape.span, refined, also_reads)

    return shapes.Lazy(shape.span, build)


def preprocessed(
    span: Span, target: shapes.Shape, change: Callable[[Probe], Probe], verdict_on: Callable[[Probe], Verdict]
) -> shapes.Shape:
    """Means the values of `target` that are still valid once changed, and reads all that become valid.

    `change` raises `InputError` where its result is not known. `verdict_on` judges that result.
    """
    preprocessor = _Preprocessor(span, change, verdict_on)

    def build() -> shapes.Shape:
        if obstacle := preprocessor.obstacle(target):
            reason = f"{excerpt(span)} changes the value before it is checked, and {obstacle}"
            shape: shapes.Shape = shapes.Unchecked(span, target, "before-validator", reason=reason)
        else:
            shape = shapes.Refined(target.span, _without_coercions(target), preprocessor)
        return shapes.Coerced(target.span, shape, preprocessor.also_reads)

    return shapes.Lazy(target.span, build)
