"""A form library calls a submit handler with values of the type that its hook was given."""

from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of
from contractlint.evaluate.origins.values import Argument, Attribute, Typed, alternatives

_HOOKS = {"handleSubmit": "react-hook-form.useForm", "onSubmit": "@mantine/form.useForm"}


def submitted(argument: Argument) -> Typed | None:
    """For `values` in `form.handleSubmit((values) => save(values))`."""
    function, outer = argument.frame.code, argument.frame.parent
    if outer is None or argument.position:
        return None
    calls = (call for call in flow_of(outer.code).calls if call.arguments[:1] == (function,))
    for callee in (option for call in calls for option in alternatives(outer.site(call).callee)):
        if isinstance(callee, Attribute) and callee.name in _HOOKS:
            hook = call_of(callee.owner, _HOOKS[callee.name])
            # Further type arguments may say what the values are transformed into.
            if hook and len(hook.type_arguments) == 1:
                return Typed(argument.span, hook.type_arguments[0], lambda: argument)
    return None
