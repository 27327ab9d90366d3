"""Finds each `torch=` that the history contradicts, and what it should say."""

from collections.abc import Callable, Iterator
from functools import partial

from torchwhy.history.groups import conclusive_runs, run_groups
from torchwhy.history.runs import History, Run
from torchwhy.pages.model import Block, Page, Problem, Snippet, allows
from torchwhy.pages.wildcards import matches
from torchwhy.release_numbers import release_key, series
from torchwhy.releases import SUPPORTED


def false_boundaries(page: Page, history: History) -> Iterator[Problem]:
    for snippet in page.snippets:
        published = {name for group in run_groups(snippet, history) for name in group.releases}
        runs = conclusive_runs(snippet, history)
        if runs.keys() != published:
            continue  # a difference that has not been repeated yet may be the true boundary
        for block in (snippet.written, *snippet.outputs):
            if block.options.torch and runs:
                is_true = partial(_is_true, snippet, block)
                if (better := _corrected(block.options.torch, runs, is_true)) is not None:
                    advice = f'write torch="{better}"' if better else "remove it"
                    message = f'the runs contradict torch="{block.options.torch}"; {advice}'
                    yield Problem(page.path, block.fence.line, message)


def _is_true(snippet: Snippet, block: Block, run: Run) -> bool:
    """An output is true where it was printed. A snippet applies where it ends as it declares."""
    if run.broke or run.fault:
        return False
    return block is snippet.written or matches(block.fence.text, run.output)


def _corrected(specifier: str, runs: dict[str, Run], is_true: Callable[[Run], bool]) -> str | None:
    """Returns a better specifier, "" for none at all, or None if this one may stay.

    The better one covers the row of releases where it is true, around the newest supported release
    that it names.
    """
    releases = sorted(runs, key=release_key)
    true = [is_true(runs[name]) for name in releases]
    named = [series(release) for release in SUPPORTED if allows(specifier, release)]
    if not (named and named[0] in runs and true[releases.index(named[0])]):
        return None  # it may be for another build; `verify` holds it to that
    first = last = releases.index(named[0])
    while first and true[first - 1]:
        first -= 1
    while last + 1 < len(true) and true[last + 1]:
        last += 1
    row = releases[first : last + 1]
    if all(allows(specifier, name) == (name in row) for name in runs):
        return None
    bounds = [f">={releases[first]}"] if first else []
    if last + 1 < len(releases):
        major, minor = release_key(releases[last])
        bounds.append(f"<{major}.{minor + 1}")
    return ",".join(bounds)
