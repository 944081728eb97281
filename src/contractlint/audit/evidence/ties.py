"""The code says which type a check stands for: `x is Run`, `z.ZodType<Run>` or `satisfies Schema<Run>`."""

from collections.abc import Iterator
from contextlib import suppress

from contractlint.audit.effects import Case, Effect
from contractlint.audit.inventory import Inventory
from contractlint.core.errors import InputError
from contractlint.ir import form
from contractlint.ir.form import Annotation, Definition
from contractlint.languages.bundles import is_bundle_at
from contractlint.languages.table import open_module
from contractlint.pairing.names import name_words
from contractlint.pairing.pairs import Pair
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

_GUARD_VERBS = frozenset({"is", "valid", "assert", "validate", "check"})
_SCHEMA_TYPES = ("ZodType<", "ZodSchema<", "z.Schema<", "GenericSchema<", "SchemaType<", "ObjectSchema<")
_STATED_TIES = (*_SCHEMA_TYPES, "TypeGuard[", "TypeIs[")
_SIGNS = (*_STATED_TIES, "function is", "const is", "function assert")


def find(inventory: Inventory) -> Iterator[Pair]:
    for path in files_holding(inventory.project, inventory.code, *_SIGNS):
        for check_at, type_at in inventory.per_file("ties", path, list[tuple[str, str]], _ties):
            type_ = inventory.entry(type_at)
            check = inventory.entry(check_at) if type_ else None
            if type_ and check and (type_.form, check.form) == ("union", "check"):
                continue  # A guard of a union often tells only some of its variants from other values.
            if type_ and check and check.kind != "type" and check.sources.isdisjoint(type_.sources):
                yield Pair(type_, check, f"{check.name} says that it checks {type_.name}")


def breaks(case: Case) -> bool:
    """The check refuses, or drops, what its type allows. One that lets more through is only lax."""
    if case.effect is Effect.TYPE and case.holder.form == "record" and not case.difference.path:
        return False  # No guard refuses all of its type. It has a rule that no sample met.
    effects = (Effect.VALUE, Effect.TYPE, Effect.ABSENCE, Effect.NULL, Effect.FIELD)
    return case.lacker is case.pair.second and case.effect in effects and case.held.declared


def _ties(project: Project, path: str) -> list[tuple[str, str]]:
    if is_bundle_at(project, path) or not _may_have_tie(project.linked_source(path).text):
        return []
    module = open_module(project, path)
    found = []
    for definition in module.outline():
        if name := _stands_for(definition):
            with suppress(InputError):
                target = module.lookup(name, definition.span, is_type=True)
                # A guard of a class tells its instances from those of its kin.
                if isinstance(target, Definition) and not _is_script_class(target):
                    found.append((f"{path}#{definition.name}", f"{target.span.source.path}#{target.name}"))
    return found


def _is_script_class(definition: Definition) -> bool:
    return definition.kind == "class" and not definition.span.source.path.endswith(".py")


def _may_have_tie(text: str) -> bool:
    """Most files with a sign have only something like `const isOpen`, and need not be parsed."""
    before_is = (part.rpartition("\n")[2].replace(" ", "") for part in text.split(" is ")[:-1])
    return any(sign in text for sign in _STATED_TIES) or any("):" in line for line in before_is)


def _stands_for(definition: Definition) -> str | None:
    if definition.kind not in ("function", "variable"):
        return None
    words = name_words(definition.name)
    is_guard = bool(words) and words[0] in _GUARD_VERBS
    if not is_guard and not any(sign in definition.extent.text for sign in _SCHEMA_TYPES):
        return None
    declared = definition.form
    value = declared.value if isinstance(declared, form.Variable) else declared
    if isinstance(value, form.Function):
        guarded = _guarded_by(value)
        # `isFinished(run): run is Run` narrows on purpose; only a guard named after its type restates it.
        return guarded if guarded and set(words) - _GUARD_VERBS <= set(name_words(guarded)) else None
    stated = declared.annotation or (value.annotation if value else None)
    # After a transform, the type is that of what the schema gives, and not of what it takes.
    is_schema = stated and any(sign in stated.span.text for sign in _SCHEMA_TYPES)
    is_schema = is_schema and ".transform(" not in definition.extent.text
    return _first_argument(stated) if stated and is_schema else None


def _guarded_by(function: form.Function) -> str | None:
    """A function whose parameter has a type already applies a rule, and does not guard a shape."""
    given = function.parameters[0].annotation if function.parameters else None
    if given and given.span.text not in ("unknown", "any", "object", "Any", "string", "str"):
        return None
    returns = function.returns
    name = returns.rpartition(" is ")[2] if " is " in returns else returns.partition("[")[2].removesuffix("]")
    return name if name.isidentifier() else None


def _first_argument(stated: Annotation) -> str | None:
    name = stated.arguments[0].span.text if stated.kind == "named" and stated.arguments else ""
    return name if name.isidentifier() else None
