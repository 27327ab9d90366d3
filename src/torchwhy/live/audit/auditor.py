"""Hooks into PyTorch, and decides when to watch closely.

The close watch covers the first steps, and starts again for the first evaluation and a few steps
after it. In between, only the optimizer's step and the first module after it are seen.
"""

from __future__ import annotations

import functools
import os
import sys
import threading
from typing import Any, Callable

from .close_watch import CloseWatch
from .compiled_code import CompiledCode
from .dispatcher import Dispatcher
from .events import Model, Step
from .function_mode import is_compiling
from .method_hooks import MethodHooks
from .places import current_place
from .program import Program, unwrapped
from .tensors import is_recording, parameters_of, torch

OLDEST_TORCH = "2.3"
FIRST_STEPS = 50
STEPS_AFTER_EVALUATION = 5
# The learning rate is followed for this long.
ALL_STEPS = 10_000
# After so many passes without a step, the watch waits for one.
_MAX_PASSES = 200


@functools.lru_cache(None)
def _compiled_code() -> CompiledCode:
    return CompiledCode()


class Auditor:
    """`on_summary` gets what was watched so far, whenever the close watch stops."""

    def __init__(
        self,
        on_finding: Callable[[dict[str, Any]], None],
        on_summary: Callable[[dict[str, Any]], None],
    ) -> None:
        self._on_summary = on_summary
        self._program = Program()
        self._checks = Dispatcher(self._program, on_finding)
        self._watch = CloseWatch(self._program, self._checks, self._guarded)
        # The first thread that calls a model. A function mode belongs to one thread.
        self._thread: int | None = None
        self._steps_left = FIRST_STEPS
        # The optimizers of which a part of the present step was not watched.
        self._partly_seen: set[int] = set()
        self._stepping: Any = None
        self._has_stood_aside = False
        # For each kind of evaluation that was seen: whether the model was in training mode.
        self._evaluations: set[bool] = set()
        self._counts = {"steps": 0, "passes": 0, "evaluation_passes": 0}
        self._module_hooks: list[Any] = []
        self._hooks: list[Any] = []
        self._is_started = False

    def start(self) -> None:
        self._is_started = True
        methods = MethodHooks(self._program, self._checks, self._expect_evaluation)
        self._hooks = methods.install(self._guarded)
        _compiled_code().around = self._around_compiled
        steps = sys.modules["torch.optim.optimizer"]
        self._hooks += [
            steps.register_optimizer_step_pre_hook(self._guarded(self._before_step)),
            steps.register_optimizer_step_post_hook(self._guarded(self._after_step)),
        ]
        self._hook_modules(True)
        if hasattr(os, "register_at_fork"):  # a DataLoader's worker would be watched for good
            os.register_at_fork(after_in_child=self._guarded(self._watch.stop))

    def stop(self) -> None:
        """This takes the audit out of the program."""
        self._is_started = False
        _compiled_code().around = None
        self._hook_modules(False)
        for hook in self._hooks:
            hook.remove()
        self._hooks.clear()
        self._watch.stop()

    def finish(self, has_failed: bool) -> None:
        """The program has ended, so this reports what was waiting for more evidence."""
        if not has_failed:
            self._checks.tell("program_ended")
            self._checks.tell("conclude")
        self.stop()
        self._summarize()

    def between_cells(self, has_failed: bool) -> None:
        """A notebook's next cell may go on with the same step."""
        if has_failed:
            self._stepping = None
            self._watch.forget_running()
            self._watch.come_back()
        self._checks.tell("conclude")
        self._summarize()

    def _guarded(self, function: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: Any, **keywords: Any) -> None:
            if is_compiling() or not self._is_started:
                return
            try:
                if self._thread in (None, threading.get_ident()):
                    function(*arguments, **keywords)
            except Exception as error:  # our failure is never the program's
                self._checks.failures["the rest of the program"] = type(error).__name__
                # Our hooks stay and do nothing, since PyTorch may be looping over them just now.
                self._is_started = False
                self._watch.stop()

        return call

    def _hook_modules(self, is_wanted: bool) -> None:
        hooks = torch.nn.modules.module
        if is_wanted and not self._module_hooks:
            self._module_hooks = [
                hooks.register_module_forward_pre_hook(self._guarded(self._entered)),
                hooks.register_module_forward_hook(self._guarded(self._left), always_call=True),
            ]
        while self._module_hooks and not is_wanted:
            self._module_hooks.pop().remove()

    def _entered(self, module: Any, arguments: tuple[Any, ...]) -> None:
        if self._watch.is_inside_a_call or _is_in_backward():
            return
        if not is_recording():
            self._follow(module, arguments)
        self._watch.allow_fast_path(module)

    def _follow(self, module: Any, arguments: tuple[Any, ...]) -> None:
        if self._program.current is None:
            if torch.utils.data.get_worker_info() or self._is_over():
                self.stop()
                return
            model = self._program.model_of(module)
            if model is None or not self._wants_pass(model, module):
                return
            self._watch.begin_pass(model, module, arguments)
        self._watch.enter(module, arguments)

    def _left(self, module: Any, arguments: Any, result: Any = None) -> None:
        if not self._watch.is_inside_a_call:
            self._watch.leave(module, result)

    def _wants_pass(self, model: Model, module: Any) -> bool:
        """This starts or stops the close watch, as a module is called from outside any other."""
        self._thread = threading.get_ident()
        in_training_mode = unwrapped(module).training
        is_evaluation = not (in_training_mode and torch.is_grad_enabled())
        is_trained = self._program.is_trained(model)
        if is_evaluation and is_trained and in_training_mode not in self._evaluations:
            self._evaluations.add(in_training_mode)
            self._steps_left = max(self._steps_left, STEPS_AFTER_EVALUATION)
        if self._steps_left and len(self._watch.passes) < _MAX_PASSES:
            self._watch.start()
            self._counts["passes"] += 1
            self._counts["evaluation_passes"] += is_evaluation and is_trained
            return True
        # A frozen teacher may run before the model that is trained or evaluated.
        if is_trained or self._watch.is_on:
            self._pause()
        return False

    def _is_over(self) -> bool:
        is_evaluated = False in self._evaluations
        return is_evaluated and not self._steps_left and self._program.steps >= ALL_STEPS

    def _pause(self) -> None:
        self._hook_modules(False)
        if self._watch.is_on:
            self._watch.stop()
            self._partly_seen = {id(each) for each, _ in self._program.optimizers.items()}
            self._summarize()

    def _before_step(self, optimizer: Any, arguments: Any, keywords: Any) -> None:
        if self._stepping is not None or self._watch.is_inside_a_call:
            return  # it is a subclass's call of `super().step()`, or a step inside `backward()`
        self._stepping = optimizer
        if not _has_closure(arguments, keywords):
            self._judge_step(optimizer, has_closure=False)
            self._has_stood_aside = self._watch.stand_aside()

    def _after_step(self, optimizer: Any, arguments: Any, keywords: Any) -> None:
        if self._stepping is not optimizer:
            return
        self._stepping = None
        if self._has_stood_aside:
            self._has_stood_aside = False
            self._watch.come_back()
        elif _has_closure(arguments, keywords):
            self._judge_step(optimizer, has_closure=True)
        self._steps_left = max(0, self._steps_left - 1)
        if self._steps_left:
            self._thread = threading.get_ident()
            self._watch.start()  # the program may have no module
            self._partly_seen.discard(id(optimizer))
        else:
            self._pause()
        self._expect_evaluation()

    def _judge_step(self, optimizer: Any, has_closure: bool) -> None:
        program, watch = self._program, self._watch
        count = program.optimizers.get(optimizer) or 0
        program.optimizers[optimizer] = count + 1
        program.steps += 1
        self._checks.tell("any_step", optimizer)
        if watch.is_on or not count:
            parameters = parameters_of(optimizer)
            program.optimized.update(map(id, parameters))
            program.stepped.update(map(id, parameters))
        if watch.is_on and not is_recording():
            self._counts["steps"] += 1
            if id(optimizer) not in self._partly_seen:
                step = Step(optimizer, parameters, current_place(), watch.passes, has_closure)
                self._checks.tell("step", step)
            watch.end_step()

    def _expect_evaluation(self) -> None:
        """The next call of a trained model shows whether it is one, and then the hooks go again."""
        if False not in self._evaluations or self._steps_left or self._is_over():
            self._hook_modules(True)

    def _around_compiled(self, module: Any, given: Any, call: Callable[[], Any]) -> Any:
        if self._thread not in (None, threading.get_ident()):
            return call()
        self._program.has_compiled_code = True
        if module is not None and self._module_hooks:
            self._guarded(self._entered)(module, given)
        # The step's hooks stay: older releases compile a step again whenever its hooks change.
        had_modules = bool(self._module_hooks)
        self._hook_modules(False)
        result = None
        try:
            with self._watch.aside():
                result = call()
            return result
        finally:
            self._hook_modules(had_modules and self._is_started)
            if module is not None:
                self._guarded(self._left)(module, given, result)

    def _summarize(self) -> None:
        checks = self._checks.checks
        self._on_summary(
            {
                **self._counts,
                "checked": [each.subject for each in checks if each.has_looked],
                "unchecked": [each.subject for each in checks if not each.has_looked],
                "failures": dict(self._checks.failures),
                "has_compiled_code": self._program.has_compiled_code,
            }
        )


def _has_closure(arguments: Any, keywords: Any) -> bool:
    return any(map(callable, (*arguments[1:], *keywords.values())))


def _is_in_backward() -> bool:
    return bool(torch._C._current_graph_task_id() != -1)
