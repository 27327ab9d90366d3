"""Parameters that get gradients, and that no optimizer updates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator

from ...facts.describing import some
from ..check import Check, Rule
from ..events import Call, Pass, Step
from ..notes import Notes
from ..places import Place, current_place, is_readers
from ..tensors import (
    fingerprint,
    gradient,
    is_plain,
    layers_of,
    own_parameters,
    parameters_of,
    tensors_in,
)
from .gradients import STALE_OPTIMIZER

LEFT_OUT = Rule("left-out-of-optimizer", "weights-not-updating#left-out")
UNREGISTERED = Rule("unregistered", "weights-not-updating#missing-from-the-list-altogether")
MADE_IN_FORWARD = Rule("layer-made-in-forward", "module-vs-functional#in-forward")
NO_STEP = Rule("no-step", "weights-not-updating#no-step")

# A second optimizer may step only now and then, as a GAN's does.
_STEPS = 10
_BACKWARDS = 3


@dataclass
class _Suspect:
    name: str
    place: Place
    rule: Rule
    # The id of its first parameter, and that one's fingerprint after the first and last backward.
    parameter: int
    first: float
    last: float


class Untrained(Check):
    """Weights from a checkpoint are left alone: an optimizer for the head only is then meant."""

    subject = "that each layer is in an optimizer"
    calls = ("grad",)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # The layers of the models, and those that ran and are not in the model that called them.
        self._layers: Notes[Place] = Notes()
        self._hidden: Notes[tuple[str, Place]] = Notes()
        self._first_passes: dict[Place, set[Pass]] = {}
        self._suspects: dict[int, _Suspect] = {}
        self._in_models: set[int] = set()
        self._step: Place | None = None
        self._has_orphans = self._differentiates_inputs = self._is_done = False
        self._backwards: list[Place] = []
        self._weights: list[float] = []

    def called(self, call: Call) -> None:
        self._differentiates_inputs = True  # so a plain tensor may require a gradient for that

    def pass_started(self, run: Pass, model: Any, given: Any) -> None:
        if model not in self._layers:
            self._in_models |= run.model.parameters
            for layer in layers_of(model):
                self._layers[layer] = run.place

    def layer_entered(self, layer: Any, arguments: tuple[Any, ...]) -> None:
        running, run = self.program.running, self.program.current
        if layer in self._layers or layer in self._hidden or not (run and run.has_grad):
            return
        if len(running) < 2 or any(layer is each for each in layers_of(running[0])):
            return
        place = current_place()
        if not any(each.requires_grad for each in own_parameters(layer)):
            self._hidden[layer] = ("", place)
            return
        owner = next((each for each in running[-2::-1] if each in self._layers), running[0])
        self._hidden[layer] = (self.program.name_of(owner), place)
        passes = self._first_passes.setdefault(place, set())
        passes.add(run)
        is_gone = sum(note[1] == place for _, note in self._hidden.items()) < len(passes)
        if len(passes) > 1 and is_gone and self.program.is_new(layer):
            message = f"This line runs a new {type(layer).__name__} in each forward pass."
            self.report(MADE_IN_FORWARD, place, f"{message} Its weights are never trained.")

    def after_backward(self, call: Call) -> None:
        if self._is_done:
            return
        for name, place, rule, parameter in self._candidates():
            if id(parameter) in self.program.optimized or not is_plain(parameter):
                continue
            if known := self._suspects.get(id(parameter)):
                known.last = fingerprint(parameter)
            elif gradient(parameter) is not None:
                now = fingerprint(parameter)
                new = _Suspect(name(), place, rule, id(parameter), now, now)
                self._suspects[id(parameter)] = new
        if not self.program.steps:
            self._backwards.append(call.place)
            optimizers = (each for each, _ in self.program.optimizers.items())
            trained = (each for one in optimizers for each in parameters_of(one) if is_plain(each))
            self._weights += [fingerprint(each) for each in trained if gradient(each) is not None][
                :1
            ]

    def _candidates(self) -> Iterator[tuple[Any, Place, Rule, Any]]:
        """The name is given as a function, since it takes time to find."""
        program = self.program
        for layer, place in self._layers.items():
            if layer.training and program.is_new(layer):
                for parameter in own_parameters(layer):
                    yield lambda x=layer: program.name_of(x), place, LEFT_OUT, parameter
            if is_readers(type(layer)) and not self._differentiates_inputs:
                for key, value in vars(layer).items():
                    for tensor in () if key.startswith("_") else tensors_in(value, 1):
                        name = f"{program.name_of(layer)}.{key}"
                        yield lambda x=name: x, place, UNREGISTERED, tensor
        for layer, (owner, place) in self._hidden.items():
            if program.is_new(layer):
                for parameter in own_parameters(layer):
                    name = f"the {type(layer).__name__} that {owner} calls"
                    yield lambda x=name: x, place, UNREGISTERED, parameter

    def step(self, step: Step) -> None:
        own = set(map(id, step.parameters))
        if own & self._in_models:  # or else it trains an input, or copies of the weights
            self.has_looked = True
            self._step = step.place
            self._has_orphans = not own <= self._in_models and any(
                gradient(each) is None and each.requires_grad and id(each) not in self._in_models
                for each in step.parameters
            )
        if self.program.steps >= _STEPS:
            self._conclude()

    def cell_ended(self) -> None:
        if self.program.steps >= _BACKWARDS:
            self._conclude()

    def program_ended(self) -> None:
        self._conclude()
        is_unchanged = len(self._weights) >= _BACKWARDS and len(set(self._weights)) == 1
        if is_unchanged and not self.program.steps and not self.program.uses_grad_scaler:
            message = "backward() ran in a loop, but the optimizer's step() was never called."
            self.report(NO_STEP, self._backwards[-1], f"{message} The weights did not change.")

    def _conclude(self) -> None:
        if self._is_done or self._step is None:
            return
        self._is_done = True
        left = [
            each
            for each in self._suspects.values()
            if each.parameter not in self.program.optimized and each.first == each.last
        ]
        hidden = [each for each in left if each.rule is UNREGISTERED]
        if hidden:
            names = some(list(dict.fromkeys(each.name for each in hidden)))
            message = f"model.parameters() lacks {names}. Those weights get gradients,"
            self.report(UNREGISTERED, hidden[0].place, f"{message} but are not trained or saved.")
        if names := some(list(dict.fromkeys(x.name for x in left if x.rule is LEFT_OUT))):
            message = f"No optimizer has the parameters of {names}, which get gradients"
            message += " and keep their random values."
            if self._has_orphans:
                message += " This optimizer holds parameters that are not in the model."
            self.report(STALE_OPTIMIZER if self._has_orphans else LEFT_OUT, self._step, message)
