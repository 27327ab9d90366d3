"""Takes the audit out while compiled code runs, so that the compiler sees the same program."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

from .function_mode import is_compiling

# It gets the module or None, its arguments, and a function that makes the call.
Around = Callable[[Any, Any, Callable[[], Any]], Any]


class CompiledCode:
    """This wraps what Dynamo makes for `torch.compile` and `torch.export`.

    The wrappers stay, and only pass calls on once `around` is None.
    """

    def __init__(self) -> None:
        self.around: Around | None = None
        self._is_installed = False
        self.find_spec()
        if not self._is_installed:
            sys.meta_path.insert(0, self)

    def find_spec(self, *_: Any) -> None:
        """This finds no module. It waits for the program to import Dynamo, which is slow."""
        dynamo = sys.modules.get("torch._dynamo.eval_frame")
        if self._is_installed or dynamo is None or not hasattr(dynamo, "OptimizeContext"):
            return
        self._is_installed = True
        compile_one = dynamo.OptimizeContext.__call__

        def compile_and_wrap(context: Any, target: Any) -> Any:
            compiled = compile_one(context, target)
            is_function = type(compiled) is type(compile_and_wrap)
            return self._wrapped(compiled, False) if is_function and self.around else compiled

        dynamo.OptimizeContext.__call__ = compile_and_wrap
        dynamo.OptimizedModule.__call__ = self._wrapped(dynamo.OptimizedModule.__call__, True)

    def _wrapped(self, function: Any, is_method: bool) -> Any:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if is_compiling() or self.around is None:
                return function(*arguments, **keywords)
            module = arguments[0] if is_method else None
            given = (*arguments[is_method:], *keywords.values())
            return self.around(module, given, lambda: function(*arguments, **keywords))

        return call
