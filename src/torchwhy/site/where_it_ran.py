"""What the site says of where a snippet ran, or why it did not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from torchwhy.pages.model import Snippet, allows
from torchwhy.pages.needs import NEEDS_THAT_CI_LACKS
from torchwhy.pages.packages import packages_of
from torchwhy.release_numbers import series
from torchwhy.releases import SUPPORTED, is_supported
from torchwhy.results.stored import StoredResults
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.verify.result import Result
from torchwhy.verify.runnable import NEED_REASONS, skip_reason

SIMULATED = "simulated CUDA"
_VERBS = {"failed": "Failed", "passed": "Ran", "differs": "Differed"}


@dataclass(frozen=True)
class RunLine:
    """A line under a snippet, such as "Ran on CPU · PyTorch 2.16.0+cpu · 2026-01-02"."""

    # "passed", "failed", "differs" or "not-run".
    status: str
    text: str
    is_simulated: bool = False


def place(result: Result) -> str:
    """Return where it ran: "CPU", "simulated CUDA" or the name of a GPU."""
    if result.target == "sim":
        return SIMULATED
    return result.hardware if result.target == "cuda" or "MPS" in result.hardware else "CPU"


def shown_status(run: Result) -> str:
    """Return its status, or "differs" for a failure on a release that no page promises."""
    return "differs" if run.status == "failed" and not is_supported(run.torch) else run.status


def checked_on(specifier: str) -> str:
    """Return the supported releases that a `torch=` allows. It says nothing of the others."""
    names = [series(release) for release in reversed(SUPPORTED) if allows(specifier, release)]
    return f"PyTorch {' and '.join(names)}" if names else "a release that is not supported"


def observed(snippet: Snippet, stored: StoredResults, history: ReleaseHistory) -> Iterator[Result]:
    """Return the runs that were as the page says: this build's, and then the history's."""
    return chain(stored.passes(snippet), history.passes(snippet))


def why_not_run(snippet: Snippet, stored: StoredResults) -> str:
    lacking = sorted(snippet.needs & NEEDS_THAT_CI_LACKS)
    if reason := skip_reason(snippet) or (lacking and NEED_REASONS[lacking[0]]):
        return reason
    results = stored.results(snippet)
    return results[0].reason if results else "it has not been verified since it was last edited"


def run_lines(snippet: Snippet, stored: StoredResults, history: ReleaseHistory) -> list[RunLine]:
    """Return a line for each status, place and day. Failures come first; no pass hides one."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for run in sorted(stored.runs(snippet), key=lambda run: [*_VERBS].index(shown_status(run))):
        groups.setdefault((shown_status(run), place(run), run.date[:10]), []).append(run.version)
    if not stored.passes(snippet) and (newest := history.newest_pass(snippet)):
        groups["passed", place(newest), history.days(newest.torch)] = [newest.version]
    lines = []
    for (status, where, date), versions in groups.items():
        releases = ", ".join(versions)
        if status == "differs":
            releases += " (not a supported release)"
        text = f"{_VERBS[status]} on {where} · PyTorch {releases} · {date}"
        lines.append(RunLine(status, text, where == SIMULATED))
    if lines:
        return lines
    if history.runs(snippet):
        return [RunLine("not-run", "No recorded run gave what the page expects")]
    return [RunLine("not-run", f"Not run: {why_not_run(snippet, stored)}")]


def packages_line(snippet: Snippet, stored: StoredResults, history: ReleaseHistory) -> str:
    """Return what to install, with the versions that passed, or nothing if torch is enough."""
    passes = stored.passes(snippet)
    if not passes and (newest := history.newest_pass(snippet)):
        passes = [newest]
    named = []
    for package in packages_of(snippet):
        used = [run.packages[package] for run in passes if package in run.packages]
        named.append(f"{package} {' or '.join(dict.fromkeys(used))}".rstrip())
    return f"Uses {', '.join(named)}" if named else ""


def requirements(snippet: Snippet) -> list[str]:
    """Return what a reader's machine must have."""
    needs = [NEED_REASONS[need].removeprefix("needs ").split(";")[0] for need in snippet.needs]
    checked = f" (checked only on {checked_on(snippet.releases)})" if snippet.releases else ""
    return [f"PyTorch{checked}", *packages_of(snippet), *sorted(needs)]
