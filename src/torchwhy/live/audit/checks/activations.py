"""What a loss is given: an activation that it applies again, or one that it expects and lacks."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Call
from ..notes import Notes
from ..places import Place

SOFTMAX_TWICE = Rule("softmax-twice", "softmax-before-cross-entropy#what-it-costs")
SIGMOID_TWICE = Rule(
    "sigmoid-twice", "softmax-before-cross-entropy#which-output-goes-with-which-loss"
)
NO_LOG_SOFTMAX = Rule("no-log-softmax", "softmax-before-cross-entropy#nll-loss")
KL_WITHOUT_LOG = Rule("kl-div-without-log", "kl-divergence#negative")
CLASSES_BY_VIEW = Rule("view-for-permute", "causal-lm-loss#layout")

_SQUASHING = ("softmax", "sigmoid")
_OWN_ACTIVATION = {"cross_entropy": "softmax", "binary_cross_entropy_with_logits": "sigmoid"}
_LOSSES = (*_OWN_ACTIVATION, "binary_cross_entropy", "nll_loss", "kl_div")
_SAME_VALUES = {
    "view", "reshape", "flatten", "squeeze", "unsqueeze", "permute", "transpose", "movedim",
    "contiguous", "clone", "getitem", "to", "float", "double", "cpu", "cuda", "type_as", "view_as",
}  # fmt: skip
# Rounding, or an epsilon inside the logarithm, can give a log-probability a little over zero.
_LARGEST_LOG = 0.01


class _Activation(NamedTuple):
    name: str
    place: Place
    # The activation whose result this one was given.
    inner: Any


class Activations(Check):
    subject = "what each loss is given"
    calls = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._activated: Notes[_Activation] = Notes()
        # For a tensor whose last dimension was "moved" by `view`: its shape before.
        self._reshaped: Notes[list[int]] = Notes()

    def called(self, call: Call) -> None:
        if not call.tensors or call.result is None:
            return
        given = call.tensors[0]
        before = self._activated.get(given)
        if call.name in _LOSSES:
            self.has_looked = True
            self._check_twice(call, given, before)
            self._check_logarithm(call, given)
            self._check_layout(call, given)
        elif call.name in (*_SQUASHING, "log_softmax"):
            self._activated[call.result] = _Activation(call.name, call.place, before)
        elif before and call.name in _SAME_VALUES:
            self._activated[call.result] = before
        elif call.result is given:
            self._activated.forget(given)  # it was changed in place
        if call.name in ("view", "reshape") and _moves_last(given.shape, call.result.shape):
            self._reshaped[call.result] = list(given.shape)

    def _check_twice(self, call: Call, given: Any, last: _Activation | None) -> None:
        outer = _OWN_ACTIVATION.get(call.name)
        again = f"and applies {outer} itself"
        if last and not outer:
            outer, again, last = last.name, f"after a {last.name} was applied to that", last.inner
        rule = SIGMOID_TWICE if outer == "sigmoid" else SOFTMAX_TWICE
        if last and last.name in _SQUASHING:
            where = "" if last.place[:2] == call.place[:2] else f" at {last.place}"
            seen = f"the output of {last.name}{where}"
            self.report(rule, call.place, f"{call.name} was given {seen}, {again}.")
        elif call.name == "cross_entropy" and call.sources and _are_probabilities(given):
            seen = "probabilities, which add up to 1"  # as from compiled code
            self.report(rule, call.place, f"{call.name} was given {seen}, {again}.")

    def _check_logarithm(self, call: Call, given: Any) -> None:
        # Without a reduction, `nll_loss` is also used to pick one value from each row.
        is_loss = call.name == "kl_div" or (call.name == "nll_loss" and not call.result.dim())
        if is_loss and given.numel() and (largest := float(given.detach().max())) > _LARGEST_LOG:
            rule = NO_LOG_SOFTMAX if call.name == "nll_loss" else KL_WITHOUT_LOG
            expects = f"{call.name} expects the output of log_softmax, which is never over 0"
            self.report(rule, call.place, f"{expects}. It was given values up to {largest:.2g}.")

    def _check_layout(self, call: Call, given: Any) -> None:
        if call.name in ("cross_entropy", "nll_loss") and (before := self._reshaped.get(given)):
            seen = f"scores that were reshaped from {before} to {list(given.shape)}"
            why = "That mixes the classes with the positions. Only permute moves a dimension."
            self.report(CLASSES_BY_VIEW, call.place, f"{call.name} was given {seen}. {why}")


def _moves_last(before: Any, after: Any) -> bool:
    """This returns True for `[N, T, C]` and `[N, C, T]`, unless the order of values is the same."""
    if len(before) < 3 or list(after) != [before[0], before[-1], *before[1:-1]]:
        return False
    return [size for size in before if size > 1] != [size for size in after if size > 1]


def _are_probabilities(given: Any) -> bool:
    if given.dim() < 2 or given.shape[1] < 2 or given.numel() < 8:
        return False
    values = given.detach()
    is_normalized = float((values.sum(1).float() - 1).abs().max()) < 1e-3
    # A layer that starts with one constant, such as 0.5 for two classes, is not a softmax.
    return is_normalized and 0 <= float(values.min()) < float(values.max())
