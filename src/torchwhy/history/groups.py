"""Groups the releases on which a snippet behaved alike, and decides which groups are published."""

import re
from dataclasses import dataclass
from typing import Literal

from torchwhy.history.comparing import essence, masked
from torchwhy.history.runs import History, Run
from torchwhy.history.scope import why_never_run
from torchwhy.pages.model import Snippet, allows
from torchwhy.pages.needs import GPU_NEEDS
from torchwhy.pages.packages import packages_of
from torchwhy.pages.wildcards import matches
from torchwhy.release_numbers import release_key

# The release lacks something that the snippet uses, so it never got to the mistake that it shows.
_MISSING_NAME = re.compile(r"(?:has no attribute|No module named|cannot import name) '[\w.]+'")
_MISSING_ARGUMENT = re.compile(r"unexpected keyword argument|invalid combination of arguments")


@dataclass(frozen=True)
class RunGroup:
    """Releases on which a snippet behaved alike."""

    # It ran as the page shows; in some other way; or it did not work.
    kind: Literal["same", "other", "broken"]
    # Oldest first. Their outputs differ at most where the page has `...`.
    releases: tuple[str, ...]
    # The run of the newest of them.
    run: Run


def run_groups(snippet: Snippet, history: History) -> list[RunGroup]:
    """Returns the groups that may be published: the page's own first, and then the newest first."""
    if snippet.options.uncompared:
        return []
    return [each for each in all_groups(snippet, history) if _is_no_chance(snippet, each, history)]


def all_groups(snippet: Snippet, history: History) -> list[RunGroup]:
    """Returns the groups of all conclusive runs, including those that may be chance."""
    runs = conclusive_runs(snippet, history)
    shown = _release_shown(snippet, runs, history)
    expected, model = _expected(snippet, shown, history), runs.get(shown)
    alike: dict[tuple[bool, object], list[str]] = {}
    for name in sorted(runs, key=lambda name: (name == shown, release_key(name)), reverse=True):
        key = _is_broken(snippet, runs[name], model), essence(runs[name], expected)
        alike.setdefault(key, []).append(name)
    return [
        RunGroup(
            "same" if shown in names else "broken" if is_broken else "other",
            releases=tuple(sorted(names, key=release_key)),
            run=runs[max(names, key=release_key)],
        )
        for (is_broken, _), names in alike.items()
    ]


def _is_no_chance(snippet: Snippet, group: RunGroup, history: History) -> bool:
    """Returns whether what the group shows was seen twice, or cannot be chance."""
    name, run = group.releases[-1], group.run
    return (
        run.repeated
        or len(group.releases) > 1
        or group.kind == "same"
        or is_as_the_page_says(snippet, name, history)  # `verify` has seen that too
        or (group.kind == "broken" and _lacks_something(run))
        or _step_that_stopped(snippet, name, history) is not None  # which has a result itself
    )


def needs_repeating(snippet: Snippet, release: str, history: History) -> bool:
    """Returns whether the snippet's one run on that release differs from the page's."""
    run = history.of(snippet).get(release)
    if run is None or run.repeated or snippet.options.uncompared:
        return False
    return any(release in g.releases and g.kind != "same" for g in all_groups(snippet, history))


def is_repeated_by(snippet: Snippet, release: str, history: History, again: Run) -> bool:
    """Returns whether a second run on that release did what the recorded one did."""
    run = history.of(snippet)[release]
    shown = _release_shown(snippet, conclusive_runs(snippet, history), history)
    expected = _expected(snippet, shown, history)
    # An old release's message may hold an address, which the page had no reason to leave out.
    same_messages = run.stdout == again.stdout and masked(run.output) == masked(again.output)
    is_alike = same_messages or essence(run, expected) == essence(again, expected)
    return is_alike and (run.broke, run.notable_fault) == (again.broke, again.notable_fault)


def conclusive_runs(snippet: Snippet, history: History) -> dict[str, Run]:
    """Returns the snippet's runs by release, without those that say nothing of their release."""
    runs = history.of(snippet)
    return {name: runs[name] for name in runs if not _why_inconclusive(snippet, name, history)}


