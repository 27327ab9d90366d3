"""Audits one process under `torchwhy audit`, from its `import torch` to its end."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
from typing import Any, Callable

from .auditor import OLDEST_TORCH, Auditor
from .tensors import torch


def audit_this_process(leave: Callable[[dict[str, Any], str], None]) -> None:
    """`leave` writes a file with that suffix, which `commands/audit.py` reads."""

    def send(suffix: str, fields: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):  # the folder is gone if we outlive the command
            leave(fields, suffix)

    if torch.__version__ < OLDEST_TORCH:
        send(".summary", {"process": os.getpid(), "old_torch": str(torch.__version__)})
        return
    auditor = Auditor(
        lambda finding: send(".finding", finding),
        lambda summary: send(".summary", {"process": os.getpid(), **summary}),
    )

    def finish() -> None:
        with contextlib.suppress(Exception):
            auditor.finish(has_failed=hasattr(sys, "last_value"))

    def finish_after_fork(_: Any) -> None:
        """A process that `multiprocessing` has forked ends without `atexit`."""
        sys.modules["multiprocessing.util"].Finalize(None, finish, exitpriority=0)

    atexit.register(finish)
    if util := sys.modules.get("multiprocessing.util"):
        util.register_after_fork(auditor, finish_after_fork)
    auditor.start()
