"""Takes the audit out while compiled code runs, so that the compiler sees the same program."""

from __future__ import annotations

import functools
import sys
from types import FunctionType
from typing import TYPE_CHECKING, Any, Callable

from ..hooks.waiting import install_ready
from .function_mode import is_compiling

if TYPE_CHECKING:
    from ..hooks.waiting import Waiting

# It gets the module or None, its arguments, and a function that makes the call.
Around = Callable[[Any, Any, Callable[[], Any]], Any]


class CompiledCode:
    """This wraps what Dynamo makes for `torch.compile` and `torch.export`.

    The wrappers stay, and only pass calls on once `around` is None.
    """

    def __init__(self) -> None:
        self.around: Around | None = None
        self._is_inside = False
        self._waiting: Waiting = {
            ("torch._dynamo.eval_frame", "OptimizeContext"): self._wrap_compiler,
            ("torch._dynamo.eval_frame", "skip_code"): self._hide_wrappers,
            ("torch._dynamo.convert_frame", "fullgraph_capture"): self._wrap_capture,
            ("torch.export", "export"): self._wrap_export,
        }
        self.find_spec()
        sys.meta_path.insert(0, self)

    def find_spec(self, *_: Any) -> None:
        """This finds no module. It sees the program import Dynamo, which we leave to it."""
        install_ready(self._waiting)

    def _wrap_capture(self, dynamo: Any) -> None:
        dynamo.fullgraph_capture = self._wrapped(dynamo.fullgraph_capture, is_method=False)

    def _wrap_export(self, module: Any) -> None:
        module.export = self._wrapped(module.export, is_method=False)

    def _wrap_compiler(self, dynamo: Any) -> None:
        compile_one = dynamo.OptimizeContext.__call__

        def compile_and_wrap(context: Any, target: Any) -> Any:
            compiled = compile_one(context, target)
            is_wanted = isinstance(compiled, FunctionType) and self.around
            return self._wrapped(compiled, is_method=False) if is_wanted else compiled

        dynamo.OptimizeContext.__call__ = compile_and_wrap
        modules = dynamo.OptimizedModule
        modules.__call__ = self._wrapped(modules.__call__, is_method=True)

    def _hide_wrappers(self, dynamo: Any) -> None:
        """Compiled code may call a wrapper, and Dynamo would then compile that too."""
        dynamo.skip_code(self._wrapped(lambda: None, is_method=False).__code__)

    def _wrapped(self, function: Any, is_method: bool) -> Any:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if self._is_inside or is_compiling() or self.around is None:
                return function(*arguments, **keywords)
            module = arguments[0] if is_method else None
            given = (*arguments[is_method:], *keywords.values())
            self._is_inside = True
            try:
                return self.around(module, given, lambda: function(*arguments, **keywords))
            finally:
                self._is_inside = False

        return call
