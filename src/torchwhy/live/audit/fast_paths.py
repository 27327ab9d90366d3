"""In eval mode, attention layers take a fast path, unless a function mode is on.

That path rounds differently and pads with zeros, so our mode must step aside for these layers.
"""

from __future__ import annotations

import functools
import sys
from types import FunctionType, MethodType
from typing import Any, Callable, ContextManager

from ..facts.frames import is_torchs
from ..hooks.hook import hide_our_frame
from .function_mode import is_compiling
from .tensors import torch


def has_fast_path(module: Any) -> bool:
    return not module.training and isinstance(module, _kinds())


def _kinds() -> tuple[Any, ...]:
    nn = torch.nn
    return nn.MultiheadAttention, nn.TransformerEncoderLayer, nn.TransformerEncoder


def catch_direct_calls(aside: Callable[[], ContextManager[None]]) -> None:
    """`layer.forward(x)` runs no hook, as `layer(x)` does. This runs it within `aside()`."""
    for kind in _kinds():
        # A program may have put another kind of object there, which we leave alone.
        if isinstance(original := vars(kind).get("forward"), FunctionType):
            kind.forward = _Forward(original, aside)


def release_direct_calls() -> None:
    for kind in _kinds():
        if isinstance(ours := vars(kind).get("forward"), _Forward):
            kind.forward = ours.original


class _Forward:
    """PyTorch itself gets the original method, since TorchScript and export read its source."""

    def __init__(self, original: Any, aside: Callable[[], ContextManager[None]]) -> None:
        self.original, self._aside = original, aside

    def __get__(self, layer: Any, kind: Any = None) -> Any:
        method = self.original.__get__(layer, kind)
        if layer is None or not has_fast_path(layer) or is_torchs(sys._getframe(1)):
            return method

        @functools.wraps(self.original)
        def forward(*arguments: Any, **keywords: Any) -> Any:
            if is_compiling():
                return self.original(*arguments, **keywords)
            with self._aside():
                try:
                    return self.original(*arguments, **keywords)
                except BaseException as error:
                    hide_our_frame(error)
                    raise

        return MethodType(forward, layer)
