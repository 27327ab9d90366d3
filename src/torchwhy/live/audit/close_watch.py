"""Follows every module and every function that the program calls, which slows it a little."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Any, Callable, Iterator

from .dispatcher import Dispatcher
from .events import Call, Model, Pass
from .fast_paths import catch_direct_calls, has_fast_path, release_direct_calls
from .function_mode import FunctionMode
from .places import current_place
from .program import Program, unwrapped
from .tensors import is_recording, tensors_in, torch

_SPELLINGS = {"iadd": "add", "radd": "add", "isub": "sub", "rsub": "sub", "truediv": "div"}
# These make many calls, which no check needs.
_HOUSEKEEPING = re.compile(
    r"/torch/(optim/|utils/(data/|_foreach)|nn/(utils/clip_grad|modules/module)\.py)"
    r"|/torchvision/transforms/"
)


class CloseWatch:
    def __init__(self, program: Program, checks: Dispatcher, guard: Callable[..., Any]) -> None:
        self._program, self._checks = program, checks
        self._mode = FunctionMode(guard(self._before_backward), guard(self._called))
        # The module for which the mode has been taken away, if any.
        self._fast_layer: Any = None
        self._backward: Call | None = None
        # The file that is reading gradients, and the ids of the parameters that it has read.
        self._reading: tuple[str, set[int]] = ("", set())
        self.is_on = False
        # Those since the last step.
        self.passes: list[Pass] = []

    def start(self) -> None:
        if not self.is_on:
            self.is_on = True
            self._attach()

    def stop(self) -> None:
        if self.is_on:
            self.is_on = False
            self._detach()
            self.forget_running()
            self._program.sources.clear()
            self._checks.tell("paused")
            self.end_step()

    def forget_running(self) -> None:
        """Ctrl-C leaves modules without telling their hooks."""
        self._fast_layer = self._program.current = None
        self._program.running.clear()

    def stand_aside(self) -> bool:
        """This returns whether the mode was listening. If so, call `come_back` afterwards."""
        was_listening = self._mode.is_listening
        if was_listening:
            self._detach()
        return was_listening

    def come_back(self) -> None:
        if self.is_on and not self._mode.is_listening:
            self._attach()

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        was_listening = self.stand_aside()
        try:
            yield
        finally:
            if was_listening:
                self.come_back()

    def _attach(self) -> None:
        self._mode.attach()
        catch_direct_calls(self.aside)

    def _detach(self) -> None:
        self._mode.detach()
        release_direct_calls()

    @property
    def is_inside_a_call(self) -> bool:
        """A checkpointed layer, for example, runs again inside `backward()`."""
        return self.is_on and self._fast_layer is None and not self._mode.is_listening

    def enter(self, module: Any, arguments: tuple[Any, ...]) -> None:
        self._program.running.append(module)
        self._checks.tell("layer_entered", module, arguments)

    def allow_fast_path(self, module: Any) -> None:
        if has_fast_path(module) and self.stand_aside():
            self._fast_layer = module

    def leave(self, module: Any, result: Any) -> None:
        if module is self._fast_layer:
            self._fast_layer = None
            self.come_back()
        program = self._program
        if not (program.running and program.running[-1] is module and program.current):
            return
        program.running.pop()
        if not program.running:
            run, program.current = program.current, None
            with torch._C.DisableTorchFunction():
                results = list(tensors_in(result))
                run.output_shape = tuple(results[0].shape) if results else ()
                for each in results:
                    program.sources[each] = (program.sources.get(each) or frozenset()) | {run}
            self._checks.tell("pass_ended", run, results)

    def begin_pass(self, model: Model, module: Any, arguments: tuple[Any, ...]) -> None:
        program = self._program
        with torch._C.DisableTorchFunction():
            given = next(tensors_in(arguments), None)
            shape = () if given is None else tuple(given.shape)
        inner = unwrapped(module)
        has_grad = torch.is_grad_enabled()
        run = Pass(model, current_place(), has_grad, inner.training, program.steps, shape)
        program.current = run
        self.passes.append(run)
        self._checks.tell("pass_started", run, inner, given)

    def _called(self, name: str, arguments: Any, keywords: Any, result: Any, file: str) -> None:
        if name == "grad" and len(arguments) == 1 and not keywords:
            self._gradient_read(arguments[0], file)
        elif _is_housekeeping(file):
            return
        elif name == "backward":
            call, self._backward = self._backward, None
            if call:
                self._checks.tell("after_backward", call)
        elif not is_recording():
            with torch._C.DisableTorchFunction():
                call = self._call(name, arguments, keywords)
                call.results = list(tensors_in(result, 1))
                for each in call.results if call.sources else ():
                    self._program.sources[each] = call.sources
            for run in call.sources:
                run.is_used = True
            self._checks.tell_call(call)

    def _gradient_read(self, parameter: Any, file: str) -> None:
        """One loop over the parameters is one event."""
        if self._reading[0] == file:
            self._reading[1].add(id(parameter))
            return
        self._reading = (file, {id(parameter)})
        is_clipping = file.endswith("clip_grad.py")
        if is_clipping or not _is_housekeeping(file):
            self._checks.tell("gradients_read", parameter, self._reading[1], is_clipping)

    def end_step(self) -> None:
        self.passes, self._reading = [], ("", set())

    def _before_backward(self, name: str, arguments: Any, keywords: Any) -> None:
        self._reading = ("", set())
        with torch._C.DisableTorchFunction():
            call = self._call(name, arguments, keywords)
        if call.tensors and not is_recording():
            for run in call.sources:
                run.is_trained_on = True
            self._backward = call
            self._checks.tell("before_backward", call)

    def _call(self, name: str, arguments: Any, keywords: Any) -> Call:
        name = name.strip("_")
        tensors = list(tensors_in((*arguments, *keywords.values())))
        call = Call(_SPELLINGS.get(name, name), arguments, keywords, tensors)
        for each in tensors:
            call.sources |= self._program.sources.get(each) or frozenset()
        return call


@functools.lru_cache(None)
def _is_housekeeping(file: str) -> bool:
    return bool(_HOUSEKEEPING.search(file.replace("\\", "/")))
