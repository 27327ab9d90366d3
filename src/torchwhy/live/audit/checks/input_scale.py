"""Inputs that are scaled in one way for training, and in another for evaluation."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Model, Pass, Step
from ..places import Place
from ..tensors import tensors_in

OTHER_SCALE = Rule("input-scale-differs", "constant-predictions#other-scale")

_MAX_BATCHES = 20
_FEWEST_BATCHES = 3
_FEWEST_VALUES = 64
# Augmentation, or a series that grows, changes the size of the values by less.
_RATIO = 4


class _Values(NamedTuple):
    low: float
    high: float
    mean: float
    # The root of the mean square.
    size: float

    @property
    def spread(self) -> float:
        return math.sqrt(max(self.size**2 - self.mean**2, 0))

    def __str__(self) -> str:
        return f"from {self.low:.3g} to {self.high:.3g}"


class InputScale(Check):
    subject = "the scale of the inputs in evaluation"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._training: dict[Model, list[tuple[Pass, _Values]]] = {}
        self._others: dict[Place, list[tuple[Pass, _Values]]] = {}
        # The lines that give a model its own results, as a diffusion sampler does.
        self._fed_back: set[Place] = set()
        self._measured: Pass | None = None

    def layer_entered(self, layer: Any, arguments: tuple[Any, ...]) -> None:
        """A hook does not see arguments given by name, so the first layer may have to show it."""
        run, given = self.program.current, next(tensors_in(arguments), None)
        if run is None or run is self._measured or given is None:
            return
        self._measured = run
        if not given.is_floating_point() or given.numel() < _FEWEST_VALUES:
            return
        if given in self.program.sources:
            self._fed_back.add(run.place)
            return  # it comes from a model, and changes as that learns
        if run.is_for_training:
            batches = self._training.setdefault(run.model, [])
        elif self.program.is_trained(run.model):
            batches = self._others.setdefault(run.place, [])
        else:
            return
        if len(batches) < _MAX_BATCHES:
            batches.append((run, _values_of(given)))

    def step(self, step: Step) -> None:
        self.conclude()

    def paused(self) -> None:
        self.conclude()

    def conclude(self) -> None:
        for place, batches in self._others.items():
            model = batches[0][0].model
            known = [values for run, values in self._training.get(model, []) if run.is_trained_on]
            if len(known) < _FEWEST_BATCHES or any(run.is_trained_on for run, _ in batches):
                continue
            if place in self._fed_back or not any(run.is_used for run, _ in batches):
                continue  # such as a random input, for timing
            self.has_looked = True
            if all(_differ(one, other) for one in known for _, other in batches):
                message = f"{model.name} is evaluated on values {batches[0][1]}"
                self.report(OTHER_SCALE, place, f"{message}, but was trained on values {known[0]}.")


def _values_of(tensor: Any) -> _Values:
    values = tensor.detach().float()
    size = values.norm() / values.numel() ** 0.5
    return _Values(*map(float, (values.min(), values.max(), values.mean(), size)))


def _differ(one: _Values, other: _Values) -> bool:
    if one.low == one.high or other.low == other.high:
        return False  # such as the zeros with which a model is exported
    small, large = sorted((one.size, other.size))
    return (
        large > _RATIO * small
        or _only_one_normalized(one, other)
        or _only_one_normalized(other, one)
    )


def _only_one_normalized(plain: _Values, other: _Values) -> bool:
    """Normalizing lowers the mean of pixels and widens them. Noise or jitter does only one."""
    is_unit = 0 <= plain.low < 0.25 and 0.75 < plain.high <= 1
    is_lower = other.low < -0.3 and plain.mean - other.mean > plain.spread / 4
    return is_unit and is_lower and other.spread > 1.5 * plain.spread
