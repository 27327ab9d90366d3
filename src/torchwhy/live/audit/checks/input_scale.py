"""Inputs that are scaled in one way for training, and in another for evaluation."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Model, Pass, Step
from ..places import Place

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

    def __str__(self) -> str:
        return f"from {self.low:.3g} to {self.high:.3g}"


class InputScale(Check):
    subject = "the scale of the inputs in evaluation"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._training: dict[Model, list[tuple[Pass, _Values]]] = {}
        self._others: dict[Place, list[tuple[Pass, _Values]]] = {}

    def pass_started(self, run: Pass, model: Any, given: Any) -> None:
        if given is None or not given.is_floating_point() or given.numel() < _FEWEST_VALUES:
            return
        if given in self.program.sources:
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
        self._conclude()

    def paused(self) -> None:
        self._conclude()

    def cell_ended(self) -> None:
        self._conclude()

    def _conclude(self) -> None:
        for place, batches in self._others.items():
            model = batches[0][0].model
            known = [values for run, values in self._training.get(model, []) if run.is_trained_on]
            if len(known) < _FEWEST_BATCHES or any(run.is_trained_on for run, _ in batches):
                continue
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
    """Noise also takes pixels under zero, but it leaves their mean where it was."""
    is_unit = 0 <= plain.low < 0.25 and 0.75 < plain.high <= 1
    spread = max(plain.size**2 - plain.mean**2, 0) ** 0.5
    return is_unit and other.low < -0.3 and plain.mean - other.mean > spread / 4