def why_no_result(snippet: Snippet, release: str, history: History) -> str:
    """Returns why no published group has that release, as in "it needs the package onnx"."""
    known = history.releases.get(release)
    if snippet.options.uncompared:
        return snippet.options.uncompared
    if release in history.of(snippet):
        reason = _why_inconclusive(snippet, release, history)
        return reason or "its one run differed from the page, and has not been repeated yet"
    if reason := why_never_run(snippet):
        return f"it {reason}"
    if known is None or known.not_installed:
        return "it needs a release that was not installed"
    if missing := [name for name in packages_of(snippet) if name not in known.packages]:
        return f"it needs the package {missing[0]}"
    if known.no_simulator and snippet.needs & GPU_NEEDS:
        return "it needs CUDA, which cannot be simulated there"
    return "it is new or edited since the releases were last run"


def _why_inconclusive(snippet: Snippet, release: str, history: History) -> str:
    run = history.of(snippet)[release]
    if run.inconclusive:
        return f"its run was inconclusive ({run.inconclusive})"
    if not run.broke:
        return ""
    if package := _older_package_that_failed(run, release, history):
        return f"it fails inside {package}, which that release was run with"
    if step := _step_that_stopped(snippet, release, history):
        stop = history.of(step)[release]
        if step.options.raises and stop.error and not _lacks_something(stop):
            return "it continues a snippet that raised another kind of exception there"
        if not any(release in group.releases for group in run_groups(step, history)):
            return "it continues a snippet that has no result there"
    return ""


def _older_package_that_failed(run: Run, release: str, history: History) -> str:
    """Returns the package that raised, as in "numpy 1.26.4", if we chose an older one there."""
    package = run.frames[-1].partition("/")[0] if run.frames else "torch"
    if package.startswith("torch"):  # torchvision and torchaudio go with the release
        return ""
    version = history.releases[release].packages.get(package)
    newest = history.releases[max(history.releases, key=release_key)].packages.get(package)
    return f"{package} {version}" if version and newest and version != newest else ""


def _step_that_stopped(snippet: Snippet, release: str, history: History) -> Snippet | None:
    """Returns the earlier step of the chain that broke, if this snippet never started."""
    run = history.of(snippet)[release]
    if not run.broke or run.error or run.stdout:
        return None
    steps = snippet.lineage[:-1]
    return next((step for step in steps if history.of(step).get(release, Run()).broke), None)


def _lacks_something(run: Run) -> bool:
    return bool(_MISSING_NAME.search(run.error) or _MISSING_ARGUMENT.search(run.error))


def is_as_the_page_says(snippet: Snippet, release: str, history: History) -> bool:
    """Returns whether the snippet's run on that release is what the page claims of the release."""
    run, torch = history.of(snippet)[release], history.releases[release].torch
    is_claimed = allows(snippet.releases, torch) and not (run.broke or run.fault)
    return is_claimed and matches(_expected(snippet, release, history), run.output)


def _release_shown(snippet: Snippet, runs: dict[str, Run], history: History) -> str:
    """Returns the release that the page was written for: the newest of which it is true, or ""."""
    newest_first = sorted(runs, key=release_key, reverse=True)
    return next((name for name in newest_first if is_as_the_page_says(snippet, name, history)), "")


def _expected(snippet: Snippet, release: str, history: History) -> str:
    fences = snippet.outputs_for(history.releases[release].torch) if release else []
    return fences[0].fence.text if fences else ""


def _is_broken(snippet: Snippet, run: Run, model: Run | None) -> bool:
    """A snippet that is there to fail still works if it fails in other words, at the same line."""
    if not (snippet.options.raises and run.error and model):
        return run.broke
    if (name := _MISSING_NAME.search(run.error)) and name[0] not in model.error:
        return True
    if _MISSING_ARGUMENT.search(run.error) and not model.error.startswith("TypeError"):
        return True
    return run.line < model.line and masked(run.error) != masked(model.error)
