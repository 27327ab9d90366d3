"""Passes our variables to a Python that a script starts, as it does for its ranks or workers.

The script's own environment does not have them, and each such child takes them out again.
"""

from __future__ import annotations

import os
import sys

from .hook import hide_our_frame, put_in_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Mapping

_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
# With one of these, Python would not run our `sitecustomize`, which removes the variables.
_ISOLATING = ("-I", "-E", "-S")


def variables(env: Mapping[str, str], folder: str, is_script: bool) -> dict[str, str]:
    """This returns what our `sitecustomize` reads, for a process that would have had `env`."""
    original = env.get("PYTHONPATH")
    ours = {
        "PYTHONPATH": os.pathsep.join(filter(None, [_STARTUP, original])),
        "TORCHWHY_RUN": folder,
    }
    if is_script:
        ours["TORCHWHY_RUN_IS_SCRIPT"] = "1"
        if original is not None:
            ours["TORCHWHY_RUN_PYTHONPATH"] = original
    return ours


def watch_children(owner: Any, name: str, folder: str, command_at: int, env_at: int = 0) -> None:
    """`owner.name` starts a process. These are the positions of its command and its variables."""
    original = getattr(owner, name)

    def replacement(*arguments: Any, **keywords: Any) -> Any:
        given, inherited = list(arguments), {}
        if len(given) > max(command_at, env_at) and _is_our_python(given[command_at]):
            if env_at and given[env_at] is not None:
                given[env_at] = {**given[env_at], **variables(given[env_at], folder, True)}
            else:
                inherited = variables(os.environ, folder, True)
        try:
            for key, value in inherited.items():
                os.putenv(key, value)  # which `os.environ` does not show
            return original(*given, **keywords)
        except BaseException as error:
            hide_our_frame(error)
            raise
        finally:
            for key in inherited:
                os.putenv(key, os.environ[key]) if key in os.environ else os.unsetenv(key)

    put_in_place(owner, name, replacement)


def _is_our_python(command: Any) -> bool:
    if type(command) not in (list, tuple) or not command:
        return False
    is_ours = command[0] == sys.executable or (
        type(command[0]) is bytes and os.fsdecode(command[0]) == sys.executable
    )
    return is_ours and not any(type(word) is str and word[:2] in _ISOLATING for word in command)
