"""A loss or a metric that compares every sample with every other, because shapes differ."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Call
from ..notes import Notes
from ..places import Place, current_place

LOSS = Rule("loss-broadcasts", "loss-broadcast-warning#what-goes-wrong")
METRIC = Rule("metric-broadcasts", "compute-accuracy-and-metrics#traps")

_LOSSES = ("mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss")
_PAIRING = ("sub", "add", "mul", "eq", "ne")
_ADDING_A_DIMENSION = ("unsqueeze", "getitem", "view", "reshape")
_REDUCING = ("mean", "sum", "count_nonzero", "norm", "linalg_vector_norm")


class _Spread(NamedTuple):
    place: Place
    rule: Rule
    message: str


class Broadcasting(Check):
    """A table of all pairs is often meant. It is reported only if it is simply added up."""

    subject = "the shapes in losses and metrics"
    calls = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._spread: Notes[_Spread] = Notes()
        # The tensors that got a dimension of 1, with the line that gave it.
        self._widened: Notes[Place] = Notes()

    def called(self, call: Call) -> None:
        result = call.result
        if result is None or not call.tensors:
            return
        if call.name in _ADDING_A_DIMENSION and result.dim() > call.tensors[0].dim():
            self._widened[result] = call.place
        if self._spread:
            self._follow(call)
        if len(call.tensors) < 2 or call.name not in (*_LOSSES, *_PAIRING):
            return
        self.has_looked |= bool(call.sources)
        first, second = call.tensors[:2]
        if message := _all_pairs(list(first.shape), list(second.shape)):
            if call.name in _LOSSES:
                self.report(LOSS, call.place, message)
            elif call.sources and not self._is_meant(call, first, second):
                rule = METRIC if call.name in ("eq", "ne") else LOSS
                self._spread[result] = _Spread(call.place, rule, message)

    def warned(self, text: str) -> None:
        """PyTorch warns before the loss returns, and the reader should get one answer, not two."""
        if text.startswith("Using a target size"):
            target, given = map(json.loads, re.findall(r"Size\((.*?)\)", text))
            if message := _all_pairs(given, target):
                self.report(LOSS, current_place(), message)

    def _is_meant(self, call: Call, first: Any, second: Any) -> bool:
        longer = max(first, second, key=lambda each: each.dim())
        is_one_tensor = first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr()
        models = [{x.model for x in self.program.sources.get(t) or ()} for t in (first, second)]
        # The scores of two groups, or of one group twice, as in a ranking loss.
        are_both_scores = models[0] == models[1] and first.requires_grad == second.requires_grad
        is_spelled_out = self._widened.get(longer) == call.place and "None" in call.place.code
        is_spelled_out |= self._widened.get(longer) == call.place and call.name in ("add", "mul")
        return bool(is_one_tensor or are_both_scores or is_spelled_out)

    def _follow(self, call: Call) -> None:
        spread = next(filter(None, map(self._spread.get, call.tensors)), None)
        if spread is None:
            return
        table = next(each for each in call.tensors if each in self._spread)
        # A mask or a weight for each pair shows that the pairs are meant.
        if any(each.shape == table.shape and each not in self._spread for each in call.tensors):
            return
        if call.name in (*_REDUCING, *_LOSSES) and not call.result.dim():
            self.report(spread.rule, spread.place, spread.message)
        elif call.result.shape == table.shape and "softmax" not in call.name:
            self._spread[call.result] = spread


def _all_pairs(first: list[int], second: list[int]) -> str:
    """This describes shapes such as `[4, 1]` and `[4]`. For any others it returns nothing."""
    shorter, longer = sorted((first, second), key=len)
    if not shorter or shorter[0] < 2 or longer != [shorter[0], 1, *shorter[1:]]:
        return ""
    sizes = f"{first} and {second} are broadcast to {[shorter[0], *shorter]}"
    return f"The shapes {sizes}, so each sample is paired with every other sample."
