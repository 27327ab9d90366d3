"""Whether a wording was reproduced, and where, or is only reported."""

import re

from packaging.version import Version

from torchwhy.lookup.core.matching.conditions import allows
from torchwhy.lookup.core.reading.error_lines import error_lines
from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Snippet
from torchwhy.pages.reproduction import reproduces
from torchwhy.pages.wordings import Wording
from torchwhy.release_numbers import series
from torchwhy.results.stored import StoredResults
from torchwhy.site.release_history import ReleaseHistory, is_simulated
from torchwhy.site.where_it_ran import SIMULATED, place

_PRINTS_ERRORS = re.compile(r"\bexcept\b|stderr|warnings")


def wording_status(
    wording: Wording, answer: Answer, stored: StoredResults, history: ReleaseHistory
) -> str:
    """Return "Reproduced on ..." only if a run printed the wording, or else what is known."""
    runs = [
        run
        for snippet in answer.page.snippets
        for run in stored.passes(snippet)
        if _shows(snippet, run.output or "", wording)
    ]
    if by_place := _printed_in_history(wording, answer, history):
        for run in runs:
            by_place.setdefault(place(run), set()).add(series(run.torch))
        said = [
            f"on {where}, PyTorch {history.spans(by_place[where])}" for where in sorted(by_place)
        ]
        return f"Reproduced {'; '.join(said)}"
    if runs:
        places = " and ".join(dict.fromkeys(map(place, runs)))
        releases = ", ".join(sorted({run.torch for run in runs}, key=Version, reverse=True))
        return f"Reproduced on {places}, PyTorch {releases}"
    if wording.reported:
        return f"Reported on {wording.reported}"
    return "Not reproduced in this build"


def _printed_in_history(
    wording: Wording, answer: Answer, history: ReleaseHistory
) -> dict[str, set[str]]:
    """Return the releases that printed it, by where they ran, even in a snippet that broke."""
    by_place: dict[str, set[str]] = {}
    for snippet in answer.page.snippets:
        for output, names in history.outputs(snippet).items():
            if _shows(snippet, output, wording):
                where = SIMULATED if is_simulated(snippet) else "CPU"
                by_place.setdefault(where, set()).update(names)
    return by_place


def _shows(snippet: Snippet, output: str, wording: Wording) -> bool:
    """Return whether the output reproduces it. A `reported` one must have been raised."""
    if not reproduces(snippet, output, wording):
        return False
    if not wording.reported:
        return True
    # A snippet that lists the names of CUDA's errors has met none of them.
    is_raised = snippet.shows_failure or _PRINTS_ERRORS.search(snippet.code)
    texts = [*output.split("\n"), output] if is_raised else error_lines(output)
    return any(_is_its_own(wording, text) for text in texts)


def _is_its_own(wording: Wording, text: str) -> bool:
    """Return whether the values fit too: float32 on a CPU and on a Mac are two wordings."""
    found = wording.find_in(text)
    return found is not None and allows(wording.when, wording.unless, found.values)
