"""Every message that a failing snippet gave, on any release of the history, finds its page."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import pytest
from real_answers import real_answers
from support import ROOT

from torchwhy import explain
from torchwhy.history.files import history_dir
from torchwhy.history.groups import all_groups, conclusive_runs
from torchwhy.history.runs import History, Run
from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Snippet
from torchwhy.release_numbers import release_key

# A page, and the start of a message on it that has no answer.
UNANSWERED = {
    # Python's own words, which would as well be true of a dozen other mistakes.
    ("combine-datasets", "RecursionError"),
    ("custom-sampler", "TypeError: 'int' object is not iterable"),
    ("dataloader-caught-error", "KeyError: 1"),
    ("dataloader-caught-error", "IndexError: list index"),
    ("dataloader-caught-error", "FileNotFoundError"),
    ("dataparallel-replica-error", "StopIteration"),
    ("empty-dataset-num-samples", "StopIteration"),
    ("export-dynamic-shapes", "KeyError: 'x'"),
    ("hooks", "IndexError: tuple index"),
    ("module-device-attribute", "StopIteration"),
    ("pip-install-fails", "OSError: [Errno 28]"),
    ("torch-broken-install", "ModuleNotFoundError: import of lzma"),
    # The page needs a quoted line of code, and the history does not keep that one.
    ("normalize-images", "TypeError: 'float' object is not iterable"),
    ("variable-and-volatile", "SyntaxError"),
    # An aside, in a section that has no fix to lead to.
    ("cuda-vs-to", "TypeError: Module.cuda() got"),
    # An old release fails at the same line for another reason than the page's.
    ("compile-dynamic-shapes", "InternalTorchDynamoError"),
    ("export-a-model", "TypeError: unhashable type"),
    ("float8-errors", "RuntimeError: Unsupported TypeMeta"),
    ("hidden-synchronization", "DynamicOutputShapeException"),
    ("load-large-model", "TypeError: 'mmap' is an invalid keyword"),
    ("torchaudio-backend", "RuntimeError: apply_effects_tensor requires sox"),
    ("flex-attention-errors", "ValueError: NYI: Currently non power of 2"),
    ("tensor-parallel", "UserWarning: DTensor random operators"),
    ("torchaudio-backend", "OSError: libsox.so"),
}
# The same, with the other page that must answer it: that release really fails as that page says.
ANSWERED_BY = {
    ("complex-tensors-and-fft", "IndexError: Dimension out of range"): {"dim-out-of-range"},
    ("exported-program-call", "TypeError: forward() takes"): {"forward-call-errors"},
    ("flex-attention-errors", "BackendCompilerFailed"): {"nvidia-driver"},
    ("float-double-mismatch", 'RuntimeError: "LayerNormKernelImpl"'): {"op-needs-float"},
    ("hidden-synchronization", "NotImplementedError: Could not"): {"could-not-run-op-on-backend"},
    ("value-overflow", 'RuntimeError: "fill_cpu"'): {"float8-errors"},
}


class Failure(NamedTuple):
    slug: str
    line: int
    release: str
    message: str
    # The pages that its paste gets, and that the same snippet's gets on the newest release.
    found: frozenset[str]
    newest: frozenset[str]


def messages_of(snippet: Snippet, run: Run) -> list[str]:
    """Those of the kinds that it declares, with the one that ended it last."""
    warnings = [text for text in run.warnings if text.partition(":")[0] in snippet.options.warns]
    return [*warnings, run.error] if snippet.options.raises and run.error else warnings


def paste_of(answer: Answer, snippet: Snippet, run: Run) -> str:
    """What the reader would have seen. A `generic` message is an answer only with PyTorch in view,
    so it gets a frame of PyTorch's above the snippet's."""
    messages = messages_of(snippet, run)
    lines = [f"train.py:1: {message}" for message in messages if message != run.error]
    if run.error in messages:
        lines.append("Traceback (most recent call last):")
        if any(wording.generic and wording.occurs_in(run.error) for wording in answer.errors):
            lines.append('  File "/env/site-packages/torch/__init__.py", line 1, in call')
        lines.append('  File "train.py", line 1, in <module>')
        lines += [f"    {snippet.code.splitlines()[run.line - 1].strip()}"] if run.line else []
        for path, _, function in (frame.partition(" ") for frame in run.frames):
            lines.append(f'  File "/env/site-packages/{path}", line 1, in {function}')
        lines.append(run.error)
    return "\n".join(lines)


def failures_in(history: History) -> list[Failure]:
    @cache
    def pages(paste: str) -> frozenset[str]:
        return frozenset(match.slug for match in explain(paste).matches if match.exact)

    failures = []
    for answer in real_answers():
        for snippet in answer.page.snippets:
            if not (snippet.options.raises or snippet.options.warns):
                continue
            runs = conclusive_runs(snippet, history)
            working = (b.releases for b in all_groups(snippet, history) if b.kind != "broken")
            names = [
                name for names in working for name in names if messages_of(snippet, runs[name])
            ]
            found = {name: pages(paste_of(answer, snippet, runs[name])) for name in names}
            for name in names:
                message = messages_of(snippet, runs[name])[-1]
                newest = found[max(names, key=release_key)]
                failures.append(
                    Failure(answer.slug, snippet.line, name, message, found[name], newest)
                )
    return failures


def misses(failures: list[Failure]) -> list[Failure]:
    """Where two pages' mistakes read alike on a release, either page will do."""

    def words(failure: Failure) -> tuple[str, str]:
        return failure.release, re.sub(r"\d+", "0", failure.message)

    showing = defaultdict(set)
    for failure in failures:
        showing[words(failure)].add(failure.slug)
    return [f for f in failures if not f.found & (showing[words(f)] | f.newest)]


@pytest.fixture(scope="module")
def failures():
    return failures_in(History.read(history_dir(ROOT)))


def excuse(failure: Failure) -> tuple[str, str] | None:
    expected = dict.fromkeys(UNANSWERED, frozenset()) | ANSWERED_BY
    keys = (key for key in expected if key[0] == failure.slug and failure.found == expected[key])
    return next((key for key in keys if failure.message.startswith(key[1])), None)


def test_every_message_of_every_release_finds_its_page(failures):
    missed = defaultdict(list)
    for failure in misses(failures):
        if not excuse(failure):
            place = f"{failure.slug}:{failure.line}"
            missed[f"{place} {failure.message[:200]!r} finds {set(failure.found)}"] += [
                failure.release
            ]
    assert dict(missed) == {}
    assert len({failure.release for failure in failures}) > 2
    assert len({(failure.slug, failure.line) for failure in failures}) > 1000


def test_each_exception_is_still_needed(failures):
    assert {*UNANSWERED, *ANSWERED_BY} - set(map(excuse, misses(failures))) == set()
