"""Sees each call of a function of PyTorch's in one thread, through a `TorchFunctionMode`."""

from __future__ import annotations

import sys
from typing import Any, Callable

from ..hooks.hook import hide_our_frame
from .passing_on import as_called_from, caller_and_keywords
from .tensors import torch

# These say nothing that a check needs, and programs call them all the time.
_IGNORED = frozenset(
    ("size", "dim", "numel", "__len__", "stride", "is_contiguous", "is_floating_point", "__set__")
)
_PROPERTIES = frozenset(("grad", "data", "T", "mT"))


def is_compiling() -> bool:
    return bool(torch.compiler.is_compiling())


class FunctionMode:
    """`before` is for `backward`. `after` also gets the result, and the file of the caller."""

    def __init__(self, before: Callable[..., None], after: Callable[..., None]) -> None:
        class Audit(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
            def __torch_function__(
                self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
            ) -> Any:
                if is_compiling():
                    return function(*arguments, **keywords or {})
                name = _name_of(function)
                caller, keywords = caller_and_keywords(function, arguments, keywords or {})
                if name == "backward":
                    before(name, arguments, keywords)
                try:
                    result = as_called_from(caller)(function, arguments, keywords)
                except BaseException as error:
                    hide_our_frame(error)
                    hide_our_frame(error)  # and the one that stands for the caller
                    raise
                if name:
                    after(name, arguments, keywords, result, caller.f_code.co_filename)
                return result

        self._mode = Audit()

    @property
    def is_listening(self) -> bool:
        """PyTorch takes a mode away while it handles a call, such as a whole backward pass."""
        return any(
            each is self._mode for each in torch.overrides._get_current_function_mode_stack()
        )

    def attach(self) -> None:
        """Ours goes under the program's modes, since each of those pops the top one as it ends."""
        modes = _pop_all()
        # `set_default_device` insists on the lowest place in newer releases, and has this field.
        insists = hasattr(sys.modules.get("torch.utils._device"), "_len_torch_function_stack")
        is_lowest_taken = insists and bool(modes) and hasattr(modes[0], "old_device")
        modes.insert(1 if is_lowest_taken else 0, self._mode)
        _push(modes)

    def detach(self) -> None:
        _push([each for each in _pop_all() if each is not self._mode])


def _name_of(function: Any) -> str:
    name = getattr(function, "__name__", "")
    if name == "__get__":
        name = getattr(function.__self__, "__name__", "")
        return name if name in _PROPERTIES else ""
    return "" if name in _IGNORED else name


def _pop_all() -> list[Any]:
    count = torch._C._len_torch_function_stack()
    return [torch._C._pop_torch_function_stack() for _ in range(count)][::-1]


def _push(modes: list[Any]) -> None:
    for each in modes:
        torch._C._push_on_torch_function_stack(each)
