"""Follows the few methods that PyTorch has no hook for, such as `load_state_dict`."""

from __future__ import annotations

import sys
from typing import Any, Callable

from ..hooks.hook import Hook
from .dispatcher import Dispatcher
from .notes import Notes
from .places import current_place, is_ours
from .program import Program
from .tensors import layers_of, torch


class MethodHooks:
    """`expect_evaluation` is called when the program does what it would before an evaluation."""

    def __init__(
        self, program: Program, checks: Dispatcher, expect_evaluation: Callable[[], None]
    ) -> None:
        self._program, self._checks, self._expect_evaluation = program, checks, expect_evaluation

    def install(self, guard: Callable[..., Any]) -> list[Hook]:
        module, schedulers = torch.nn.Module, torch.optim.lr_scheduler
        methods = (
            (torch.optim.Optimizer, "add_param_group", self._given_parameters),
            (module, "load_state_dict", self._loaded),
            (module, "state_dict", self._state_taken),
            (torch, "load", self._file_loaded),
            (module, "__setstate__", self._copied),
            (module, "train", self._mode_set),
            (torch.utils.data.DataLoader, "__iter__", self._loader_started),
            (torch.amp.GradScaler, "scale", self._scaled),
            (schedulers.LRScheduler, "step", self._scheduler_stepped),
            (schedulers.ReduceLROnPlateau, "step", self._scheduler_stepped),
        )
        hooks = [Hook(owner, name, guard(after)) for owner, name, after in methods]
        hooks.append(Hook(torch.utils, "swap_tensors", before=self._swapping))
        return [*hooks, Hook(sys.modules["warnings"], "_showwarnmsg", before=self._warned)]

    def _given_parameters(self, optimizer: Any, *_: Any, **__: Any) -> None:
        self._program.optimizers.setdefault(optimizer, 0)
        self._program.optimized.update(map(id, optimizer.param_groups[-1]["params"]))

    def _loaded(
        self, module: Any, state_dict: Any, strict: Any = True, assign: Any = False
    ) -> None:
        for layer in layers_of(module):
            self._program.loaded[layer] = None
        self._checks.tell("state_loaded", module, state_dict, assign)

    def _state_taken(self, module: Any, *arguments: Any, **keywords: Any) -> None:
        if not (arguments or keywords):  # or else it is a part of a larger module's
            self._checks.tell("state_taken", module)

    def _file_loaded(self, *_: Any, **__: Any) -> None:
        self._program.has_loaded_a_file = True

    def _copied(self, module: Any, *_: Any) -> None:
        self._program.loaded[module] = None

    def _mode_set(self, module: Any, mode: bool = True) -> None:
        if not mode and module._modules:
            code = current_place().code
            self._program.is_eval_readers[module] = "eval" in code or "train(" in code
        if not mode:
            self._expect_evaluation()

    def _loader_started(self, loader: Any) -> None:
        self._program.batch_size = loader.batch_size
        self._expect_evaluation()

    def _scaled(self, scaler: Any, *_: Any, **__: Any) -> None:
        self._program.uses_grad_scaler |= scaler.is_enabled()

    def _scheduler_stepped(self, scheduler: Any, *_: Any, **__: Any) -> None:
        self._checks.tell("scheduler_stepped", scheduler)

    def _warned(self, warning: Any) -> None:
        """A warning names the line that called PyTorch, which must not be one of ours."""
        if is_ours(warning.filename):
            warning.filename, warning.lineno, _ = current_place()
        self._checks.tell("warned", str(warning.message))

    def _swapping(self, *tensors: Any) -> None:
        """PyTorch refuses to swap a tensor that has a weak reference."""
        for each in tensors:
            Notes.forget_everywhere(each)
