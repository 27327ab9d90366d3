"""Brings the history up to date, one release at a time."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from torchwhy.environments import Environment
from torchwhy.errors import UsageError
from torchwhy.history.groups import is_repeated_by, needs_repeating
from torchwhy.history.names import Names
from torchwhy.history.recording.draft import Draft
from torchwhy.history.recording.installation import NotRecorded
from torchwhy.history.recording.running import run_snippets
from torchwhy.history.runs import History, Release, Run
from torchwhy.history.scope import why_never_run
from torchwhy.pages.model import Page, Snippet
from torchwhy.pages.packages import packages_of
from torchwhy.pages.snippets import without_claims
from torchwhy.release_numbers import series
from torchwhy.simulator import SimulatorUnavailable
from torchwhy.storage import write_atomically
from torchwhy.verify.environment import base_environment
from torchwhy.verify.machine import Machine, probe
from torchwhy.verify.pool import Pool
from torchwhy.verify.runnable import uses_gpu

_LIST_NAMES = Path(__file__).with_name("list_names.py")
_SAVE_INTERVAL_SECONDS = 20


class Recorder:
    """Records into `folder`. An unfinished release waits in a folder of its own under `drafts`."""

    def __init__(self, pages: Sequence[Page], folder: Path, drafts: Path) -> None:
        self._pages, self._folder, self._drafts = pages, folder, drafts
        self.history, self._names = History.read(folder), Names.read(folder)
        # Each with the hash that its runs are stored under.
        self._snippets = {
            snippet: without_claims(snippet).hash
            for page in pages
            for snippet in page.snippets
            if not why_never_run(snippet)
        }

    def work_left(self, environment: Environment, *, again: bool) -> int | None:
        """Returns how many snippets that release has to run, or None if it is up to date."""
        name = series(environment.release)
        known = self.history.releases.get(name, Release(environment.release))
        # Until it is installed, it is taken to have the Python and the build that it had.
        python = environment.python or known.python
        draft = self._draft(
            Release(environment.release, python, known.build, {**environment.packages})
        )
        count = len(self._work(draft, environment, again))
        is_unfinished = draft.folder.exists() or self._lacks_names(draft.release)
        return count if count or is_unfinished else None

    def record(
        self,
        environment: Environment,
        python: str,
        *,
        again: bool,
        at_once: int,
        say: Callable[[str], None],
    ) -> None:
        """Runs what is left in the installed environment. Raises NotRecorded if it is unfit."""
        machine = _probe(environment, python)
        draft = self._draft(_describe(environment, machine))
        draft.names_file.unlink(missing_ok=True)  # it may be of another version
        if again or self._lacks_names(draft.release):
            _list_names(python, draft.names_file)
        if again:
            draft.release = replace(draft.release, no_simulator="")
        with closing(Pool(machine)) as pool:
            if any(map(uses_gpu, self._work(draft, environment, again))):
                self._try_simulator(draft, pool)

            def runs_of(snippets: set[Snippet]) -> Iterator[tuple[Snippet, Run]]:
                saved = time.monotonic()
                runs = run_snippets(snippets, self._pages, machine, pool, at_once)
                for done, run in enumerate(runs, 1):
                    yield run
                    if time.monotonic() - saved > _SAVE_INTERVAL_SECONDS:
                        draft.save()
                        saved = time.monotonic()
                        say(f"{draft.release.name}: {len(snippets) - done} to go")

            try:
                for snippet, run in runs_of(self._to_run(draft, environment, again)):
                    self._keep(draft, snippet, run)
                first_runs = self.history.with_release(draft.release, draft.runs)
                for snippet, run in runs_of(self._to_repeat(draft, environment)):
                    self._keep_repeat(draft, snippet, run, first_runs)
            finally:
                draft.save()
        self.history = draft.publish(self.history, self._names, self._folder)

    def mark_not_installed(self, environment: Environment, reason: str) -> None:
        """Notes why a release has no runs. One that has any stays exactly as it is."""
        release = Release(environment.release, not_installed=reason)
        if not self.history.on(release.name) and not (self._drafts / release.name).exists():
            self.history = self.history.with_release(release, {})
            self.history.write(self._folder)

    def _draft(self, release: Release) -> Draft:
        """Returns a draft with the runs, recorded or interrupted, that are true of `release`."""
        draft = Draft(self._drafts / release.name, release, {})
        if known := self.history.releases.get(release.name):
            self._carry_over(known, self.history.on(release.name), draft)
        if interrupted := Draft.read(draft.folder):
            self._carry_over(interrupted.release, interrupted.runs, draft)
        return draft

    def _carry_over(self, old: Release, runs: dict[str, Run], draft: Draft) -> None:
        """Adds the runs that were made with the versions that the draft has."""
        new = draft.release
        if _shared_by_all(old) != _shared_by_all(new):
            return
        changed = _changed_packages(old, new)
        for snippet, digest in self._snippets.items():
            if digest in runs and changed.isdisjoint(packages_of(snippet)):
                draft.runs[digest] = runs[digest]
        processors = [*old.hardware.split("; "), *new.hardware.split("; ")]
        draft.release = replace(
            new,
            # A package that is no longer pinned keeps its runs, and so its version.
            packages=old.packages | new.packages,
            hardware="; ".join(dict.fromkeys(filter(None, processors))),
            first_run=min(filter(None, (old.first_run, new.first_run)), default=""),
            no_simulator=old.no_simulator,
        )

    def _lacks_names(self, release: Release) -> bool:
        old = self.history.releases.get(release.name)
        if old is None or release.name not in self._names.releases():
            return True
        is_same_torch = _shared_by_all(old) == _shared_by_all(release)
        return not is_same_torch or "torchvision" in _changed_packages(old, release)

    def _work(self, draft: Draft, environment: Environment, again: bool) -> set[Snippet]:
        return self._to_run(draft, environment, again) | self._to_repeat(draft, environment)

    def _to_run(self, draft: Draft, environment: Environment, again: bool) -> set[Snippet]:
        return {
            snippet
            for snippet, digest in self._snippets.items()
            if (again or digest not in draft.runs)
            and set(packages_of(snippet)) <= environment.packages.keys()
            and not (draft.release.no_simulator and uses_gpu(snippet))
        }

    def _to_repeat(self, draft: Draft, environment: Environment) -> set[Snippet]:
        history = self.history.with_release(draft.release, draft.runs)
        runnable = self._to_run(draft, environment, again=True)
        return {s for s in runnable if needs_repeating(s, draft.release.name, history)}

    def _try_simulator(self, draft: Draft, pool: Pool) -> None:
        try:
            pool.simulator()
        except SimulatorUnavailable as error:
            recorded = self.history.on(draft.release.name)
            if any(uses_gpu(s) and digest in recorded for s, digest in self._snippets.items()):
                reason = "simulated CUDA worked on it before, and does not here"
                raise NotRecorded(reason, str(error)) from None
            draft.release = replace(draft.release, no_simulator=str(error))

    def _keep(self, draft: Draft, snippet: Snippet, run: Run) -> None:
        """A timeout, or a need that this machine lacks, replaces no run that says something."""
        digest = self._snippets[snippet]
        if not run.inconclusive or digest not in draft.runs:
            draft.runs[digest] = run

    def _keep_repeat(self, draft: Draft, snippet: Snippet, again: Run, first_runs: History) -> None:
        if again.inconclusive:
            return  # the next recording tries once more
        first = first_runs.of(snippet)[draft.release.name]
        if is_repeated_by(snippet, draft.release.name, first_runs, again):
            draft.runs[self._snippets[snippet]] = replace(first, repeated=True)
        else:
            draft.runs[self._snippets[snippet]] = replace(
                first, inconclusive="a second run differed"
            )


def _shared_by_all(release: Release) -> tuple[str | None, ...]:
    """Returns the versions that every snippet's run depends on."""
    return release.torch, release.python, release.build, release.packages.get("numpy")


def _changed_packages(old: Release, new: Release) -> set[str]:
    return {name for name, version in new.packages.items() if old.packages.get(name) != version}


def _describe(environment: Environment, machine: Machine) -> Release:
    today = datetime.now(UTC).date().isoformat()
    return Release(
        environment.release,
        python=machine.stdlib.name.removeprefix("python"),
        build=machine.build,
        packages=dict(environment.packages),
        hardware=machine.processor,
        first_run=today,
        last_run=today,
    )


def _probe(environment: Environment, python: str) -> Machine:
    try:
        machine = probe(python)
    except UsageError as error:
        raise NotRecorded("it does not import", str(error)) from None
    if machine.release != environment.release:
        raise NotRecorded("another release was installed in its place", machine.release)
    return machine


def _list_names(python: str, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "names.json")
        # -I keeps the script's own folder off the path.
        command = [python, "-I", str(_LIST_NAMES), str(listed)]
        env = base_environment(python)
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, input=b"")
        if done.returncode:
            reason = "its packages do not work together"
            raise NotRecorded(reason, done.stderr.decode(errors="replace"))
        write_atomically(output, listed.read_bytes())
