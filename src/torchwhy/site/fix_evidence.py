"""What is known of a fix: that it cures its mistake, only that it ran, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from torchwhy.pages.model import Block, Snippet
from torchwhy.results.stored import StoredResults
from torchwhy.site.release_history import ReleaseHistory
from torchwhy.site.where_it_ran import observed, place, shown_status
from torchwhy.verify.result import Result


@dataclass(frozen=True)
class FixEvidence:
    kind: Literal["cures", "run", "not-run"]
    # Whether all the runs that show this were on simulated CUDA.
    is_simulated: bool = False
    # Whether it failed on a supported release. No pass elsewhere makes up for that.
    has_failed: bool = False


def fix_evidence(
    fix: Block, snippets: Sequence[Snippet], stored: StoredResults, history: ReleaseHistory
) -> FixEvidence:
    """Returns the evidence for a fix. `snippets` are those of its page."""
    # A `file=` is run by the first snippet that uses it.
    snippet = next((s for s in snippets if any(step.written is fix for step in s.lineage)), None)
    if snippet is None:
        return FixEvidence("not-run")
    if any(shown_status(run) == "failed" for run in stored.runs(snippet)):
        return FixEvidence("run", has_failed=True)
    if cures := _cures(snippet, stored):
        return FixEvidence("cures", all(run.target == "sim" for run in cures))
    if passes := list(observed(snippet, stored, history)):
        return FixEvidence("run", all(run.target == "sim" for run in passes))
    if stored.runs(snippet) or history.runs(snippet):
        return FixEvidence("run", has_failed=True)
    return FixEvidence("not-run")


def _cures(snippet: Snippet, stored: StoredResults) -> list[Result]:
    """Returns an edit's passes in the environments where its mistake went wrong as the page says.

    The history does not count: it runs the mended program, but does not try lesser edits.
    """
    if snippet.edit is None:
        return []
    mistake = snippet.edit.mistake
    return [
        after
        for after in stored.passes(snippet)
        for before in stored.passes(mistake)
        if _share_an_environment(before, after)
        # An `unrecorded` snippet passes with any output.
        and not (mistake.options.wrong and before.output == after.output)
    ]


def _share_an_environment(first: Result, second: Result) -> bool:
    both_use = first.packages.keys() & second.packages.keys()
    has_same_packages = all(first.packages[name] == second.packages[name] for name in both_use)
    has_same_setting = first.file_stem == second.file_stem and place(first) == place(second)
    return has_same_packages and has_same_setting
