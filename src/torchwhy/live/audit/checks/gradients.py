"""The order of `zero_grad()`, `backward()` and `step()`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..check import Check, Rule
from ..events import Call, Step
from ..notes import Notes
from ..places import Place
from ..tensors import fingerprint, gradient, is_nonzero, is_plain, parameters_of

NEVER_CLEARED = Rule("no-zero-grad", "why-zero-grad#the-fix-clear-once-per-update")
CLEARED_BEFORE_STEP = Rule("zero-grad-before-step", "why-zero-grad#before-step")
ACCUMULATION_CLEARED = Rule("accumulation-cleared", "gradient-accumulation#slips")
NO_BACKWARD = Rule("no-backward", "weights-not-updating#no-backward")
NO_STEP = Rule("no-step", "weights-not-updating#no-step")
STALE_OPTIMIZER = Rule("stale-optimizer", "weights-not-updating#stale-optimizer")
LOSS_CUT_OFF = Rule("loss-cut-off", "weights-not-updating#new-loss-tensor")
ZERO_GRADIENT = Rule("zero-gradient", "weights-not-updating#zero-gradient")

# A mistake must show in this many steps. One that stops learning must show from the first.
_STEPS = 3


@dataclass
class _Backward:
    place: Place
    versions_before: dict[int, int]
    # Whether the optimizer's parameters had a gradient that is not zero, before it and after it.
    had_gradient: bool
    has_gradient: bool = False
    # Whether it added to a `.grad` that was there. A program may assign the gradients itself.
    has_added: bool = False
    # Whether any of them has a `.grad` after it.
    has_reached: bool = False


@dataclass
class _Log:
    """What happened to one optimizer's gradients."""

    # Those since its last step.
    backwards: list[_Backward] = field(default_factory=list)
    # Whether its last step used a gradient, and whether any has.
    had_gradient: bool = False
    has_learned: bool = False
    # What was wrong with each of its last steps.
    rules: list[Rule | None] = field(default_factory=list)


class Gradients(Check):
    subject = "the order of zero_grad, backward and step"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._logs: Notes[_Log] = Notes()
        self._is_gradient_read = False
        # Until the first step: each backward's line, and a reached weight's fingerprint.
        self._before_any_step: list[tuple[Place, float]] = []

    def before_backward(self, call: Call) -> None:
        for optimizer, _ in self.program.optimizers.items():
            parameters = parameters_of(optimizer)
            backward = _Backward(call.place, _versions(parameters), _has_gradient(parameters))
            self._logs.setdefault(optimizer, _Log()).backwards.append(backward)

    def after_backward(self, call: Call) -> None:
        for optimizer, log in self._logs.items():
            parameters = parameters_of(optimizer)
            for last in log.backwards[-1:]:
                last.has_gradient = _has_gradient(parameters)
                now = _versions(parameters) if last.versions_before else {}
                last.has_added = any(now.get(k, v) != v for k, v in last.versions_before.items())
                reached = next((each for each in parameters if gradient(each) is not None), None)
                last.has_reached = reached is not None
                is_training = all(run.in_training_mode for run in call.sources)
                if is_plain(reached) and is_training and not self.program.steps:
                    self._before_any_step.append((call.place, fingerprint(reached)))

    def program_ended(self) -> None:
        """Until the end, a program may only be accumulating."""
        seen, program = self._before_any_step, self.program
        is_unchanged = len(seen) >= _STEPS and len(set(seen)) == 1
        if is_unchanged and not (program.steps or program.uses_grad_scaler):
            message = "backward() ran in a loop, but the optimizer's step() was never called."
            self.report(NO_STEP, seen[0][0], f"{message} The weights did not change.")

    def gradients_read(self, first: Any, ids: set[int], is_clipping: bool) -> None:
        self._is_gradient_read |= not is_clipping

    def paused(self) -> None:
        for _, log in self._logs.items():
            log.backwards, log.had_gradient = [], False

    def step(self, step: Step) -> None:
        self.has_looked = True
        log = self._logs.setdefault(step.optimizer, _Log())
        has_gradient = _has_gradient(step.parameters)
        log.has_learned |= has_gradient
        if has_gradient:
            rule, message = self._with_gradient(step, log)
        else:
            rule, message = (None, "") if log.has_learned else self._without_gradient(step, log)
        log.rules = [*log.rules, rule][-_STEPS:]
        # The first step cannot show old gradients, nor can the last one of a short accumulation.
        needed = _STEPS - 1 if rule in (NEVER_CLEARED, ACCUMULATION_CLEARED) else _STEPS
        if rule and log.rules[-needed:] == [rule] * needed:
            is_at_backward = rule in (LOSS_CUT_OFF, ACCUMULATION_CLEARED)
            self.report(rule, log.backwards[-1].place if is_at_backward else step.place, message)
        log.backwards, log.had_gradient = [], has_gradient
        self._is_gradient_read = False

    def _with_gradient(self, step: Step, log: _Log) -> tuple[Rule | None, str]:
        backwards = log.backwards
        is_added = any(each.has_added for each in backwards)
        if log.had_gradient and is_added and all(each.had_gradient for each in backwards):
            message = f"{step.name} used gradients that still held those of the step before."
            return NEVER_CLEARED, f"{message} Nothing cleared them in between."
        is_one_loop = len(backwards) > 1 and len({each.place for each in backwards}) == 1
        are_lost = all(each.has_gradient and not each.had_gradient for each in backwards)
        # A GradScaler skips steps, LBFGS tries several points, and a program may keep copies.
        is_meant = self.program.uses_grad_scaler or self._is_gradient_read or step.has_closure
        if is_one_loop and are_lost and not is_meant and len(self._logs) == 1:
            count = f"backward() ran {len(backwards)} times for one {step.name}"
            return ACCUMULATION_CLEARED, f"{count}, but all gradients except the last were cleared."
        return None, ""

    def _without_gradient(self, step: Step, log: _Log) -> tuple[Rule | None, str]:
        if not any(each.has_grad for each in step.passes):
            return None, ""
        if not any(each.requires_grad for each in step.parameters):
            return None, ""  # frozen for now
        nothing = f"{step.name} had no gradients to use"
        if not log.backwards:
            return NO_BACKWARD, f"{nothing}, because backward() was not called before it."
        last = log.backwards[-1]
        if last.has_gradient:
            why = f"They were cleared after backward() at {last.place}."
            return CLEARED_BEFORE_STEP, f"{nothing}. {why}"
        if last.has_reached:
            if len(self._logs) > 1:
                return None, ""  # its part of the loss may have the weight 0 for now
            return ZERO_GRADIENT, f"Every gradient that {step.name} used was exactly zero."
        trainable = {id(each) for each in step.parameters if each.requires_grad}
        models = [each.model for each in step.passes]
        if reached := next((each for each in models if each.parameters & trainable), None):
            if len(self._logs) > 1:
                return None, ""  # its part of the loss may start later
            return LOSS_CUT_OFF, f"backward() did not reach {reached.name}, so {nothing}."
        of_others = self.program.optimized - set(map(id, step.parameters))
        if any(each.parameters & of_others for each in models):
            return None, ""  # it belongs to a model that has not run yet
        return STALE_OPTIMIZER, f"{nothing}. What it trains is not in this {models[-1].name}."


def _has_gradient(parameters: list[Any]) -> bool:
    return any(is_nonzero(gradient(each)) for each in reversed(parameters))


def _versions(parameters: list[Any]) -> dict[int, int]:
    """PyTorch counts the changes in place of each tensor."""
    return {id(each): each._version for each in map(gradient, parameters) if each is not None}
