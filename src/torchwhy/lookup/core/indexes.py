"""The indexes, each loaded when a lookup first needs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from torchwhy.lookup.core.error_index import ErrorIndex
from torchwhy.lookup.core.explanation import ListedCause, Match
from torchwhy.lookup.core.lead import Lead
from torchwhy.lookup.core.names.name_index import NameIndex

if TYPE_CHECKING:
    from torchwhy.lookup.core.questions.ranker import Ranker

FIX_PARTS = 32


@dataclass(kw_only=True)
class Fix:
    # Its section's heading. It is here to keep the index of errors, which loads first, small.
    title: str = ""
    # An edit, or code with all that it continues. It is empty for a section that has no fix.
    code: str = ""
    # The whole example with the edit applied. It is empty unless `code` is an edit.
    mended_program: str = ""
    # Whether the checks run it.
    is_run: bool = False


def part_with_fixes(answer: int) -> str:
    return f"fixes/{answer % FIX_PARTS}"


class Indexes:
    def __init__(
        self, load: Callable[[str], Any], site_url: str = "", pages_folder: str = ""
    ) -> None:
        """`load` gives a part's parsed JSON, or None if the browser has not fetched it.

        The parts are `errors`, `questions`, `fixes/N` and `names/N`. `pages_folder` holds the
        answers' Markdown files.
        """
        self._load, self._site_url, self._pages_folder = load, site_url, pages_folder
        self._parts: dict[str, Any] = {}
        self._ranker: Ranker | None = None
        self.errors = ErrorIndex(**load("errors"))
        self.names = NameIndex(self._part)

    def _part(self, name: str) -> Any:
        if self._parts.get(name) is None:
            self._parts[name] = self._load(name)
        return self._parts[name]

    def ranker(self) -> "Ranker | None":
        """None until the browser has fetched the index of questions."""
        if self._ranker is None and (fields := self._load("questions")):
            from torchwhy.lookup.core.questions.question_index import QuestionIndex
            from torchwhy.lookup.core.questions.ranker import Ranker

            self._ranker = Ranker(QuestionIndex(**fields))
        return self._ranker

    def match(self, lead: Lead) -> Match:
        """The lead, filled in for the reader."""
        answer = self.errors.answer(lead.answer)
        fix, anchor, causes = Fix(), "", []
        if lead.section is not None:
            anchor = answer.sections[lead.section].anchor
        needs_fixes = lead.section is not None or lead.causes
        if needs_fixes and (part := self._part(part_with_fixes(lead.answer))):
            fixes = [Fix(**fields) for fields in part[answer.slug]]
            fix = fix if lead.section is None else fixes[lead.section]
            causes = [
                ListedCause(title=fixes[number].title, anchor=answer.sections[number].anchor)
                for number in lead.causes
            ]
        return Match(
            slug=answer.slug,
            title=answer.title,
            url=f"{self._site_url.rstrip('/')}/{answer.url}" if self._site_url else answer.url,
            diagnosis=lead.diagnosis,
            description=answer.description,
            fix=fix.code,
            path=f"{self._pages_folder}/{answer.file}" if self._pages_folder else "",
            mended_program=fix.mended_program,
            exact=lead.exact,
            anchor=anchor,
            causes=tuple(cause for cause in causes if cause.anchor),
            fix_is_run=fix.is_run,
            error=lead.error,
            heading=lead.heading or answer.title,
            has_evidence=lead.has_evidence,
        )
