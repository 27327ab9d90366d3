"""The IPython and Jupyter extension."""

import contextlib
import sys
from typing import Any
from weakref import WeakKeyDictionary

from torchwhy.live.facts.report import error_report, warning_report
from torchwhy.live.hooks.threads_and_warnings import watch_threads, watch_warnings
from torchwhy.output.failure_reporter import FailureReporter
from torchwhy.output.notebook_audit import NotebookAudit
from torchwhy.terminal import emphasised

_UNKNOWN = object()


class _Extension:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._reporter = FailureReporter()
        self._audit: NotebookAudit | None = None
        # The last error that IPython had shown when the running cell began.
        self._earlier = _UNKNOWN
        self.hooks = [watch_threads(self._failed), watch_warnings(self._warned)]
        self.events = {"pre_run_cell": self._before_cell, "post_run_cell": self._after_cell}

    def audit(self, line: str) -> None:
        """`%audit` watches the next training for silent mistakes. `%audit off` stops that."""
        if line.strip() not in ("", "off"):
            _print("torchwhy: write `%audit` or `%audit off`, on a line of its own.")
            return
        if self._audit:
            self._audit.stop()
        is_wanted, on_found = not line.strip(), self._reporter.leave_warnings_of
        self._audit = NotebookAudit(self._shell, _print, on_found) if is_wanted else None

    def _before_cell(self, info: Any = None) -> None:
        self._earlier = getattr(sys, "last_value", None)
        self._reporter.forget_failures()

    def _after_cell(self, result: Any) -> None:
        # %run, and %%time in older releases, show a traceback and let the cell succeed.
        shown = getattr(sys, "last_value", None)
        is_new = self._earlier is not _UNKNOWN and shown is not self._earlier
        error = getattr(result, "error_in_exec", None)
        error = shown if error is None and is_new else error
        self._earlier = _UNKNOWN  # and it no longer keeps that error's tensors alive
        if isinstance(error, Exception):
            self._failed(error)
        if self._audit:
            with contextlib.suppress(Exception):
                self._audit.after_cell(has_failed=error is not None)

    def _failed(self, error: BaseException) -> None:
        with contextlib.suppress(Exception):  # a second traceback would only bury the reader's own
            _print(self._reporter.on_failures([error_report(error)]))

    def _warned(self, text: str) -> None:
        _print(self._reporter.on_warning(warning_report(text)))


_loaded: "WeakKeyDictionary[Any, _Extension]" = WeakKeyDictionary()


def _print(text: str) -> None:
    if text:
        print("\n" + emphasised(text, sys.stdout))


def load(shell: Any) -> None:
    unload(shell)
    _loaded[shell] = extension = _Extension(shell)
    shell.register_magic_function(extension.audit, magic_name="audit")
    for name, handler in extension.events.items():
        shell.events.register(name, handler)


def unload(shell: Any) -> None:
    if extension := _loaded.pop(shell, None):
        extension.audit("off")
        shell.magics_manager.magics["line"].pop("audit", None)
        for hook in extension.hooks:
            hook.remove()
        for name, handler in extension.events.items():
            shell.events.unregister(name, handler)
