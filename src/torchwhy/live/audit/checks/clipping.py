"""Gradients that are clipped at the wrong time."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Call, Step
from ..notes import Notes
from ..places import Place, current_place
from ..tensors import gradient, is_nonzero

BEFORE_BACKWARD = Rule("clip-before-backward", "gradient-clipping#wrong-place")
AFTER_STEP = Rule("clip-after-step", "gradient-clipping#after-step")
WHILE_SCALED = Rule("clip-while-scaled", "gradient-clipping#grad-scaler")

_MESSAGES = {
    BEFORE_BACKWARD: "The gradients are clipped before backward(), so {} uses unclipped ones.",
    AFTER_STEP: "The gradients are clipped after {} has used them.",
    WHILE_SCALED: "The gradients for {} are clipped while GradScaler's factor is still in them.",
}
_STEPS = 2


class _Event(NamedTuple):
    # `backward`, `unscale` or `clip`.
    kind: str
    place: Place
    # The id of a parameter that was clipped, and whether it had a gradient.
    parameter: int = 0
    had_gradient: bool = False


class Clipping(Check):
    subject = "when gradients are clipped"
    calls = ("amp_foreach_non_finite_check_and_unscale",)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._events: list[_Event] = []
        self._clipped: list[set[int]] = []
        # For each optimizer: where its present step starts among the events, and its mistakes.
        self._starts: Notes[int] = Notes()
        self._mistakes: Notes[list[Rule | None]] = Notes()

    def after_backward(self, call: Call) -> None:
        self._events.append(_Event("backward", call.place))

    def called(self, call: Call) -> None:
        self._events.append(_Event("unscale", call.place))

    def gradient_read(self, parameter: Any, file: str) -> None:
        if file != "clip_grad.py":
            return
        last, place = self._events[-1] if self._events else None, current_place()
        if not (last and last.kind == "clip" and last.place == place):
            had_gradient = is_nonzero(gradient(parameter))
            self._events.append(_Event("clip", place, len(self._clipped), had_gradient))
            self._clipped.append(set())
        self._clipped[-1].add(id(parameter))

    def paused(self) -> None:
        self._events, self._clipped = [], []
        self._starts.clear()

    def step(self, step: Step) -> None:
        own = set(map(id, step.parameters))
        events = [
            each
            for each in self._events[self._starts.get(step.optimizer) or 0 :]
            if each.kind != "clip" or own & self._clipped[each.parameter]
        ]
        self._events.append(_Event("step", step.place))
        self._starts[step.optimizer] = len(self._events)
        kinds = [each.kind for each in events]
        if "clip" not in kinds or "backward" not in kinds:
            return
        self.has_looked = True
        at = max(index for index, kind in enumerate(kinds) if kind == "clip")
        rule = None
        if "backward" not in kinds[:at]:
            rule = AFTER_STEP if events[at].had_gradient else BEFORE_BACKWARD
        elif "unscale" in kinds[at:] and "unscale" not in kinds[:at]:
            rule = WHILE_SCALED
        mistakes = self._mistakes.setdefault(step.optimizer, [])
        mistakes.append(rule)
        if rule and mistakes[-_STEPS:] == [rule] * _STEPS:
            self.report(rule, events[at].place, _MESSAGES[rule].format(step.name))
