"""Checks that readers who paste a page's message get that page, and not another."""

import json
from collections.abc import Iterator, Sequence

from torchwhy.compact_json import compact_json
from torchwhy.locations import shown_path
from torchwhy.lookup.core import rules
from torchwhy.lookup.core.error_index import ErrorIndex, IndexedWording
from torchwhy.lookup.core.matching.matcher import find_hits
from torchwhy.lookup.core.matching.origin import Origin
from torchwhy.lookup.core.matching.slots import filled
from torchwhy.lookup.core.reading.error_lines import error_lines
from torchwhy.lookup.core.reading.log import Entry
from torchwhy.lookup.index.errors import build_error_index
from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Problem
from torchwhy.pages.wordings import Wording

_ADVICE = (
    "add your cause to the older page, or tell the two apart with `alongside`, `when` or `unless`"
)


def check_repeated_messages(answers: Sequence[Answer]) -> Iterator[Problem]:
    """Yields a problem for each of the two pages, because either may be the new one."""
    index = ErrorIndex(**json.loads(compact_json(build_error_index(answers))))
    for number, answer in enumerate(answers):
        outputs = (output for snippet in answer.page.snippets for output in snippet.outputs)
        shown = {line for output in outputs for line in error_lines(output.fence.text)}
        for wording in answer.errors:
            # The real message may be longer than the wording, and so fit another page better.
            messages = sorted(filter(wording.occurs_in, shown)) or [_example_of(wording)]
            rivals = [_rival(message, number, wording, index) for message in messages]
            if rivals[0] and all(rivals):
                other = answers[rivals[0].answer]
                twin = next(each for each in other.errors if each.plain_text == rivals[0].text)
                yield _problem(answer, wording, other, twin)
                yield _problem(other, twin, answer, wording)


def _problem(answer: Answer, wording: Wording, other: Answer, twin: Wording) -> Problem:
    place = f"{shown_path(other.page.path)}:{twin.line}"
    message = f"{place} has this message too, and readers can get only one of the pages; {_ADVICE}"
    return Problem(answer.page.path, wording.line, message)


def _rival(message: str, number: int, wording: Wording, index: ErrorIndex) -> IndexedWording | None:
    """Returns another answer's wording that fits the message as well as answer `number` does."""
    entry = Entry("text", "", message)
    entry.trace = ["import torch", *wording.alongside[:1]]
    hits = find_hits(index, entry, Origin(entry, log_names_pytorch=True))
    whole = [hit for hit in hits if hit.values is not None and not hit.wording.is_in_passing]
    own = [hit.score for hit in whole if hit.wording.answer == number]
    for hit in whole if own else ():
        if hit.wording.answer != number and hit.score > max(own) - rules.MARGIN:
            return hit.wording
    return None


def _example_of(wording: Wording) -> str:
    """Returns the wording with values in its slots, which meet its `when` if it has one."""
    values = dict.fromkeys(wording.slots, "7")
    for slot, tests in wording.when[0].items() if wording.when else ():
        values[slot] = "".join(tests[:1]).replace("*", "")
    return filled(wording.plain_text, values)
