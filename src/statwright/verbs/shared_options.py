"""Options that a whole family of verbs takes, declared and explained once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar, get_type_hints

P = ParamSpec("P")
R = TypeVar("R")
_PARAMETERS, _EXAMPLES = "Parameters\n----------\n", "\n\nExamples\n"


def spelled_out(*options: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """For a verb that ends in ``**name: Unpack[options]``, where ``options`` is a TypedDict.

    Type checkers read the ``Unpack``. This gives ``help`` and the command the same view: each
    option joins the verb's signature, and its entry in the TypedDict's docstring joins the verb's.
    One that extends another is followed by it, since a TypedDict does not remember its bases.
    """
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
        for name, hint in get_type_hints(options[0]).items()
    ]
    explained = "\n".join(
        (inspect.getdoc(part) or "").partition(_PARAMETERS)[2] for part in options
    )

    def decorate(verb: Callable[P, R]) -> Callable[P, R]:
        own = inspect.signature(verb)
        signature = own.replace(parameters=[*list(own.parameters.values())[:-1], *added])

        @wraps(verb)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            signature.bind(*arguments, **keywords)
            return verb(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        text = inspect.getdoc(verb) or ""
        opening = "\n" if _PARAMETERS in text else f"\n\n{_PARAMETERS}"
        checked.__doc__ = text.replace(_EXAMPLES, opening + explained + _EXAMPLES)
        return checked

    return decorate
