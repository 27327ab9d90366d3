"""A learning rate that collapses, and a scheduler that steps before its optimizer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..check import Check, Rule
from ..notes import Notes
from ..places import Place, current_place

EVERY_BATCH = Rule("schedule-collapses", "scheduler-step-order#every-batch-or-every-epoch")
TOO_STEEP = Rule("schedule-too-steep", "change-learning-rate#too-steep")
PAST_T_MAX = Rule("schedule-past-t-max", "change-learning-rate#past-t-max")
STEPS_FIRST = Rule("scheduler-before-optimizer", "scheduler-step-order#wrong-order")

_WARNING = "Detected call of `lr_scheduler.step()` before `optimizer.step()`"
_FEWEST_LOW_STEPS = 10


@dataclass
class _Rates:
    """One optimizer's learning rates. It counts the steps that were under a part of the peak."""

    steps: int = 0
    peak: float = 0.0
    is_rising: bool = False
    first_low: float = 0.0
    under_hundredth: int = 0
    under_thousandth: int = 0
    # The scheduler that was stepped last, its line, and how often one was stepped.
    scheduler: str = ""
    place: Place | None = None
    scheduler_steps: int = 0
    is_judged: bool = False


class Schedule(Check):
    """A sound schedule also ends low. One that has collapsed is low for most of the run."""

    subject = "the learning rate"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._rates: Notes[_Rates] = Notes()
        # The line of a scheduler's step that came before any optimizer's.
        self._early: Place | None = None

    def any_step(self, optimizer: Any) -> None:
        values = [group.get("lr") for group in optimizer.param_groups]
        if not all(isinstance(each, (int, float)) for each in values):
            return  # reading a tensor would make a GPU wait
        self.has_looked = True
        rates, rate = self._rates.get(optimizer), max(values)
        if rates is None:
            self._rates[optimizer] = rates = _Rates()
        # A search for the best rate goes up until the loss explodes, and the real run starts low.
        is_new_run = rates.is_rising and rate < rates.peak / 50
        rates.is_rising = rate > rates.peak > 0
        if rate > rates.peak or is_new_run:
            rates.peak, rates.under_hundredth, rates.under_thousandth = rate, 0, 0
        rates.steps += 1
        rates.under_hundredth += rate < rates.peak / 99
        rates.under_thousandth += rate < rates.peak / 999
        is_every_batch = rates.scheduler_steps >= rates.steps - 1
        low = rates.under_hundredth if is_every_batch else rates.under_thousandth
        if low == 1 and not rates.is_judged:
            rates.first_low = rate
        if low >= _FEWEST_LOW_STEPS and low > rates.steps / 2 and not rates.is_judged:
            rates.is_judged = True
            if rates.first_low / 4.5 < rate < rates.first_low / 1.2:
                return  # it falls ever more slowly, as 1 / t does
            fall = (
                f"The learning rate fell from {rates.peak:.2g} to {rate:.2g} in {rates.steps} steps"
            )
            message = f"{fall}, and was that small for most of them."
            if is_every_batch:
                message += f" {rates.scheduler} is stepped after every batch."
            rule = EVERY_BATCH if is_every_batch else TOO_STEEP
            self.report(rule, rates.place or current_place(), message)

    def scheduler_stepped(self, scheduler: Any) -> None:
        rates = self._rates.get(scheduler.optimizer)
        if rates is None:
            return  # a scheduler steps once when it is made
        if not rates.scheduler_steps:
            rates.place, rates.scheduler = current_place(), type(scheduler).__name__
            # A line that only winds a resumed schedule forward does not run again.
            if rates.place == self._early:
                message = (
                    "scheduler.step() runs before optimizer.step(), so the first rate is lost."
                )
                self.report(STEPS_FIRST, rates.place, message)
        rates.scheduler_steps += 1
        is_cosine = type(scheduler).__name__ == "CosineAnnealingLR"
        if is_cosine and rates.place and scheduler.last_epoch == 2 * scheduler.T_max:
            message = (
                f"CosineAnnealingLR has T_max={scheduler.T_max}, and was stepped twice as often."
            )
            self.report(PAST_T_MAX, rates.place, f"{message} The rate fell, and has risen again.")

    def warned(self, text: str) -> None:
        # A GradScaler that skips the first step causes the same warning.
        if text.startswith(_WARNING) and not (self.program.uses_grad_scaler or self.program.steps):
            self._early = current_place()
