"""Samples of a batch that affect each other.

Only sizes tell which dimension is the batch, so each rule asks for evidence that it is.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from ..check import Check, Rule
from ..events import Call, Pass
from ..notes import Notes
from ..places import Place, current_place
from ..tensors import is_plain, torch

NOT_BATCH_FIRST = Rule("not-batch-first", "lstm-forecasting#batch-first")
SOFTMAX_OVER_BATCH = Rule("softmax-over-batch", "softmax-implicit-dim#over-the-batch")
VIEW_SWAPS_BATCH = Rule("view-for-transpose", "permute-vs-reshape#sequence-first")
BATCH_STATISTICS = Rule("batch-statistics", "predict-single-example#batch-statistics")

_SOFTMAXES = ("softmax", "log_softmax")
_RNNS = ("lstm", "gru", "rnn_tanh", "rnn_relu")
_LOSSES = ("nll_loss", "cross_entropy", "kl_div")


class _Sighting(NamedTuple):
    rule: Rule
    place: Place
    message: str


class _Sequence(NamedTuple):
    """A call of a layer that takes dimension 0 as the steps of a sequence."""

    place: Place
    name: str
    shape: tuple[int, ...]


class BatchMixing(Check):
    subject = "that the samples of a batch stay apart"
    calls = (
        *_SOFTMAXES,
        *_LOSSES,
        *_RNNS,
        *("matmul", "bmm", "dropout", "unsqueeze", "mul", "sum", "view", "reshape", "mean", "sub"),
    )

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Tensors that are suspect, depending on where they go next.
        self._suspects: Notes[_Sighting] = Notes()
        self._states: Notes[None] = Notes()
        # What waits for the shape of the pass's result.
        self._sequences: list[_Sequence] = []
        self._pending: list[_Sighting] = []

    def called(self, call: Call) -> None:
        if not call.tensors or call.result is None:
            return
        given = call.tensors[0]
        operands = call.tensors if call.name == "mul" else [given]
        suspect = next(filter(None, map(self._suspects.get, operands)), None)
        is_softmax = suspect is not None and suspect.rule is SOFTMAX_OVER_BATCH
        if call.name in _SOFTMAXES:
            self._softmax(call, given)
        elif call.name in ("view", "reshape"):
            judge = self._joined_states if given in self._states else self._reshaped
            judge(call, list(given.shape), list(call.result.shape))
        elif call.name in _RNNS:
            for state in call.results[1:]:
                self._states[state] = None
        elif call.name == "mean":
            self._averaged(call, given)
        elif call.name == "sub":
            mean = self._suspects.get(call.tensors[-1])
            if mean and mean.rule is BATCH_STATISTICS and given.numel() > call.tensors[-1].numel():
                self._pending.append(mean)
        elif suspect and is_softmax and call.name in ("dropout", "unsqueeze", "mul"):
            if call.result.shape[0] == given.shape[0]:
                self._suspects[call.result] = suspect
        elif suspect and is_softmax and call.name == "sum":
            # A weighted sum runs over the dimension in which its weights add up to 1.
            if call.argument(1, "dim") == 1 and self._starts_with_batch(given):
                self._pending.append(suspect)
        elif suspect and is_softmax and call.name in ("matmul", "bmm") and given.dim() > 2:
            self.report(*suspect)  # this product takes dimension 0 as its batch
        elif suspect and is_softmax and call.name in _LOSSES:
            self.report(*suspect)  # and so does a loss

    def _softmax(self, call: Call, given: Any) -> None:
        dim, shape = call.argument(1, "dim"), list(given.shape)
        if len(shape) < 2 or shape[0] < 2 or dim not in (0, -len(shape)):
            return
        if len(shape) == 2 and shape[1] in (1, shape[0]):
            return  # a column ranks its rows, and a table of pairs is normalized both ways
        message = f"{call.name} runs over dimension 0 of {shape}, which is the batch."
        sighting = _Sighting(SOFTMAX_OVER_BATCH, call.place, f"{message} {_effect(shape[0])}")
        self._suspects[call.result] = sighting
        if self._is_batch(shape):
            self.report(*sighting)

    def _starts_with_batch(self, tensor: Any) -> bool:
        run = self.program.current
        return run is not None and run.input_shape[:1] == tuple(tensor.shape[:1])

    def _is_batch(self, shape: list[int]) -> bool:
        """A DataLoader's batch size is first, and not second, here and in the model's input."""
        run, size = self.program.current, self.program.batch_size
        shapes = [shape, list(run.input_shape if run else ())]
        return all(each[:1] == [size] and size not in each[1:2] for each in shapes)

    def _reshaped(self, call: Call, before: list[int], after: list[int]) -> None:
        is_swapped = len(before) == 3 and after == [before[1], before[0], before[2]]
        if is_swapped and before != after and min(before[:2]) > 1:
            message = f"{call.name} turns {before} into {after}, which mixes the samples' steps."
            why = "Only transpose or permute swaps dimensions."
            self._suspects[call.result] = _Sighting(
                VIEW_SWAPS_BATCH, call.place, f"{message} {why}"
            )

    def _joined_states(self, call: Call, before: list[int], after: list[int]) -> None:
        """An RNN's last state is (layers, batch, features), so a row cannot be one sample's."""
        if len(before) == 3 and min(before[:2]) > 1 and after == [before[1], before[0] * before[2]]:
            message = f"{call.name} turns an RNN's state {before} into {after}."
            why = "The batch is in the middle, so each row gets the states of other samples."
            self.report(VIEW_SWAPS_BATCH, call.place, f"{message} {why}")

    def _averaged(self, call: Call, given: Any) -> None:
        """A hand-written BatchNorm is sound while it trains, so only eval mode counts."""
        run, dim = self.program.current, call.argument(1, "dim", call.keywords.get("axis"))
        dims = dim if isinstance(dim, (tuple, list)) else [dim or 0]
        if not run or run.in_training_mode or given.dim() < 2 or 0 not in dims:
            return
        if type(given) is not torch.Tensor:
            return  # a weight
        size = given.shape[0]
        if size > 1 and self._starts_with_batch(given) and self.program.batch_size == size:
            message = "In eval mode, this line takes a mean over the batch, which is subtracted."
            message = f"{message} {_effect(size)}"
            self._suspects[call.result] = _Sighting(BATCH_STATISTICS, call.place, message)

    def layer_entered(self, layer: Any, arguments: tuple[Any, ...]) -> None:
        if not isinstance(layer, (torch.nn.RNNBase, torch.nn.MultiheadAttention)):
            return
        if not (arguments and is_plain(arguments[0])):
            return
        with_batch = arguments[0]
        suspect = self._suspects.get(with_batch)
        if suspect and suspect.rule is VIEW_SWAPS_BATCH:
            self.report(*suspect)
        shape = tuple(with_batch.shape)
        if not layer.batch_first and len(shape) == 3 and shape[0] > 1 and shape[0] != shape[1]:
            self._sequences.append(_Sequence(current_place(), type(layer).__name__, shape))

    def pass_ended(self, run: Pass, results: list[Any]) -> None:
        self.has_looked = True
        sequences, self._sequences = self._sequences, []
        pending, self._pending = self._pending, []
        for sighting in pending if run.output_shape[:1] == run.input_shape[:1] else ():
            self.report(*sighting)
        for each in sequences:
            if self._runs_across_samples(each.shape, run):
                seen = f"{each.name} got {list(each.shape)} and has batch_first=False"
                message = f"{seen}, so it takes dimension 0 as one sequence."
                effect = f"If those {each.shape[0]} are your samples, they affect each other."
                self.report(NOT_BATCH_FIRST, each.place, f"{message} {effect}")

    def _runs_across_samples(self, shape: tuple[int, ...], run: Pass) -> bool:
        steps, batch = shape[:2]
        if run.input_shape[:1] != (steps,):
            return False
        # The last batch of a sound program may be short, and its sequences as long as a batch.
        if steps == self.program.batch_size and run.steps_before < 2:
            return True
        # One result for each of what the layer took as steps, and none for what it took as samples.
        result = run.output_shape
        return batch > 1 and 0 < len(result) < 3 and result[0] == steps and batch not in result[1:]


def _effect(samples: int) -> str:
    return f"Each of the {samples} samples then depends on the others."
