"""Parameters that get gradients, and that no optimizer updates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator

from ...facts.describing import some
from ..check import Check, Rule
from ..events import Call, Model, Pass, Step
from ..notes import Notes
from ..places import Place, current_place, is_readers
from ..tensors import fingerprint, gradient, is_plain, layers_of, own_parameters, tensors_in
from .gradients import STALE_OPTIMIZER

LEFT_OUT = Rule("left-out-of-optimizer", "weights-not-updating#left-out")
UNREGISTERED = Rule("unregistered", "weights-not-updating#missing-from-the-list-altogether")
MADE_IN_FORWARD = Rule("layer-made-in-forward", "module-vs-functional#in-forward")

# A second optimizer may be made a little later than the first.
_STEPS = 10
_FEWEST_STEPS = 3


@dataclass
class _Layer:
    model: Model
    # The line that calls the model or, for a hidden layer, the layer itself.
    place: Place
    # For a layer that runs and is not in the model: the name of the module that calls it.
    hidden_in: str = ""


@dataclass
class _Suspect:
    name: str
    layer: _Layer
    rule: Rule
    # Its fingerprint after the first backward pass that reached it, and after the last.
    first: float
    last: float


class Untrained(Check):
    """Weights from a checkpoint are left alone: an optimizer for the head only is then meant."""

    subject = "that each layer is in an optimizer"
    calls = ("grad",)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._layers: Notes[_Layer] = Notes()
        # By the id of the parameter.
        self._suspects: dict[int, _Suspect] = {}
        # For each model, the steps before which it ran.
        self._steps: dict[Model, set[int]] = {}
        # For each line, the passes in which it ran a hidden layer for the first time.
        self._first_runs: dict[Place, set[Pass]] = {}
        # The line of the optimizer's step, and whether that holds parameters of no model.
        self._step: Place | None = None
        self._has_orphans = False
        self._differentiates_inputs = self._is_done = False

    def called(self, call: Call) -> None:
        self._differentiates_inputs = True  # so a plain tensor may require a gradient for that

    def pass_started(self, run: Pass, model: Any, given: Any) -> None:
        if run.model not in self._steps:
            for layer in layers_of(model):
                self._layers[layer] = _Layer(run.model, run.place)
        self._steps.setdefault(run.model, set()).add(run.steps_before)

    def layer_entered(self, layer: Any, arguments: tuple[Any, ...]) -> None:
        running, run = self.program.running, self.program.current
        if self._is_done or layer in self._layers or not (run and run.has_grad):
            return
        if not any(each.requires_grad for each in own_parameters(layer)):
            return
        if any(layer is each for each in layers_of(running[0])):  # it was added after a pass
            self._layers[layer] = _Layer(run.model, run.place)
            return
        place = current_place()
        owner = next((each for each in running[-2::-1] if each in self._layers), None)
        name = self.program.name_of(owner) if owner is not None else run.model.name
        self._layers[layer] = _Layer(run.model, place, hidden_in=name)
        passes = self._first_runs.setdefault(place, set())
        passes.add(run)
        alive = sum(each.place == place for _, each in self._layers.items() if each.hidden_in)
        if alive < len(passes) and self.program.is_new(layer):
            message = f"This line runs a new {type(layer).__name__} in each forward pass."
            self.report(MADE_IN_FORWARD, place, f"{message} Its weights are never trained.")

    def after_backward(self, call: Call) -> None:
        for module, layer in () if self._is_done else self._layers.items():
            for key, tensor in self._unoptimized(module):
                if known := self._suspects.get(id(tensor)):
                    known.last = fingerprint(tensor)
                elif gradient(tensor) is not None:
                    name, rule = self._described(module, layer, key)
                    now = fingerprint(tensor)
                    self._suspects[id(tensor)] = _Suspect(name, layer, rule, now, now)

    def _unoptimized(self, module: Any) -> Iterator[tuple[str, Any]]:
        """Each comes with its attribute's name if it is a plain tensor, and not a parameter."""
        program = self.program
        for each in own_parameters(module):
            is_left = id(each) not in program.optimized and is_plain(each)
            if is_left and module.training and program.is_new(module):
                yield "", each
        if is_readers(type(module)) and not self._differentiates_inputs:
            for key, value in vars(module).items():
                tensors = () if key.startswith("_") else tensors_in(value, 1)
                yield from ((key, each) for each in tensors if id(each) not in program.optimized)

    def _described(self, module: Any, layer: _Layer, key: str) -> tuple[str, Rule]:
        if key:
            return f"{self.program.name_of(module)}.{key}", UNREGISTERED
        if layer.hidden_in:
            return f"the {type(module).__name__} that {layer.hidden_in} calls", UNREGISTERED
        return self.program.name_of(module), LEFT_OUT

    def step(self, step: Step) -> None:
        if self._is_done:
            return
        in_models = {number for model in self._steps for number in model.parameters}
        others = [each for each in step.parameters if id(each) not in in_models]
        if len(others) < len(step.parameters):  # or else it trains an input, or copies of weights
            self.has_looked = True
            self._step = step.place
            self._has_orphans = any(x.requires_grad and gradient(x) is None for x in others)
        if self.program.steps >= _STEPS:
            self.conclude()

    def conclude(self) -> None:
        if self._is_done or self._step is None or self.program.steps < _FEWEST_STEPS:
            return
        self._is_done = True
        left = [
            each
            for number, each in self._suspects.items()
            if number not in self.program.optimized and each.first == each.last
            if len(self._steps[each.layer.model]) >= _FEWEST_STEPS
        ]
        if hidden := [each for each in left if each.rule is UNREGISTERED]:
            message = f"model.parameters() lacks {_names(hidden)}. Those weights get gradients,"
            place = hidden[0].layer.place
            self.report(UNREGISTERED, place, f"{message} but are not trained or saved.")
        if names := _names([each for each in left if each.rule is LEFT_OUT]):
            message = f"No optimizer has the parameters of {names}."
            message += " They get gradients, but are never updated."
            if self._has_orphans:
                message += " This optimizer holds parameters that are not in the model."
            self.report(STALE_OPTIMIZER if self._has_orphans else LEFT_OUT, self._step, message)


def _names(suspects: list[_Suspect]) -> str:
    return some(list(dict.fromkeys(each.name for each in suspects)))
