"""Checks that no section shows a mistake that another page has, unless the pages are linked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath

from torchwhy.locations import shown_path
from torchwhy.lookup.core.reading.error_lines import error_lines
from torchwhy.lookup.index.vocabulary import STOP_WORDS
from torchwhy.pages.answers import Answer
from torchwhy.pages.model import Edit, Line, Problem
from torchwhy.pages.sections import Section

# The shares that two headings' words, or two programs' lines, have in common if they are alike.
_ALIKE_WORDS, _ALIKE_LINES = 0.6, 0.7
# What an author does not choose freely: attributes, called names and keyword arguments.
_API_NAME = re.compile(r"(?<=\.)[A-Za-z_]\w*|\w+(?=\(|=[^=])")
_WRONG = "a wrong result"


@dataclass(frozen=True, kw_only=True)
class _Cause:
    """A mistake with one of its edits, as what can be compared."""

    answer: Answer
    anchor: str
    line: int
    # Its errors and warnings without their numbers, or else that its result is wrong.
    symptoms: frozenset[str]
    heading: frozenset[str]
    code: frozenset[str]
    # The names that the edit brings in, with `+`, and those that it takes out, with `-`.
    change: frozenset[str]


def check_repeated_causes(answers: Sequence[Answer]) -> Iterator[Problem]:
    """Yields a problem for each of the two pages, because either may be the new one."""
    by_symptom = defaultdict(list)
    for answer in answers:
        for section in answer.sections:
            for cause in (_cause(answer, section, s.edit) for s in section.snippets if s.edit):
                for symptom in cause.symptoms:
                    by_symptom[symptom].append(cause)
    for symptom, causes in by_symptom.items():
        for one, other in combinations(causes, 2):
            if one.answer is other.answer or not _is_same(one, other, symptom):
                continue
            if not (_links(one.answer, other.answer) or _links(other.answer, one.answer)):
                yield _problem(one, other)
                yield _problem(other, one)


def _is_same(one: _Cause, other: _Cause, symptom: str) -> bool:
    if _overlap(one.code, other.code) >= _ALIKE_LINES:
        return True
    signs = (
        _overlap(one.heading, other.heading) >= _ALIKE_WORDS,
        bool(one.change) and one.change == other.change,
    )
    # Unlike an error's message, a wrong result says nothing of its cause.
    return all(signs) if symptom == _WRONG else any(signs)


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _links(answer: Answer, target: Answer) -> bool:
    paths = (PurePosixPath(link.partition("#")[0]) for link in answer.page.links)
    return any(path.name == target.page.path.name for path in paths)


def _problem(cause: _Cause, other: _Cause) -> Problem:
    section = shown_path(other.answer.page.path) + (f"#{other.anchor}" if other.anchor else "")
    advice = "improve the older page instead, or link to it if both are needed"
    return Problem(cause.answer.page.path, cause.line, f"{section} shows this cause too; {advice}")


def _cause(answer: Answer, section: Section, edit: Edit) -> _Cause:
    mistake = edit.mistake
    errors = [line for output in mistake.outputs for line in error_lines(output.fence.text)]
    symptoms = [_WRONG] if mistake.options.wrong else [re.sub(r"\d+", "0", e) for e in errors]
    lines = (line.strip() for step in mistake.lineage for line in step.code.split("\n"))
    added = _api_names(line for hunk in edit.hunks for line in hunk.added)
    removed = _api_names(line for hunk in edit.hunks for line in hunk.removed)
    return _Cause(
        answer=answer,
        anchor=section.anchor,
        line=mistake.line,
        symptoms=frozenset(symptoms),
        heading=frozenset(re.findall(r"\w+", section.title.lower())) - STOP_WORDS,
        code=frozenset(
            line for line in lines if line and not line.startswith(("import ", "from "))
        ),
        change=frozenset(f"{'+' if name in added else '-'}{name}" for name in added ^ removed),
    )


def _api_names(lines: Iterable[Line]) -> set[str]:
    return {name for line in lines for name in _API_NAME.findall(line.text.partition(" # ")[0])}
