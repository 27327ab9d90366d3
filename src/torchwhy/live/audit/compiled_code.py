"""Takes the audit out while compiled code runs, so that the compiler sees the same program."""

from __future__ import annotations

import functools
from typing import Any, Callable

from ..hooks.hook import put_in_place
from .function_mode import is_compiling
from .tensors import torch

# It gets the module or None, its arguments, and a function that makes the call.
Around = Callable[[Any, Any, Callable[[], Any]], Any]


class CompiledCode:
    """This wraps what `torch.compile` returns. The wrappers stay, and later only pass calls on."""

    def __init__(self) -> None:
        self.around: Around | None = None
        self._has_wrapped_modules = False
        original = torch.compile

        def compile(*arguments: Any, **keywords: Any) -> Any:
            compiled = original(*arguments, **keywords)
            if is_compiling() or self.around is None:
                return compiled
            if isinstance(compiled, torch.nn.Module):
                self.wrap_modules()
                return compiled
            is_class = isinstance(compiled, type)
            return compiled if is_class else self._wrapped(compiled, is_method=False)

        put_in_place(torch, "compile", compile)

    def wrap_modules(self) -> None:
        if not self._has_wrapped_modules:
            self._has_wrapped_modules = True
            owner = torch._dynamo.OptimizedModule
            owner.__call__ = self._wrapped(owner.__call__, is_method=True)

    def _wrapped(self, function: Any, is_method: bool) -> Any:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if is_compiling() or self.around is None:
                return function(*arguments, **keywords)
            module = arguments[0] if is_method else None
            given = (*arguments[is_method:], *keywords.values())
            return self.around(module, given, lambda: function(*arguments, **keywords))

        return call
