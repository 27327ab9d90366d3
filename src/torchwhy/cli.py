"""The command line. It imports a command only to run it, so that `explain` starts at once."""

import os
import sys

# The reader's folder may be on our path too, and we must not import a json.py from it.
sys.path.insert(0, os.path.dirname(os.__file__))

import argparse
import contextlib
import importlib
import io
import math
import signal
from collections.abc import Sequence
from pathlib import Path

from torchwhy.errors import UsageError
from torchwhy.job_log import guard_standard_streams
from torchwhy.targets import TARGETS
from torchwhy.terminal import printable

_FOR_READERS = ("explain", "run", "audit", "show", "doctor", "scan")


def _duration(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError("give a number above zero")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a whole number above zero")
    return int(text)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata  # slow to import

        try:
            print(f"torchwhy {metadata.version('torchwhy')}")
        except metadata.PackageNotFoundError:
            print("torchwhy, from a checkout that is not installed")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="torchwhy", description="Answers to PyTorch errors, with every snippet run."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    add = command("explain", "find the answer to an error or a question").add_argument
    add("text", nargs="*", metavar="TEXT", help="or a log file; default: standard input")
    add("--json", action="store_true", help="print the matches as JSON")
    add("--only-sure", action="store_true", help="print nothing unless there is a real match")
    echo = "show the log as it passes (default: for a pipe, at a terminal)"
    add("--echo", action=argparse.BooleanOptionalAction, help=echo)

    run = command("run", "run a program, and explain what goes wrong in it")
    run.usage = "torchwhy run (SCRIPT | -m MODULE | -- COMMAND) [ARG ...]"

    audit = command("audit", "run a program, and find the mistakes in it that raise nothing")
    audit.usage = "torchwhy audit [--report FILE] (SCRIPT | -m MODULE | -- COMMAND) [ARG ...]"
    audit.add_argument("--report", metavar="FILE", help="also write the findings there, as JSON")

    add = command("scan", "find mistakes in source files, without running them").add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="Python files, notebooks or folders")
    add("--torch", metavar="RELEASE", help="such as 2.6 (default: the installed, or the newest)")
    add("--report", type=Path, metavar="FILE", help="also write the findings there, as JSON")

    add = command("show", "print a whole answer").add_argument
    add("slug", metavar="SLUG", help="such as linear-shape-mismatch; SLUG#ID for one section")

    add = command("doctor", "find what is wrong with a PyTorch installation").add_argument
    add("--python", metavar="EXE", help="the interpreter, or its environment's folder")
    add("--json", action="store_true", help="print the findings as JSON")

    command("mcp", "serve answers and `scan` to a coding assistant, on standard input and output")

    add = command("verify", "run the snippets of pages and check their output").add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: docs)")
    add("--target", action="append", default=[], choices=TARGETS, help="default: all there are")
    add("--require", action="append", default=[], choices=TARGETS, help="exit 2 if unavailable")
    add("--python", metavar="EXE", help="the interpreter whose PyTorch is tested")
    add("--update", action="store_true", help="write what snippets print into their output fences")
    add("--no-cache", action="store_true", help="run snippets that passed before, too")
    add("--fresh", action="store_true", help="start a new interpreter for each snippet")
    add("--timeout", type=_duration, metavar="S", help="for snippets that set none (default: 60)")
    add("--jobs", type=_count, metavar="N", help="snippets at once (default: the cores, up to 8)")
    add("--shard", default="1/1", metavar="I/N", help="verify only part I of N")
    add("--results", type=Path, metavar="DIR", help="where result files go (default: results)")
    add("--json", action="store_true", help="print the results as JSON")

    add = command("gpu-evidence", "run snippets on a GPU, and compare the simulator").add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: docs)")
    add("--minutes", type=_duration, default=8, metavar="M", help="stop after M (default: 8)")
    add("--results", type=Path, metavar="DIR", help="where result files go (default: evidence)")
    add("--rehearse", action="store_true", help="let the simulator stand in; write no evidence")
    add("--python", metavar="EXE", help="the interpreter whose PyTorch is tested")
    add("--no-cache", action="store_true", help="start afresh, and do not resume")
    add("--jobs", type=_count, metavar="N", help="snippets at once (default: the cores, up to 8)")

    add = command("history", "run the snippets on every release, and record it").add_argument
    add("releases", nargs="*", metavar="RELEASE", help="such as 2.6, in this order (default: all)")
    add("--no-cache", action="store_true", help="run what has been recorded before, too")
    add("--dry-run", action="store_true", help="say what is left to run, and install nothing")
    add("--minutes", type=_duration, metavar="M", help="start no release after M minutes")
    add("--jobs", type=_count, metavar="N", help="snippets at once (default: the cores, up to 8)")

    add = command("check", "lint pages without running them").add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: docs)")

    add = command("new", "start an answer, blank or from a forum thread").add_argument
    add("slug", metavar="SLUG", help="the page's permanent name, such as linear-shape-mismatch")
    add("--topic", metavar="T", help="its folder under docs/answers")
    add("--from", dest="thread", metavar="FILE|URL", help="a Discourse thread")

    add = command("drift", "list the answers that failed in result files, as Markdown").add_argument
    add("folders", nargs="*", type=Path, metavar="DIR", help="default: results")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `main` of the command's module in `commands/`, and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] in (["run"], ["audit"]) and words[1:2] not in (["-h"], ["--help"]):
        arguments = argparse.Namespace(command=words[0], program=words[1:])  # not ours to parse
    else:
        arguments = _parser().parse_args(words)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if arguments.command not in ("run", "audit", "explain"):  # these pass on the reader's output
        guard_standard_streams()
    try:
        if sys.version_info < (3, 11) and arguments.command not in _FOR_READERS:
            raise UsageError(f"`{arguments.command}` needs Python 3.11 or newer")
        module = importlib.import_module(f"torchwhy.commands.{arguments.command.replace('-', '_')}")
        status: int = module.main(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # As after `| head`. Python would otherwise complain again when it flushes at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141  # what a shell reports for SIGPIPE, which Windows lacks
    except (UsageError, OSError) as error:
        print(printable(f"torchwhy: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\ntorchwhy: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return status
