"""What Pydantic 2 makes of an item of `Annotated` that is not one of its own."""

import sys

from contractlint.ir.form import Call
from contractlint.languages.python.idioms import is_dotted_name
from contractlint.languages.python.modules import Definition
from contractlint.languages.python.straight_line import returned_by
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.context import Context
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.metadata import settings_of_item
from contractlint.notations.python.pydantic.core_schemas import METHOD, core_schema
from contractlint.notations.python.settings import Hook, Settings

_FOR_OTHER_TOOLS = frozenset({"sqlalchemy", "typer", "fastapi", "strawberry", "langgraph", "beanie", "tyro"})


def custom_settings(item: Expression, context: Context) -> Settings:
    last = item.followed()
    opaque = Settings(hooks=(Hook("opaque", item, item),))
    if not isinstance(last.node, Call) and not is_dotted_name(last.node):
        return Settings()
    target, is_call = last.callee().target(), isinstance(last.node, Call)
    if not isinstance(target, Definition):
        library, _, name = last.callee().library_name().partition(".")
        is_known = library in sys.stdlib_module_names or library in _FOR_OTHER_TOOLS
        return Settings() if is_known or (name.islower() and not is_call) else opaque
    if target.kind == "class":
        return _of_instance(item, target) or Settings()
    return _of_result(item, target, context) if is_call else Settings()


def _of_result(item: Expression, target: Definition, context: Context) -> Settings:
    """Reads an item that one of the project's functions makes."""
    opaque = Settings(hooks=(Hook("opaque", item, item),))
    returned = returned_by(target, Expression)
    if returned is None:
        return opaque
    # What a function makes of its arguments is not followed.
    has_arguments = "()" not in target.whole_span.text.partition(":")[0]
    settings = Settings() if returned.callee().target() is target else settings_of_item(returned, context)
    return opaque if has_arguments and (settings.options or settings.hooks) else settings


def _of_instance(item: Expression, definition: Definition) -> Settings | None:
    owner = try_class(definition)
    if owner and (method := owner.find(METHOD)):
        if core_schema(method).term:
            raise item.unreadable("replaces the schema of the type")
        return Settings(hooks=(Hook(core_schema(method).mode, item, item),))
    has_library_base = owner is None or (
        not owner.family.bases
        and any(not getattr(root, "name", "").startswith("builtins.") for root in owner.roots)
    )
    return Settings(hooks=(Hook("opaque", item, item),)) if has_library_base else None
