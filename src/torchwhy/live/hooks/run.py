"""Under `torchwhy run`, each Python process leaves a file for each failure or warning.

This file is loaded before the program, so it imports only what is built into Python.
"""

from __future__ import annotations

import atexit
import marshal
import os
import sys
import time

from .caught import watch_caught
from .children import watch_children
from .private_imports import PrivateImports, unload_shadowing_modules
from .threads_and_warnings import watch_recompiling, watch_threads, watch_warnings
from .waiting import install_ready

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .waiting import Waiting

# A suite in which everything fails should not be slowed by us.
_MAX_REPORTS = 300
# `torchwhy audit` puts a file of this name into the folder.
AUDIT_REQUEST = "audit"
_imports = PrivateImports()
_folder = ""
_count = 0
_numbers = iter(range(sys.maxsize))


def start(folder: str) -> None:
    global _folder
    _folder = folder
    atexit.register(_report_uncaught)
    watch_threads(lambda error: report("thread", error))
    sys.meta_path[:0] = [_imports, _ImportWatcher()]


def report(kind: str, subject: BaseException | str) -> None:
    """`Message.kind` lists the kinds. The subject of a warning is its text."""
    global _count
    _count += 1
    try:
        if _count <= _MAX_REPORTS:
            _imports.call(lambda: _write(kind, subject))
    except Exception:
        pass  # our failure is never the program's


def _write(kind: str, subject: BaseException | str) -> None:
    """This writes the fields of a `Message`, which `commands/run_reports.py` reads."""
    if kind == "uncaught":  # the program has ended
        unload_shadowing_modules()
    from ..facts.report import error_report, warning_report

    found = warning_report(subject) if isinstance(subject, str) else error_report(subject)
    folder = os.path.abspath(sys.path[0] if sys.path else "")
    message = {"kind": kind, "python": sys.executable, "folder": folder, "report": vars(found)}
    _leave(message, ".report")


def _leave(fields: dict[str, Any], suffix: str) -> None:
    path = os.path.join(_folder, f"{time.time_ns():020}-{os.getpid()}-{next(_numbers)}")
    with open(path, "wb") as file:
        marshal.dump(fields, file, 4)  # a format that every Python since 3.4 reads
    os.replace(path, path + suffix)


def _start_audit() -> None:
    def start() -> None:
        from ..audit.process import audit_this_process

        audit_this_process(_leave)

    try:
        _imports.call(start)
        # The compiler imports the module of any function that it reads.
        sys.modules.update(_imports.our_modules)
    except Exception:
        pass  # the program runs unwatched, and `audit` says that it saw nothing


def _report_uncaught() -> None:
    error = getattr(sys, "last_value", None)
    if isinstance(error, Exception):
        report("uncaught", error)


class _ImportWatcher:
    """This finds no module. It sees the program import PyTorch or a test runner, and hooks in."""

    def __init__(self) -> None:
        # These also wait for PyTorch.
        self._waiting: Waiting = {
            ("warnings", "_showwarnmsg"): lambda _: watch_warnings(_report_warning),
            ("traceback", "format_exc"): lambda _: watch_caught(report),
            ("torch._dynamo.convert_frame", "log"): lambda _: watch_recompiling(_report_warning),
        }
        if os.path.exists(os.path.join(_folder, AUDIT_REQUEST)):
            self._waiting["torch", "compile"] = lambda _: _start_audit()
        if "TORCHWHY_RUN" not in os.environ:  # or else every child inherits it
            self._waiting.update(_CHILD_HOOKS)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name == "_pytest.setupplan":  # loaded just before pytest reads this variable
            sys.modules.update(_imports.our_modules)
            plugins = [os.environ.get("PYTEST_PLUGINS"), f"{__package__}.pytest_plugin"]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
        elif name == "unittest.main":
            result = getattr(sys.modules.get("unittest.result"), "TestResult", None)
            if result:
                _watch_unittest(result)
        elif name.partition(".")[0] == "torch":
            install_ready(self._waiting)


def _report_warning(text: str) -> None:
    report("warning", text)


_CHILD_HOOKS: Waiting = {
    ("os", "execv"): lambda module: watch_children(module, "execv", _folder, 1),
    ("subprocess", "Popen"): lambda module: watch_children(
        module.Popen, "_execute_child", _folder, 1, 7
    ),
    ("multiprocessing.util", "spawnv_passfds"): lambda module: watch_children(
        module, "spawnv_passfds", _folder, 1
    ),
}


def _watch_unittest(result: Any) -> None:
    add_error = result.addError

    def add_and_report(self: Any, test: Any, err: Any) -> None:
        report("test", err[1])  # first, since unittest cuts the traceback
        add_error(self, test, err)

    result.addError = add_and_report
