"""What a check is told about: a call of one of PyTorch's functions, a forward pass, or a step."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .places import Place, current_place


@dataclass(eq=False)
class Model:
    """A module with parameters that the program calls from outside any other."""

    name: str
    # The ids of its parameters.
    parameters: frozenset[int]


@dataclass(eq=False)
class Pass:
    """One call of a model."""

    model: Model
    place: Place
    has_grad: bool
    in_training_mode: bool
    # How many optimizer steps came before it.
    steps_before: int
    # The shape of its first argument and of its first result. Each is empty if that is no tensor.
    input_shape: tuple[int, ...]
    output_shape: tuple[int, ...] = ()
    # Whether anything was computed from its result.
    is_used: bool = False
    # Whether its result went into a loss on which `backward()` was called.
    is_trained_on: bool = False

    @property
    def is_for_training(self) -> bool:
        return self.has_grad and self.in_training_mode


@dataclass(eq=False)
class Call:
    """One call of a function of PyTorch's, or of a tensor's method. Keep it only for that event."""

    # Without underscores around it: `sub` for `a - b` and for `a.sub_(b)`.
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    # The plain tensors among its arguments.
    tensors: list[Any]
    # The plain tensors that it returned.
    results: list[Any] = field(default_factory=list)
    # The passes from whose results its arguments were computed.
    sources: frozenset[Pass] = field(default_factory=frozenset)

    @property
    def result(self) -> Any:
        return self.results[0] if self.results else None

    @cached_property
    def place(self) -> Place:
        return current_place()

    def argument(self, position: int, name: str, default: Any = None) -> Any:
        if position < len(self.arguments):
            return self.arguments[position]
        return self.keywords.get(name, default)


@dataclass(eq=False)
class Step:
    """One call of an optimizer's `step()`. Its gradients are there."""

    optimizer: Any
    parameters: list[Any]
    place: Place
    # The passes since the last step of any optimizer.
    passes: list[Pass]
    # Lightning and LBFGS give the step a function, which computes the gradients.
    has_closure: bool

    @property
    def name(self) -> str:
        return f"{type(self.optimizer).__name__}.step()"
