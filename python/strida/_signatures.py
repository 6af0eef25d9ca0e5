"""Signatures that `inspect` can read. nanobind keeps them only as the first line of a docstring."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable
    from inspect import Signature


class Function(functools.partial[Any]):
    """A compiled function with a signature. A partial with no arguments just passes calls on."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.func, name)

    def __repr__(self) -> str:
        return f"<strida function {self.__name__}>"

    def __reduce__(self) -> str:
        """Pickled by name, as other functions are."""
        return str(self.__name__)

    @functools.cached_property
    def __signature__(self) -> Signature:
        import inspect  # here, since it takes longer to import than all of strida

        declaration = str(self.func.__doc__).partition("\n")[0]
        scope: dict[str, Any] = {"inf": math.inf, "nan": math.nan}
        exec(f"from __future__ import annotations\ndef {declaration}: ...", scope)
        return inspect.signature(scope[self.__name__])


def _described(compiled: Callable[..., Any]) -> Function:
    function = Function(compiled)
    function.__doc__ = compiled.__doc__
    function.__module__ = "strida"
    return function


def describe_functions(namespace: dict[str, Any]) -> None:
    """Gives a signature to each compiled function in a module. Aliases stay one object."""
    described = functools.cache(_described)
    for name, value in namespace.items():
        if hasattr(value, "__nb_signature__"):
            namespace[name] = described(value)


def describe_method(owner: type, name: str) -> None:
    """The same for a method, at the cost of a Python call."""
    compiled = getattr(owner, name)

    @functools.wraps(_described(compiled), updated=())
    def method(*arguments: Any, **keywords: Any) -> Any:
        return compiled(*arguments, **keywords)

    method.__module__ = owner.__module__
    setattr(owner, name, method)
