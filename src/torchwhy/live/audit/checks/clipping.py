"""Gradients that are clipped at the wrong time."""

from __future__ import annotations

import math
import sys
import traceback
from typing import Any, Iterable, NamedTuple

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
    # The ids of the parameters that were clipped, and whether the first had a gradient.
    parameters: Iterable[int] = ()
    had_gradient: bool = False


class Clipping(Check):
    subject = "when gradients are clipped"
    calls = ("amp_foreach_non_finite_check_and_unscale",)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._events: list[_Event] = []
        # For each optimizer: where its present step starts among the events, and its mistakes.
        self._starts: Notes[int] = Notes()
        self._mistakes: Notes[list[Rule | None]] = Notes()

    def after_backward(self, call: Call) -> None:
        self._events.append(_Event("backward", call.place))

    def called(self, call: Call) -> None:
        self._events.append(_Event("unscale", call.place))

    def gradients_read(self, first: Any, ids: set[int], is_clipping: bool) -> None:
        if is_clipping and not _only_measures():
            self._events.append(_Event("clip", current_place(), ids, is_nonzero(gradient(first))))

    def paused(self) -> None:
        self._events = []
        self._starts.clear()

    def step(self, step: Step) -> None:
        own = set(map(id, step.parameters))
        events = [
            each
            for each in self._events[self._starts.get(step.optimizer) or 0 :]
            if each.kind != "clip" or not own.isdisjoint(each.parameters)
        ]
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


def _only_measures() -> bool:
    """`clip_grad_norm_(parameters, inf)` is a common way to get the norm for a log."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    clip = next((each for each in frames if each.f_code.co_name == "clip_grad_norm_"), None)
    return clip is not None and clip.f_locals.get("max_norm") == math.inf
