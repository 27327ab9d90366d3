"""Hooks that wait for the program to import a module, since we must not import it ourselves."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `run` loads this file before the program, which may have its own typing.py
if TYPE_CHECKING:
    from typing import Any, Callable

    # For a module and a name in it: a function that gets the module once it has that name.
    Waiting = dict[tuple[str, str], Callable[[Any], object]]


def install_ready(waiting: Waiting) -> None:
    """This calls each function whose turn has come, and takes it out of the dictionary."""
    for module, name in list(waiting):
        is_ready = name in getattr(sys.modules.get(module), "__dict__", ())
        if is_ready and (install := waiting.pop((module, name), None)):
            try:
                install(sys.modules[module])
            except Exception:
                continue  # our failure must not fail the program's import
