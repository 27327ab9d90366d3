"""`torchwhy history`."""

import math
import sys
import time
from argparse import Namespace
from pathlib import Path

from filelock import FileLock, Timeout

from torchwhy.environments import FILE_NAME, Environment, catalogue
from torchwhy.errors import UsageError
from torchwhy.history.boundaries import false_boundaries
from torchwhy.history.files import history_dir
from torchwhy.history.recording.installation import NotRecorded, installed
from torchwhy.history.recording.recorder import Recorder
from torchwhy.locations import project_root, shown_path
from torchwhy.pages.reading import find_markdown, read_page
from torchwhy.release_numbers import series
from torchwhy.releases import history_environments
from torchwhy.terminal import counted, printable
from torchwhy.verify.verifier import VerifyOptions

FAILED, UNFINISHED = 1, 3


def main(arguments: Namespace) -> int:
    root = project_root(Path.cwd())
    environments = _chosen(arguments.releases)
    pages = [read_page(file) for file in find_markdown([root / "docs" / "answers"])]
    # A malformed page has no snippets, so its runs would be dropped as no longer wanted.
    if problems := [str(problem) for page in pages for problem in page.problems]:
        raise UsageError("\n".join(["mend these pages first:", *problems]))
    scratch = root / ".cache" / "history"
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(scratch / "lock", timeout=0):
            recorder = Recorder(pages, history_dir(root), scratch / "drafts")
            status = _record(recorder, environments, scratch, arguments)
    except Timeout:
        raise UsageError("another `history` is running in this project") from None
    for page in pages:
        for problem in false_boundaries(page, recorder.history):
            print(printable(str(problem)))
    if not arguments.dry_run and status == 0:
        print(f"Finished. The history is in {shown_path(history_dir(root))}.")
    return status


def _chosen(names: list[str]) -> list[Environment]:
    known = history_environments(catalogue())
    if unknown := [name for name in names if series(name) not in known]:
        raise UsageError(f"{FILE_NAME} has no release {unknown[0]}; it has {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(map(series, names)) or known]


def _record(
    recorder: Recorder, environments: list[Environment], scratch: Path, arguments: Namespace
) -> int:
    deadline = time.monotonic() + 60 * (arguments.minutes or math.inf)
    failures, status = [], 0
    for environment in environments:
        name = series(environment.release)
        if time.monotonic() > deadline:
            _say(f"Out of time before {name}. Run this again to resume.")
            status = UNFINISHED
            break
        count = recorder.work_left(environment, again=arguments.no_cache)
        if count is None:
            _say(f"{name}: up to date")
            continue
        _say(f"{name}: {counted(count, 'snippet')} to run")
        if arguments.dry_run:
            continue
        try:
            with installed(environment, scratch / "environment") as python:
                at_once = arguments.jobs or VerifyOptions.jobs
                recorder.record(
                    environment, python, again=arguments.no_cache, at_once=at_once, say=_say
                )
        except NotRecorded as error:
            recorder.mark_not_installed(environment, str(error))
            failures.append(f"PyTorch {environment.release} was not run: {error}.")
            print(printable(f"{failures[-1]}\n{error.detail[-2000:]}"), file=sys.stderr, flush=True)
    if failures:
        _say("\n".join([*failures, "Failed. No earlier run was removed."]))
    return FAILED if failures else status


def _say(line: str) -> None:
    print(line, flush=True)
