"""Reads what the processes under `torchwhy run` report, and says what it means."""

import contextlib
import marshal
import re
import signal
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torchwhy.terminal import emphasised

if TYPE_CHECKING:
    from torchwhy.live.facts.report import Report
    from torchwhy.output.failure_reporter import FailureReporter

_POLL_SECONDS = 0.5
# What a shell says of each, which is what the pages list.
_CRASHES = {
    "SIGSEGV": "Segmentation fault",
    "SIGILL": "Illegal instruction",
    "SIGKILL": "Killed",
    "SIGBUS": "Bus error",
    "SIGABRT": "Aborted",
    "SIGFPE": "Floating point exception",
}
_WINDOWS_CRASHES = {0xC0000005: "SIGSEGV", 0xC000001D: "SIGILL"}
# In a traceback: the environment may be at fault, and not the program.
_ENVIRONMENT = re.compile(
    r"^ +(?:import|from) torch(?:vision|audio)?\b|module 'torch\w*' has no attribute"
    r"|Numpy is not available|not compiled with CUDA|no kernel image|NVIDIA driver",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Message:
    # What happened. An exception is `uncaught`, `caught`, or of a `test`, a `thread` or a `worker`.
    # A warning is a `warning` or a `test-warning`.
    kind: str
    # The process's interpreter, and the folder of its script.
    python: str
    folder: str
    report: "Report"


class Reports:
    """This reads the folder. It imports the lookup only once there is something to explain."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._failures: list[Message] = []
        self._caught: list[Report] = []
        self._of_workers: list[Report] = []
        self._test_warnings: list[Report] = []
        self._ended = threading.Event()
        self._follower = threading.Thread(target=self._keep_reading, daemon=True)

    def follow(self) -> None:
        """This explains warnings and threads' failures as they come: a run may last for days."""
        with contextlib.suppress(RuntimeError):  # with no thread to spare, they wait for the end
            self._follower.start()

    def finish(self, status: int) -> None:
        """This explains what is left, once the command has ended with that status."""
        self._ended.set()
        if self._follower.is_alive():
            self._follower.join()
        self._read()
        for report in self._test_warnings:  # pytest too shows its warnings at the end
            say(self._reporter.on_warning(report))
        if status and self._failures:
            self._explain_failures()
        elif self._caught:
            say(self._reporter.on_caught(map(self._with_workers_facts, self._caught)))
        _explain_crash(status)

    @cached_property
    def _reporter(self) -> "FailureReporter":
        from torchwhy.output.failure_reporter import FailureReporter

        return FailureReporter()

    def _keep_reading(self) -> None:
        while not self._ended.wait(_POLL_SECONDS):
            with contextlib.suppress(Exception):
                self._read()

    def _take(self, suffix: str) -> Iterator[dict[str, Any]]:
        """This yields the fields of each such file in the order of writing, and deletes it."""
        for path in sorted(self._folder.glob(f"*{suffix}")):
            fields = marshal.loads(path.read_bytes())
            path.unlink()
            yield fields

    def _read(self) -> None:
        for fields in self._take(".report"):
            from torchwhy.live.facts.report import Report

            fields["report"] = Report(**fields["report"])
            message = Message(**fields)
            if message.kind == "warning":
                say(self._reporter.on_warning(message.report))
            elif message.kind == "test-warning":
                self._test_warnings.append(message.report)
            elif message.kind == "thread":
                say(self._reporter.on_failures([message.report]))
            elif message.kind == "caught":
                self._caught.append(message.report)
            elif message.kind == "worker":
                self._of_workers.append(message.report)
            else:
                self._failures.append(message)

    def _with_workers_facts(self, report: "Report") -> "Report":
        """A worker's error arrives as text, but the worker itself has reported its values."""
        own = next((each for each in self._of_workers if each.text.strip() in report.text), None)
        return replace(own, text=report.text, place=own.place or report.place) if own else report

    def _explain_failures(self) -> None:
        reports = (self._with_workers_facts(message.report) for message in self._failures)
        say(self._reporter.on_failures(reports))
        for message in self._failures:
            if _ENVIRONMENT.search(message.report.text):
                from torchwhy.commands.doctor import checkup, verdict

                say(f"torchwhy is checking the environment of {message.python} ...")
                say(verdict(checkup(message.python, message.folder)))
                return


def explain_unwatched(status: int) -> None:
    if status:
        say("torchwhy could not watch the program, because it cannot write to a temporary folder.")
        _explain_crash(status)


def _explain_crash(status: int) -> None:
    # A shell in between reports a signal as 128 more than its number.
    names = {code: each.name for each in signal.Signals for code in (-each, 128 + each)}
    name = _WINDOWS_CRASHES.get(status) or names.get(status, "")
    if name not in _CRASHES:
        return
    from torchwhy.lookup.explain import explain
    from torchwhy.output.explanation_text import describe

    how = f"by {name}" if status < 0 else f"with exit code {status}, which usually means {name}"
    found = explain(_CRASHES[name])
    page = describe(found) if found.confident else "About crashes: torchwhy show native-crash"
    hint = "" if name == "SIGKILL" else "\n\nIf that was at `import torch`, try: torchwhy doctor"
    say(f"torchwhy: the program ended {how}.\n\n{page}{hint}")


def say(text: str) -> None:
    if text:
        print("\n" + emphasised(text, sys.stderr), file=sys.stderr, flush=True)
