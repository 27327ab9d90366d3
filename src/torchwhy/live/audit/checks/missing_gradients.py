"""Layers that run and are in an optimizer, but never get a gradient."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ...facts.describing import some
from ..check import Check, Rule
from ..events import Call, Step
from ..notes import Notes
from ..places import Place, current_place, is_readers
from ..tensors import fingerprint, gradient, is_plain, leaves, own_parameters, torch

NO_GRADIENT = Rule("no-gradient", "weights-not-updating#detached")

# These return the values without the graph. The others are not differentiable.
_CUTS = {
    "detach": "detach()",
    "data": ".data",
    "tensor": "torch.tensor()",
    "item": "item()",
    "tolist": "tolist()",
    "argmax": "argmax()",
    "long": "long()",
    "gt": "The comparison",
}
_STEPS = 10
_FEWEST_STEPS = 3


@dataclass
class _Layer:
    name: str
    place: Place
    parameters: set[int]
    # Whether it has random weights, and the reader's own code calls it.
    is_readers: bool
    ran_without_grad: bool = False
    # Those of its first parameter. A program may update it by hand, as a VQ-VAE's codebook.
    fingerprints: set[float] = field(default_factory=set)
    # The numbers of the steps before which it ran.
    steps: set[int] = field(default_factory=set)


class MissingGradients(Check):
    """A layer that never runs is left alone: many sound models have one."""

    subject = "that each layer gets a gradient"
    calls = tuple(_CUTS)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._of_module: Notes[_Layer] = Notes()
        self._layers: list[_Layer] = []
        self._reached: set[int] = set()
        # For each line that leaves the graph: how, and the parameters that lie behind it.
        self._cuts: dict[Place, tuple[str, set[int]]] = {}
        self._steps: set[int] = set()
        self._is_done = False

    def layer_entered(self, layer: Any, arguments: tuple[Any, ...]) -> None:
        run, running = self.program.current, self.program.running
        if self._is_done or not (run and run.is_for_training):
            return
        if layer not in self._of_module:
            own = {id(each) for each in own_parameters(layer) if each.requires_grad}
            if not own:
                return
            is_called_by_reader = all(map(_is_container_or_readers, running[:-1]))
            is_own = is_called_by_reader and self.program.is_new(layer)
            new = _Layer(self.program.name_of(layer), current_place(), own, is_own)
            self._layers.append(self._of_module.setdefault(layer, new))
        if known := self._of_module.get(layer):
            known.steps.add(self.program.steps)
            known.ran_without_grad |= not torch.is_grad_enabled()

    def called(self, call: Call) -> None:
        if self._is_done or not (call.sources or self.program.current):
            return
        if not (call.tensors and call.tensors[0].requires_grad):
            return
        if call.place.is_direct and call.place not in self._cuts:
            behind = set(map(id, leaves(call.tensors[0].grad_fn)))
            self._cuts[call.place] = (_CUTS[call.name], behind)

    def after_backward(self, call: Call) -> None:
        for layer, known in () if self._is_done else self._of_module.items():
            own = own_parameters(layer)
            self._reached.update(id(each) for each in own if gradient(each) is not None)
            if known.parameters.isdisjoint(self._reached):
                known.fingerprints.update(fingerprint(each) for each in own[:1] if is_plain(each))

    def step(self, step: Step) -> None:
        if self._is_done:
            return
        self._reached.update(id(each) for each in step.parameters if gradient(each) is not None)
        self._steps.add(self.program.steps)
        self.has_looked |= bool(self._layers)
        if len(self._steps) >= _STEPS:
            self.conclude()

    def conclude(self) -> None:
        # If nothing has a gradient, the check of `backward` and `step` says why.
        is_learning = not self._reached.isdisjoint(self.program.stepped)
        if self._is_done or len(self._steps) < _FEWEST_STEPS or not is_learning:
            return
        self._is_done = True
        left = [
            each
            for each in self._layers
            if len(each.steps) >= _FEWEST_STEPS and len(each.fingerprints) < 2
            if each.parameters <= self.program.stepped and not each.parameters & self._reached
        ]
        for place, (how, behind) in self._cuts.items():
            if cut := [each for each in left if each.parameters & behind]:
                left = [each for each in left if not each.parameters & behind]
                self._say(place, cut, f"{how} on this line cuts the result off from the graph.")
        # A result that the loss does not use yet may belong to a later stage of the training.
        if own := [each for each in left if each.is_readers and each.ran_without_grad]:
            self._say(own[0].place, own, "It runs under no_grad.")

    def _say(self, place: Place, layers: list[_Layer], why: str) -> None:
        names = some(list(dict.fromkeys(each.name for each in layers)))
        self.report(NO_GRADIENT, place, f"No gradient reaches {names}. {why}")


def _is_container_or_readers(module: Any) -> bool:
    return type(module).__module__.startswith("torch.nn.") or is_readers(type(module))
