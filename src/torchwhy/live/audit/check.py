"""A check listens to what the program does, and reports the mistakes of its rules."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, ClassVar

from .events import Call, Pass, Step
from .places import Place
from .program import Program


@dataclass(frozen=True)
class Rule:
    name: str
    # As `slug#id`. The tests require that its mistake is found, and that its edit is not.
    section: str


class Check:
    """A subclass defines the events that it needs. It may read tensors, and never changes one."""

    # What it looks at, as the reader is told when nothing is found.
    subject: ClassVar[str]
    # The names for which `called` is called. None means all.
    calls: ClassVar[tuple[str, ...] | None] = ()

    def __init__(self, program: Program, report: Callable[[Rule, Place, str], None]) -> None:
        self.program, self.report = program, report
        # The check sets this once the program has done something that it can judge.
        self.has_looked = False

    def called(self, call: Call) -> None:
        """A function of PyTorch's has returned."""

    def layer_entered(self, layer: Any, arguments: tuple[Any, ...]) -> None:
        """A module is about to run, as part of `program.current`. It may be the model itself."""

    def pass_started(self, run: Pass, model: Any, given: Any) -> None:
        """`given` is the model's first tensor, or None."""

    def pass_ended(self, run: Pass, results: list[Any]) -> None:
        """`results` are the tensors that the model returned."""

    def before_backward(self, call: Call) -> None:
        """`call.tensors[0]` is the loss."""

    def after_backward(self, call: Call) -> None:
        pass

    def gradients_read(self, first: Any, ids: set[int], is_clipping: bool) -> None:
        """The program or PyTorch's clipping reads `.grad`. `ids` grows as it reads more."""

    def step(self, step: Step) -> None:
        """All that happened since this optimizer's last step was watched."""

    def any_step(self, optimizer: Any) -> None:
        """This is called long after the first steps too, so it must take next to no time."""

    def scheduler_stepped(self, scheduler: Any) -> None:
        """This is called long after the first steps too."""

    def state_taken(self, module: Any) -> None:
        """`state_dict` has returned."""

    def state_loaded(self, module: Any, state: Any, assigns: bool) -> None:
        """`load_state_dict` has returned."""

    def warned(self, text: str) -> None:
        pass

    def paused(self) -> None:
        """The close watch has stopped. What was seen of an unfinished step proves nothing."""

    def program_ended(self) -> None:
        """The program has ended without an error, so nothing more can happen."""

    def conclude(self) -> None:
        """The program or a notebook's cell has ended, and the reader is waiting for findings."""
