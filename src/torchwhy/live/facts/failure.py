"""What a traceback holds: the reader's line, the layer that was running, and their values."""

from __future__ import annotations

import ast
import traceback
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .frames import Frame, called_name, identifiers
from .models import walk
from .objects import (
    MISSING,
    attribute,
    entries,
    is_a,
    is_module,
    is_tensor,
    items,
    tensors_in,
    type_name,
)

_CALLS = ("_call_impl", "__call__")


@dataclass(frozen=True, eq=False)
class Layer:
    # The `nn.Module` that was being called.
    module: Any
    # Such as Net.head.1
    path: str
    # What it was given, by position and by name.
    arguments: list[Any]
    keywords: dict[str, Any]

    @property
    def input(self) -> Any:
        """This is the first argument if that is a tensor, or else None."""
        first = next(iter([*self.arguments, *self.keywords.values()]), None)
        return first if is_tensor(first) else None


def _call_in(frame: Frame) -> tuple[Any, list[Any], dict[str, Any]]:
    """This returns the module that a frame of PyTorch's calls, if any, and its arguments."""
    arguments = items(frame.local("args")) or items(frame.local("input"))
    keywords = entries(frame.local("kwargs"))
    if frame.library == "torch" and frame.function in _CALLS:
        module = frame.local("self")
        # A compiled model is known to the reader by the name of the model inside it.
        return (None if type_name(module) == "OptimizedModule" else module), arguments, keywords
    if frame.filename.endswith("nn_module.py") and frame.function == "call_function":
        traced = {key: _traced(value) for key, value in keywords.items()}
        return attribute(frame.local("self"), "value"), list(map(_traced, arguments)), traced
    return None, [], {}


def _traced(variable: Any) -> Any:
    """This returns a value that `torch.compile` has not looked at yet, or else its stand-in."""
    lazy = attribute(variable, "_cache")
    if lazy is MISSING:
        return variable
    return attribute(lazy, "value") if attribute(lazy, "vt") is None else attribute(lazy, "vt")


class Failure:
    """A failure is the error that `raise ... from` goes back to, as it is for the lookup."""

    def __init__(self, error: BaseException) -> None:
        lines, seen = {}, {id(error)}
        while True:
            if is_a(error, "builtins", "BaseExceptionGroup"):  # the lookup reads its last error too
                error = error.exceptions[-1]  # type: ignore[attr-defined]
                continue
            # An error that was raised from another has the outer frames. What lies below the
            # frame that caught the other only raised this one.
            cause = error.__cause__
            caught = cause.__traceback__ if cause is not None and id(cause) not in seen else None
            for frame, line in traceback.walk_tb(error.__traceback__):
                lines[frame] = line
                if caught and frame is caught.tb_frame:
                    break
            if cause is None or caught is None:
                break
            error = cause
            seen.add(id(error))
        self.error = error
        self.message = "".join(traceback.format_exception_only(type(error), error))
        self.frames = [Frame(frame, line) for frame, line in lines.items()]
        self.own_frames = [frame for frame in self.frames if not frame.library]

    def says(self, *texts: str) -> bool:
        """This returns whether the message has one of these texts, in upper or lower case."""
        return any(text.lower() in self.message.lower() for text in texts)

    def frame(self, *functions: str) -> Frame | None:
        """This returns the innermost call of one of these functions of PyTorch's.

        One that is written in C++, such as `torch.stack`, has no frame: use `values`.
        """
        found = (f for f in self.frames[::-1] if f.library == "torch" and f.function in functions)
        return next(found, None)

    @cached_property
    def values(self) -> dict[str, Any]:
        """These are the values that the reader's own line names."""
        return self.own_frames[-1].named_values() if self.own_frames else {}

    @cached_property
    def library_frame(self) -> Frame | None:
        """This is the last line before PyTorch, if it is another library's and not the reader's."""
        outside = [frame for frame in self.frames if frame.library not in ("torch", "python")]
        return outside[-1] if outside and outside[-1].library else None

    @cached_property
    def tensors(self) -> dict[str, Any]:
        """These are the tensors that the last line outside PyTorch names."""
        values = self.library_frame.named_values() if self.library_frame else self.values
        return dict(pair for name, value in values.items() for pair in tensors_in(name, value))

    @cached_property
    def _last_line(self) -> list[Frame]:
        return [self.library_frame] if self.library_frame else self.own_frames[-1:]

    @cached_property
    def code(self) -> str:
        """These are the names in the last line outside PyTorch, without strings or comments."""
        nodes = (node for frame in self._last_line for node in frame.statement)
        return " ".join(dict.fromkeys(identifiers(*nodes)))

    def call(self, function: str, *parameters: str) -> dict[str, Any]:
        """This returns the arguments, by name, if that line calls the function exactly once.

        It is for functions that have no frame. An argument that the line computes is MISSING.
        """
        for frame in self._last_line:
            calls = [n for n in frame.statement if isinstance(n, ast.Call)]
            calls = [call for call in calls if called_name(call) == function]
            if len(calls) == 1:
                given = dict(zip(parameters, calls[0].args))
                given.update({each.arg: each.value for each in calls[0].keywords if each.arg})
                return {name: frame.value(node) for name, node in given.items()}
        return {}

    @cached_property
    def layers(self) -> list[Layer]:
        """These are the modules that were being called, outermost first."""
        layers: list[Layer] = []
        paths: dict[int, str] = {}
        for frame in self.frames:
            module, arguments, keywords = _call_in(frame)
            if is_module(module) and not (layers and layers[-1].module is module):
                if id(module) not in paths:
                    paths.update({id(m): path for path, m in walk(module, type_name(module))})
                layers.append(Layer(module, paths[id(module)], arguments, keywords))
        return layers

    @property
    def layer(self) -> Layer | None:
        """This is the innermost module that was being called."""
        return self.layers[-1] if self.layers else None

    @cached_property
    def variables(self) -> dict[str, Any]:
        """These are the reader's variables. Of several with one name, the innermost counts."""
        return {n: v for frame in self.own_frames for n, v in frame.variables().items()}

    @cached_property
    def models(self) -> dict[str, Any]:
        """These are the reader's variables that hold a module which is no part of another."""
        found = {id(v): (n, v) for n, v in self.variables.items() if is_module(v) and n[0] != "_"}
        inner = {id(m) for _, root in found.values() for path, m in walk(root) if path}
        return dict(pair for key, pair in found.items() if key not in inner)
