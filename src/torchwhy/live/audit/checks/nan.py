"""Where the first NaN arises, in the forward pass or in the backward pass."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from ..check import Check, Rule
from ..events import Call
from ..notes import Notes
from ..places import Place
from ..tensors import is_plain, leaves, torch

IN_DATA = Rule("nan-in-data", "nan-loss-or-gradient#in-the-data")
IN_FORWARD = Rule("nan-in-forward", "nan-loss-or-gradient#in-the-loss")
MASKED_ROW = Rule("nan-in-softmax", "nan-loss-or-gradient#masked-row")
DIVERGED = Rule("overflow", "nan-loss-or-gradient#diverging")
IN_BACKWARD = Rule("nan-in-backward", "nan-loss-or-gradient#singular-point")

# These can turn finite numbers into NaN or infinity, and so can their derivatives.
_RISKY = {
    "log", "log2", "log10", "log1p", "sqrt", "rsqrt", "pow", "rpow", "div", "rdiv", "rtruediv",
    "reciprocal", "acos", "asin", "atanh", "arccos", "atan2", "logit", "xlogy", "std", "var",
    "std_mean", "norm", "cdist", "logsumexp", "exp", "kl_div", "logdet",
}  # fmt: skip
# These only move values, or put an infinity in on purpose.
_HARMLESS = {
    "view", "reshape", "transpose", "permute", "t", "T", "mT", "getitem", "squeeze", "unsqueeze",
    "flatten", "chunk", "split", "unbind", "expand", "contiguous", "masked_fill", "dropout", "relu",
    "gelu", "silu",
}  # fmt: skip
_SOFTMAXES = ("softmax", "log_softmax", "multi_head_attention_forward")
_MAX_RECORDS = 20_000


class _Range:
    """The extremes of some tensors. Reading them makes a GPU wait, so that is put off."""

    def __init__(self, tensors: Any) -> None:
        readable = (each for each in tensors if is_plain(each) and each.numel())
        floats = (each for each in readable if each.is_floating_point() and each.element_size() > 1)
        self._extremes = [value for each in floats for value in each.detach().aminmax()]

    @property
    def has_nan(self) -> bool:
        return any(math.isnan(float(each)) for each in self._extremes)

    @property
    def is_finite(self) -> bool:
        return all(math.isfinite(float(each)) for each in self._extremes)


@dataclass(eq=False)
class _Record:
    name: str
    place: Place
    result: _Range
    # Its arguments that have no gradient, such as the input or the targets.
    data: _Range
    # The records of its other arguments.
    earlier: list[_Record]


class NotANumber(Check):
    subject = "NaN and infinity"
    calls = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._records: Notes[_Record] = Notes()
        self._count = 0
        # The gradients that came to a node of the graph, and those that left it.
        self._backward: list[tuple[str, Place, _Range, _Range]] = []
        self._is_done = False

    def called(self, call: Call) -> None:
        result = call.result
        if self._is_done or result is None or self._count >= _MAX_RECORDS:
            return
        if not (torch.is_grad_enabled() and result.requires_grad and result.grad_fn):
            return
        earlier = list(filter(None, map(self._records.get, call.tensors)))
        if call.name in _HARMLESS:
            for each in call.results if earlier else ():
                self._records[each] = earlier[0]
            return
        data = _Range(x for x in call.tensors if not x.requires_grad and type(x) is torch.Tensor)
        record = _Record(call.name, call.place, _Range([result]), data, earlier)
        self._records[result] = record
        self._count += 1
        if call.name in _RISKY:
            name, place = call.name, call.place
            result.grad_fn.register_hook(lambda out, came: self._passed(name, place, came, out))

    def _passed(self, name: str, place: Place, came: Any, out: Any) -> None:
        """Autograd calls this itself, so it has to catch its own failure."""
        try:
            if not self._is_done and len(self._backward) < _MAX_RECORDS:
                self._backward.append((name, place, _Range(came), _Range(out)))
        except Exception:
            self._is_done = True

    def before_backward(self, call: Call) -> None:
        self._count, self._backward, self.has_looked = 0, [], True
        loss = _Range(call.tensors[:1])
        # A GradScaler's factor can make a finite loss infinite, and it then lowers the factor.
        if self._is_done or loss.is_finite or (self.program.uses_grad_scaler and not loss.has_nan):
            return
        self._is_done = True
        start = (
            f"The loss of step {self.program.steps + 1} is {'NaN' if loss.has_nan else 'infinite'}."
        )
        last = self._records.get(call.tensors[0])
        if last is None:
            self.report(IN_FORWARD, call.place, f"{start} It arose in code that audit cannot see.")
            return
        first = _first(last, lambda each: each.has_nan)
        infinite = _first(first, lambda each: not each.is_finite)
        if first.data.has_nan:
            seen = f"The first NaN is in a tensor without a gradient that {first.name} was given"
            self.report(IN_DATA, first.place, f"{start} {seen}, such as the input or the targets.")
        elif first.name in _SOFTMAXES and infinite.name in (first.name, "add", "where"):
            seen = f"The first NaN comes from {first.name}, as it does for a row that is all -inf."
            self.report(MASKED_ROW, first.place, f"{start} {seen}")
        else:
            rule = IN_FORWARD if infinite.name in _RISKY or not self.program.steps else DIVERGED
            seen = "The first value that is not finite comes from"
            self.report(rule, infinite.place, f"{start} {seen} {infinite.name}.")

    def after_backward(self, call: Call) -> None:
        nodes, self._backward = self._backward, []
        for name, place, came, out in () if self._is_done else nodes:
            # Under a GradScaler, an infinity is expected now and then.
            is_bad = out.has_nan if self.program.uses_grad_scaler else not out.is_finite
            if is_bad and came.is_finite and _has_bad_gradient(call):
                self._is_done = True
                message = f"The loss is finite, but the derivative of {name} here is not."
                self.report(IN_BACKWARD, place, f"{message} The weights' gradients get that value.")
                return

    def paused(self) -> None:
        self._records.clear()
        self._count, self._backward = 0, []


def _first(record: _Record, is_bad: Any) -> _Record:
    """This follows bad values back to the operation whose own arguments were good."""
    while earlier := next((each for each in record.earlier if is_bad(each.result)), None):
        record = earlier
    return record


def _has_bad_gradient(backward: Call) -> bool:
    """A `where` can keep a bad derivative from the weights."""
    return not _Range(each.grad for each in leaves(backward.tensors[0].grad_fn)).is_finite
