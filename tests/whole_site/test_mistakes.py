"""Every mistake on every page is a test of the lookup, with what it printed when it was verified."""

import pytest
from support import ROOT

from torchwhy import explain
from torchwhy.live.facts.report import Report
from torchwhy.lookup.core.reading.error_lines import error_lines
from torchwhy.lookup.explain import explain_observed
from torchwhy.pages.answers import read_answers
from torchwhy.results.stored import StoredResults

ANSWERS = read_answers(ROOT)
STORED = StoredResults.of_project(ROOT)
# The section of a mistake, and the other page or section that must answer it.
ANSWERED_BY = {
    # The section shows a wrapper, and the error inside it has a page of its own.
    "libtorch-uncaught-error#uncaught": "reshape-invalid-size",
    "onnx-export#capture": "export-data-dependent",
    "spawn-process-exited#cannot-start": "dataloader-cannot-pickle",
    "spawn-process-exited#raised": "reshape-invalid-size",
    "split-model-across-gpus#last-batch": "non-scalar-backward",
    "torchscript-interpreter-failure#frozen-in-trace": "reshape-invalid-size",
    "torchscript-interpreter-failure#wrong-input": "linear-shape-mismatch",
    # Both show this mistake.
    "float-loss-target-dtype#which-losses-mind-and-why-some-fail-at-backward": "#what-goes-wrong",
    "class-target-not-long#integer-features": "op-needs-float",
}
# These mistakes stand in for a library or a folder. This is what a real log has beside them.
REAL_FRAMES = {
    "attention-masks#open-clip": "/env/open_clip/transformer.py",
    "compile-cache-errors#damaged": "/env/torch/_inductor/codecache.py",
    "extension-build-failure#arch-list": "/env/torch/utils/cpp_extension.py:_get_cuda_arch_flags",
    "no-module-named-torch#build-isolation": "/tmp/pip-build-env-1/setuptools/build_meta.py",
    "pip-install-fails#disk": "/env/pip/_internal/utils/unpacking.py",
}


def paste_of(snippet, result):
    """What the reader would see: the traceback, the warnings, or all that a command printed."""
    if snippet.options.raises:
        return result.detail
    if snippet.options.warns and not snippet.options.fails:
        return "\n".join(f"train.py:1: {line}" for line in error_lines(result.output))
    return result.output


def with_frame(paste, path):
    frame = f'Traceback (most recent call last):\n  File "{path}", line 1, in call\n'
    return frame + paste.removeprefix("Traceback (most recent call last):\n")


def answers_to(paste):
    """As pasted, or else as under `run`, which knows that the program imports PyTorch."""
    found = explain(paste)
    if not found.confident:
        found = explain_observed(Report(text=f"import torch\n{paste}", imports_torch=True))
    return [match for match in found.matches if match.exact]


def fault(answer, section, paste):
    """Why the lookup's answer to a mistake of this section would mislead, if it would."""
    name = f"{answer.slug}#{section.anchor}"
    paste = with_frame(paste, REAL_FRAMES[name]) if name in REAL_FRAMES else paste
    sure = answers_to(paste)
    slugs = [match.slug for match in sure]
    if answer.slug not in slugs:
        # A page may show another page's error, or one of Python's that no page can claim.
        is_listed = any(wording.occurs_in(paste) for wording in answer.errors)
        return f"leads to {slugs}" if is_listed and slugs != [ANSWERED_BY.get(name)] else ""
    # The example that opens a page is of no one cause, nor is one in a section that mends nothing.
    if not (section.anchor and (section.fixes or section.no_fix)):
        return ""
    own = sure[slugs.index(answer.slug)]
    if own.anchor and own.anchor != section.anchor:
        return "" if ANSWERED_BY.get(name) == f"#{own.anchor}" else f"is put down to #{own.anchor}"
    listed = [cause.anchor for cause in own.causes]
    return "" if section.anchor in listed else f"is not among {listed}"


def pastes_of(answer):
    return {
        (section.anchor, snippet.line, paste_of(snippet, result)): section
        for section in answer.sections
        for snippet in section.snippets
        if snippet.shows_failure
        for result in STORED.passes(snippet)
    }


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer.slug)
def test_each_mistake_leads_to_its_page_and_its_cause(answer):
    faults = {
        f"line {line}, #{anchor}: {why}"
        for (anchor, line, paste), section in pastes_of(answer).items()
        if (why := fault(answer, section, paste))
    }
    assert not faults, "\n".join(sorted(faults))


@pytest.mark.parametrize("name", [*ANSWERED_BY, *REAL_FRAMES])
def test_each_exception_is_still_needed(name, monkeypatch):
    slug, anchor = name.split("#")
    answer = next(answer for answer in ANSWERS if answer.slug == slug)
    monkeypatch.delitem(ANSWERED_BY if name in ANSWERED_BY else REAL_FRAMES, name)
    (section,) = (each for each in answer.sections if each.anchor == anchor)
    pastes = [paste for own, _, paste in pastes_of(answer) if own == anchor]
    # A mistake that needs an older release has a result only after `make matrix`.
    is_unrun = not pastes and any(snippet.options.torch for snippet in section.snippets)
    assert is_unrun or any(fault(answer, section, paste) for paste in pastes)


def test_the_mistakes_have_been_run():
    assert sum(len(pastes_of(answer)) for answer in ANSWERS) > 900, "run `make verify` first"
