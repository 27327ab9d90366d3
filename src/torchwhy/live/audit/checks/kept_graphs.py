"""Autograd graphs that stay in memory, as after `total += loss`."""

from __future__ import annotations

import gc
from typing import Any

from ..check import Check, Rule
from ..events import Call, Pass, Step
from ..notes import Notes
from ..places import Place

KEPT = Rule("graph-kept", "memory-leak#training-loss")
KEPT_IN_EVALUATION = Rule("graph-kept-in-evaluation", "memory-leak#graph")

# A program may hold the last few losses by accident, as in a variable or a queue.
_STEPS = 8
_EVALUATION_PASSES = 4


class _Token:
    """It is stored in a node of the graph, and so lives exactly as long as that node."""


class KeptGraphs(Check):
    subject = "graphs that stay in memory"
    calls = ("add",)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._alive: Notes[Pass] = Notes()
        # The line that adds the results of several passes.
        self._adding: Place | None = None
        self._evaluated: list[Pass] = []
        self._is_done = False

    def pass_ended(self, run: Pass, results: list[Any]) -> None:
        node = next((each.grad_fn for each in results if each.grad_fn is not None), None)
        if node is None or self._is_done:
            return
        self.has_looked = True
        node.metadata["torchwhy.token"] = token = _Token()
        self._alive[token] = run
        if not run.in_training_mode and not self._evaluated:
            alike = [each for _, each in self._alive.items() if each.place == run.place]
            # One pass may only be waiting for the next, as the steps of a decoder do.
            is_fed_back = len(self.program.sources.get(results[0]) or ()) > 1
            if len(alike) >= _EVALUATION_PASSES and not is_fed_back:
                self._evaluated = alike

    def called(self, call: Call) -> None:
        if call.result is not None and call.result.requires_grad and not self.program.current:
            runs = call.sources
            if len({run.steps_before for run in runs}) > 1 or len(runs) >= _EVALUATION_PASSES:
                self._adding = call.place

    def step(self, step: Step) -> None:
        self._check_evaluation()
        if self._is_done or len(self._trained_steps()) < _STEPS:
            return
        gc.collect()  # Python might have freed them a moment later
        kept = self._trained_steps()
        self._is_done = True
        if len(kept) >= _STEPS:
            run = kept[max(kept)]
            message = f"The graphs of the last {len(kept)} steps are still in memory."
            self.report(KEPT, self._adding or run.place, f"{message} {self._why(run)}")

    def program_ended(self) -> None:
        self._check_evaluation()

    def _trained_steps(self) -> dict[int, Pass]:
        return {run.steps_before: run for _, run in self._alive.items() if run.is_trained_on}

    def _check_evaluation(self) -> None:
        runs, self._evaluated = self._evaluated, []
        if runs and self._adding and not any(run.is_trained_on for run in runs):
            message = f"{runs[0].model.name} is evaluated without no_grad, and its graphs pile up."
            self.report(KEPT_IN_EVALUATION, self._adding, f"{message} {self._why(runs[0])}")

    def _why(self, run: Pass) -> str:
        if self._adding:
            return "This line adds a tensor that has its graph to a total."
        return f"Something keeps {run.model.name}'s result or the loss, without item() or detach()."
