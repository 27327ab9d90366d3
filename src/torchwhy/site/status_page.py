"""The status page: what ran where, by PyTorch version and target."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from packaging.version import Version

from torchwhy.history.runs import Release, Run
from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Snippet, allows
from torchwhy.results.gpu.comparison import compare
from torchwhy.results.stored import StoredResults
from torchwhy.site.fix_evidence import fix_evidence
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.release_views import fault_of
from torchwhy.site.runnable import gpu_notebook
from torchwhy.site.templating import render
from torchwhy.site.where_it_ran import checked_on, place, shown_status, why_not_run
from torchwhy.verify.result import Result
from torchwhy.verify.runnable import uses_gpu

_LONGEST_ERROR = 100


@dataclass(frozen=True)
class Entry:
    """A snippet in a list."""

    answer: Answer
    # Its place on the page, counted from 1.
    number: int
    note: str = ""


@dataclass(frozen=True, order=True)
class Setting:
    """A row of the first table."""

    release: Version
    build: str
    place: str


@dataclass
class Agreement:
    """The snippets that both the simulator and one GPU ran, on one release."""

    total: int = 0
    disagreeing: list[Entry] = field(default_factory=list)


@dataclass
class Broken:
    """The snippets that do not work on one release of the history."""

    # Their pages say that they are for other releases.
    for_others: list[Entry] = field(default_factory=list)
    # Their pages do not rule this release out.
    unmarked: list[Entry] = field(default_factory=list)


def status_page(
    answers: Sequence[Answer],
    stored: StoredResults,
    history: ReleaseHistory,
    repository_url: str = "",
) -> str:
    entries = {
        snippet: Entry(answer, number)
        for answer in answers
        for number, snippet in enumerate(answer.page.snippets, 1)
    }
    unrun: dict[str, list[Entry]] = {}
    for snippet, entry in entries.items():
        if not (stored.runs(snippet) or history.runs(snippet)):
            unrun.setdefault(why_not_run(snippet, stored), []).append(entry)
    return render(
        "status.md",
        answers=answers,
        total=len(entries),
        missing=sum(map(len, unrun.values())),
        has_met_a_gpu=gpu_notebook.has_met_a_gpu(answers, stored),
        for_a_gpu=sum(map(uses_gpu, entries)),
        gpu_notebook=gpu_notebook.NOTEBOOK,
        gpu_archive=gpu_notebook.ARCHIVE,
        repository_url=repository_url,
        broken=_broken(entries, history),
        supported=checked_on(""),
        settings=list(_by_setting(run for snippet in entries for run in stored.runs(snippet))),
        history=list(_by_release(entries, history)),
        without_simulator=history.spans(
            [n for n, r in history.recorded.releases.items() if r.no_simulator]
        ),
        compared=_agreements(entries, stored),
        unrun=unrun,
        fixes=[
            fix_evidence(block, answer.page.snippets, stored, history)
            for answer in answers
            for block in answer.page.blocks
            if block.options.fix
        ],
        failed=_with_status("failed", entries, stored),
        differs=_with_status("differs", entries, stored),
    )


def _with_status(status: str, entries: dict[Snippet, Entry], stored: StoredResults) -> list[Entry]:
    return [
        replace(entry, note=f"{status} on {place(run)}, PyTorch {run.version}: {run.reason}")
        for snippet, entry in entries.items()
        for run in stored.runs(snippet)
        if shown_status(run) == status
    ]


def _agreements(
    entries: dict[Snippet, Entry], stored: StoredResults
) -> dict[tuple[str, str], Agreement]:
    """Return how far the simulator agrees with each GPU, by PyTorch's version and the GPU."""
    found: dict[tuple[str, str], Agreement] = {}
    for snippet, entry in entries.items():
        runs = stored.runs(snippet)
        on_gpu, simulated = ([r for r in runs if r.target == t] for t in ("cuda", "sim"))
        for pair in compare(on_gpu, simulated):
            agreement = found.setdefault((pair.gpu.version, pair.gpu.hardware), Agreement())
            agreement.total += 1
            if not pair.agrees:
                agreement.disagreeing.append(entry)
    return found


def _by_release(
    snippets: Iterable[Snippet], history: ReleaseHistory
) -> Iterator[tuple[Release, str, Counter[str]]]:
    """Yield each release of the history, its days, and how many snippets fared in each way."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in history.releases}
    for snippet in snippets:
        for group in history.run_groups(snippet):
            for name in group.releases:
                counts[name][group.kind] += 1
    for name in reversed(history.releases):
        yield history.recorded.releases[name], history.days(name), counts[name]


def _broken(entries: dict[Snippet, Entry], history: ReleaseHistory) -> list[tuple[str, Broken]]:
    """Return each release on which something does not work, newest first, and what."""
    found: dict[str, Broken] = {}
    for snippet, entry in entries.items():
        groups = (group for group in history.run_groups(snippet) if group.kind == "broken")
        for name in (name for group in groups for name in group.releases):
            broken = found.setdefault(name, Broken())
            reason = _why_broken(history.runs(snippet)[name])
            if allows(snippet.releases, history.recorded.releases[name].torch):
                broken.unmarked.append(replace(entry, note=reason))
            else:
                note = f"It is marked for PyTorch {snippet.releases}. {reason}"
                broken.for_others.append(replace(entry, note=note))
    return [(name, found[name]) for name in reversed(history.releases) if name in found]


def _why_broken(run: Run) -> str:
    error = textwrap.shorten(run.error.partition("\n")[0], _LONGEST_ERROR, placeholder=" …")
    return error or fault_of(run) or "A snippet that it continues does not work."


def _by_setting(runs: Iterable[Result]) -> Iterator[tuple[Setting, Counter[str], str]]:
    """Yield each setting, with its count of each status and its latest day."""
    groups: dict[Setting, list[Result]] = {}
    for run in runs:
        groups.setdefault(Setting(Version(run.torch), run.build, place(run)), []).append(run)
    for setting in sorted(groups, reverse=True):
        own = groups[setting]
        yield setting, Counter(map(shown_status, own)), max(run.date for run in own)[:10]
