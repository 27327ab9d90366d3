"""`torchwhy run`: runs a program as it is, and explains what went wrong in it."""

import os
import re
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from torchwhy.commands.interpreter import readers_python
from torchwhy.commands.run_process import call_until_interrupted, end_as, supervise
from torchwhy.commands.run_reports import Reports, explain_unwatched
from torchwhy.errors import UsageError
from torchwhy.live.hooks.children import variables

_INTERPRETER = re.compile(r"python[\d.]*t?(\.exe)?")


def main(arguments: Namespace) -> NoReturn:
    run("run", arguments.program, Reports)


def run(name: str, words: list[str], reader: Callable[[Path], Reports]) -> NoReturn:
    """`name` is our command's. `reader` makes what reads the folder that the program reports to."""
    command, is_script = _command(name, words)
    env = _environment_as_given()
    try:
        temporary = tempfile.TemporaryDirectory(prefix="torchwhy-", ignore_cleanup_errors=True)
    except OSError:
        status = supervise(command, env, lambda: None)
        call_until_interrupted(lambda: explain_unwatched(status))
        end_as(status)
    with temporary as folder:
        reports = reader(Path(folder))
        status = supervise(command, env | variables(env, folder, is_script), reports.follow)
        call_until_interrupted(lambda: reports.finish(status))
    end_as(status)


def _environment_as_given() -> dict[str, str]:
    """This returns our variables from before Python started: under LANG=C, it sets LC_CTYPE."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:  # only Linux has that file
        return dict(os.environ)
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def _command(name: str, words: list[str]) -> tuple[list[str], bool]:
    """This returns what to start, and whether it is a script."""
    if words in ([], ["--"], ["-m"]):
        raise UsageError(f"{name} needs SCRIPT, -m MODULE or -- COMMAND")
    first, *rest = words
    if first.startswith("-m"):
        return [readers_python(), *words], False
    if first == "--" and not (rest[0].endswith(".py") and os.path.isfile(rest[0])):
        if not (program := shutil.which(rest[0])):
            raise UsageError(f"{rest[0]}: no such command, or it is not executable")
        # Windows finds only an .exe by its name.
        return [program if os.name == "nt" else rest[0], *rest[1:]], False
    script, *rest = rest if first == "--" else words
    if _INTERPRETER.fullmatch(os.path.basename(script)) and shutil.which(script):
        raise UsageError(f"{script} is not a script; try `torchwhy {name} -- {script} ...`")
    if os.path.exists(script):
        return [readers_python(), script, *rest], True
    hint = ""
    if script.startswith("-"):
        hint = f"; try `torchwhy {name} -- python {script} ...`"
    elif shutil.which(script):
        hint = f"; try `torchwhy {name} -- {script} ...`"
    raise UsageError(f"{script}: no such script{hint}")
