"""Evaluation in training mode, training in eval mode, and dropout that ignores the mode."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...facts.describing import some
from ..check import Check, Rule
from ..events import Call, Model, Pass, Step
from ..notes import Notes
from ..tensors import layers_of, torch

NO_EVAL = Rule("no-eval", "eval-vs-no-grad#validation")
NO_TRAIN = Rule("no-train", "training-loop#train-once")
DROPOUT_IN_EVAL = Rule("dropout-in-eval", "module-vs-functional#dropout")
ATTENTION_DROPOUT = Rule("attention-dropout-in-eval", "sdpa-arguments#dropout")

_DROPOUTS = ("dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout")
# What a program does with a prediction in order to score it.
_DECIDING = ("argmax", "topk", "max", "gt", "ge", "round")
_COMPARING = ("eq", "ne", "sub")


@dataclass
class _Seen:
    # The kinds of layer in the model that depend on the mode, and are in the model's own mode.
    layers: str
    is_new: bool
    # Whether eval mode is left over from an evaluation, or from a library's `from_pretrained`.
    is_left_in_eval: bool
    is_scored: bool = False
    is_compared: bool = False


class Modes(Check):
    """A teacher or a GAN also runs under `no_grad` in training mode, but to make training data."""

    subject = "train() and eval()"
    calls = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # The passes since the last step that had a gradient, of models that depend on the mode.
        self._passes: dict[Pass, _Seen] = {}
        # Walking a model takes time, so training passes share the first one's result.
        self._known: dict[tuple[Model, bool, int], tuple[list[str], bool]] = {}
        self._inputs: Notes[Pass] = Notes()
        # Several passes over one input, or stacked results, are Monte Carlo dropout.
        self._sampled: set[Model] = set()
        # The models that an optimizer has trained in training mode, each with its parameters.
        self._in_training_mode: set[tuple[Model, frozenset[int]]] = set()
        # The models that have run in eval mode without a graph.
        self._evaluated: set[Model] = set()

    def pass_started(self, run: Pass, model: Any, given: Any) -> None:
        self.has_looked |= self.program.is_trained(run.model) and not run.is_for_training
        key = (run.model, model.training, len(self.program.loaded))
        if key not in self._known or not run.is_for_training:
            layers = layers_of(model)
            alike = [x for x in layers if x.training == model.training and _depends_on_mode(x)]
            kinds = sorted({type(each).__name__ for each in alike})
            self._known[key] = (kinds, all(map(self.program.is_new, layers)))
        kinds, is_new = self._known[key]
        if kinds:
            is_librarys = run.place.is_direct and self.program.is_eval_readers.get(model) is False
            is_left = is_librarys or (is_new and run.model in self._evaluated)
            self._passes[run] = _Seen(some(kinds), is_new, is_left)
        if not (run.in_training_mode or run.has_grad):
            self._evaluated.add(run.model)
        if type(given) is torch.Tensor and run.in_training_mode and not run.has_grad:
            last = self._inputs.get(given)
            if last and (last.model, last.place, last.steps_before) == (
                (run.model, run.place, run.steps_before)
            ):
                self._sampled.add(run.model)
            self._inputs[given] = run

    def called(self, call: Call) -> None:
        if call.name in (*_DROPOUTS, "scaled_dot_product_attention"):
            self._check_dropout(call)
            return
        if call.name == "stack" and call.tensors and call.tensors[0].dim() > 1:
            self._sampled.update(run.model for run in call.sources)
        # A loss for each sample is used to choose samples, and scores nothing.
        is_loss = call.name.endswith("_loss") or "cross_entropy" in call.name
        is_loss = is_loss and call.result is not None and not call.result.dim()
        runs = {*call.sources, self.program.current} if is_loss else call.sources
        if not runs or (self.program.current and not is_loss):
            return
        is_compared = call.name in _COMPARING and any(
            each.numel() > 1 for each in call.tensors if each not in self.program.sources
        )
        # The largest of all values, as when an image is scaled for display, decides nothing.
        is_decided = call.name in _DECIDING and (call.name != "max" or call.result.dim() > 0)
        if is_loss or is_compared or is_decided:
            for seen in (self._passes[each] for each in runs if each in self._passes):
                seen.is_scored = True
                seen.is_compared |= is_compared and call.name == "eq"

    def _check_dropout(self, call: Call) -> None:
        run, running = self.program.current, self.program.running
        if not run or run.in_training_mode:
            return
        if call.name in _DROPOUTS:
            rate, rule = call.argument(1, "p", 0.5), DROPOUT_IN_EVAL
            is_on = call.argument(2, "training", call.keywords.get("train", True))
        else:
            rate, rule, is_on = call.argument(4, "dropout_p", 0.0), ATTENTION_DROPOUT, True
        if not (is_on and rate and call.place.is_direct):
            return
        # Tacotron, and Monte Carlo dropout, ask for it in so many words.
        code = call.place.code
        is_meant = rule is DROPOUT_IN_EVAL and ("True" in code or "training" in code)
        is_switched_on = running[-1].training and any(
            x is running[-1] for x in layers_of(running[0])
        )
        if not (is_meant or is_switched_on):
            message = f"{run.model.name} is in eval mode, but this line still drops values"
            self.report(rule, call.place, f"{message}, with p={rate:g}. The results are random.")

    def step(self, step: Step) -> None:
        own = set(map(id, step.parameters))
        trainable = frozenset(id(each) for each in step.parameters if each.requires_grad)
        trained = [
            run
            for run in self._passes
            if run.has_grad and run.is_trained_on and run.model.parameters & own
        ]
        for run in trained:
            seen = self._passes[run]
            is_all_eval = not any(x.in_training_mode for x in trained if x.model is run.model)
            # A frozen body is kept in eval mode on purpose, and so is a policy in PPO.
            is_unmeant = seen.is_left_in_eval and run.model.parameters <= trainable
            if is_all_eval and (is_unmeant or (run.model, trainable) in self._in_training_mode):
                message = f"{run.model.name} is trained in eval mode, so its {seen.layers} layers"
                self.report(NO_TRAIN, run.place, f"{message} behave as in evaluation.")
        self._in_training_mode.update((x.model, trainable) for x in trained if x.in_training_mode)
        self._check_evaluation(is_complete=bool(trained))
        # Another optimizer's passes wait for its own step.
        self._passes = {
            run: seen
            for run, seen in self._passes.items()
            if run.model.parameters.isdisjoint(own) and run in step.passes and not trained
        }

    def paused(self) -> None:
        self._check_evaluation(is_complete=False)
        self._passes.clear()

    def conclude(self) -> None:
        self._check_evaluation(is_complete=False)

    def program_ended(self) -> None:
        self._check_evaluation(is_complete=True)

    def _check_evaluation(self, is_complete: bool) -> None:
        """Only once a step is complete is it known that a pass with a graph was not trained on."""
        program = self.program
        if sum(steps > 0 for _, steps in program.optimizers.items()) > 1:
            return  # a GAN's networks are often run in training mode on purpose
        for run, seen in self._passes.items():
            if not run.in_training_mode or run.is_trained_on or run.model in self._sampled:
                continue
            is_evaluated = (is_complete and seen.is_compared) if run.has_grad else seen.is_scored
            # A model from a checkpoint, in a program that only predicts, counts too.
            is_learned = program.is_trained(run.model) or not (seen.is_new or program.optimized)
            if is_evaluated and is_learned:
                message = f"{run.model.name} is evaluated in training mode, so its {seen.layers}"
                self.report(NO_EVAL, run.place, f"{message} layers change the results.")


def _depends_on_mode(layer: Any) -> bool:
    if isinstance(layer, torch.nn.modules.dropout._DropoutNd):
        return bool(layer.p > 0)
    return isinstance(layer, torch.nn.modules.batchnorm._BatchNorm) and layer.track_running_stats
