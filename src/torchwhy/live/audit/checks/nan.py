"""Where the first NaN arises, in the forward pass or in the backward pass."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Call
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


class _Record(NamedTuple):
    name: str
    place: Place
    # The sums of its result, and of its arguments that are data. Reading one makes a GPU wait,
    # so they are read only if the loss is not finite.
    result: Any
    data: list[Any]


class NotANumber(Check):
    subject = "NaN and infinity"
    calls = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._forward: list[_Record] = []
        # For the same reason: the sizes of the gradients that came to a node, and that left it.
        self._backward: list[tuple[str, Place, Any, Any]] = []
        self._is_done = False

    def called(self, call: Call) -> None:
        result = call.result
        if self._is_done or result is None or call.name in _HARMLESS:
            return
        if not (torch.is_grad_enabled() and result.requires_grad and result.grad_fn):
            return
        if len(self._forward) >= _MAX_RECORDS or not result.is_floating_point():
            return
        data = [_sum(x) for x in call.tensors if not x.requires_grad and x.is_floating_point()]
        self._forward.append(_Record(call.name, call.place, _sum(result), data))
        if call.name in _RISKY:
            name, place = call.name, call.place
            result.grad_fn.register_hook(lambda out, came: self._passed(name, place, came, out))

    def _passed(self, name: str, place: Place, came: Any, out: Any) -> None:
        """Autograd calls this itself, so it has to catch its own failure."""
        try:
            if not self._is_done and len(self._backward) < _MAX_RECORDS:
                self._backward.append((name, place, _size(came), _size(out)))
        except Exception:
            self._is_done = True

    def before_backward(self, call: Call) -> None:
        records, self._forward, self._backward = self._forward, [], []
        self.has_looked = True
        loss = call.tensors[0]
        if self._is_done or not loss.is_floating_point() or math.isfinite(float(_sum(loss))):
            return
        # A GradScaler's factor can make a finite loss infinite, and it then lowers the factor.
        if self.program.uses_grad_scaler and not math.isnan(float(_sum(loss))):
            return
        self._is_done = True
        sums = [(each, float(each.result)) for each in records]
        infinite = next((each for each, value in sums if not math.isfinite(value)), None)
        first = next((each for each, value in sums if math.isnan(value)), infinite)
        start = f"The loss of step {self.program.steps + 1} is {float(_sum(loss))}."
        if first is None or infinite is None:
            self.report(IN_FORWARD, call.place, f"{start} It arose in code that audit cannot see.")
        elif any(math.isnan(float(each)) for each in first.data):
            seen = f"The first NaN is in a tensor without a gradient that {first.name} was given"
            self.report(IN_DATA, first.place, f"{start} {seen}, such as the input or the targets.")
        elif first.name in _SOFTMAXES and infinite.name in (first.name, "add", "where"):
            seen = f"The first NaN comes from {first.name}, as it does for a row that is all -inf."
            self.report(MASKED_ROW, first.place, f"{start} {seen}")
        else:
            rule = IN_FORWARD if infinite.name in _RISKY or not self.program.steps else DIVERGED
            seen = f"The first value that is not finite comes from {infinite.name}."
            self.report(rule, infinite.place, f"{start} {seen}")

    def after_backward(self, call: Call) -> None:
        nodes, self._backward = self._backward, []
        # Under a GradScaler, an infinity is expected now and then.
        is_bad = math.isnan if self.program.uses_grad_scaler else lambda x: not math.isfinite(x)
        for name, place, came, out in () if self._is_done else nodes:
            if is_bad(float(out)) and math.isfinite(float(came)) and _has_bad_gradient(call):
                self._is_done = True
                message = f"The loss is finite, but the derivative of {name} here is not."
                self.report(IN_BACKWARD, place, f"{message} The weights' gradients get that value.")
                return

    def paused(self) -> None:
        self._forward, self._backward = [], []


def _has_bad_gradient(backward: Call) -> bool:
    """A `where` can keep a bad derivative from the weights."""
    gradients = (each.grad for each in leaves(backward.tensors[0].grad_fn))
    return any(is_plain(each) and not bool(each.isfinite().all()) for each in gradients)


def _sum(tensor: Any) -> Any:
    """It is NaN or infinite if any value is. The sum of 16-bit values could overflow by itself."""
    return tensor.detach().sum(dtype=torch.float32 if tensor.element_size() < 4 else None)


def _size(gradients: Any) -> Any:
    return sum(_sum(each.detach().abs()) for each in gradients if is_plain(each))
